"""Which of the library's functions a program ran, on the way to its symptom."""

from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from bot.diagnosis.bench import Bench
from bot.diagnosis.functions import Function, Sources
from bot.repro.names import dependencies
from bot.repro.runs import Program


@dataclass(frozen=True)
class _Recorded:
    """One code object, as `inside/call_recorder.py` saw it. It comes from hostile code."""

    file: str
    line: int
    lines: list[int]
    calls: int
    depth: int
    last: int
    gave_none: int
    gave_result: int
    at_import: int


@dataclass
class Activity:
    lines: set[int] = field(default_factory=set)
    calls: int = 0
    depth: int = 999  # of the library's frames above it, at the least
    last: int = 0  # when it last returned, in calls since the start
    gave_none: int = 0  # when it last returned None
    gave_result: int = 0  # 1 if it made the statement's value, more if it passed that on
    in_symptom: bool = False  # the symptom's own statement ran it
    at_import: bool = False


Coverage = dict[Function, Activity]

_RECORDED = TypeAdapter(list[_Recorded])


def coverage_of(bench: Bench, program: Program, sources: Sources) -> Coverage:
    """Of the symptom's statement and of those that it depends on."""
    trace, found = bench.recorded(program, "call_recorder").trace, Coverage()
    index = len(trace) - (len(bench.start.run.trace) - bench.symptom.index)
    steps = [trace[place] for place in sorted(dependencies(program.script, max(index, 0)))]
    at_import: set[Function] = set()
    for seen in steps:
        with suppress(ValueError):
            records = _RECORDED.validate_json(seen.recorded)
            pairs = [
                (r, f)
                for r in records
                if (f := sources.at(r.file, max(r.lines, default=r.line + 1)))
            ]
            at_import |= {function for record, function in pairs if record.at_import}
            ran = [pair for pair in pairs if pair[0].calls]
            # A statement that only prints leaves the work to the one before it.
            for activity in found.values() if len(ran) > 3 else ():
                activity.in_symptom = False
            for record, function in ran:
                _add(found.setdefault(function, Activity()), record)
    for function in at_import & found.keys():
        found[function].at_import = True
    return found


def _add(activity: Activity, record: _Recorded) -> None:
    activity.lines |= set(record.lines)
    activity.calls += record.calls
    activity.depth = min(activity.depth, record.depth)
    activity.last = max(activity.last, record.last)
    activity.gave_none = max(activity.gave_none, record.gave_none)
    activity.gave_result = record.gave_result or activity.gave_result
    activity.in_symptom = True
