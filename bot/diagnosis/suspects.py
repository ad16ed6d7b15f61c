"""Ranks the library's functions by how likely each is to hold the fault. It is a guess."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache

from bot.diagnosis.bench import Bench
from bot.diagnosis.coverage import Activity, Coverage, coverage_of
from bot.diagnosis.functions import Function, Sources
from bot.diagnosis.signals import Case, Signals, signals
from bot.repro.evidence import Suspect
from bot.repro.repository_code import sources_under
from bot.repro.runner import NO_RUN
from bot.repro.runs import Program
from bot.resources import resource

WEIGHTS = "data/starter/suspects.json"

_MOST = 5
_FILES = 3  # the list goes on until it has this many
_MOST_UNRUN = 10_000
_BROKE_IT = 4.0  # the weight of a change by the breaking commit, which no set here can teach
_NATIVE_PLACE = re.compile(r"((?:[\w.-]+/)*[\w-]+\.(?:cc|cpp|c|h|cu|rs|pyx))\"?(?::|, line )(\d+)")
_NATIVE_OPERATION = re.compile(r"\[Op:(\w+)\]|\{\{(?:function_)?node (?:\w+/)*(?!__)(\w+)\}\}")
_WHY = {
    "raised": "it raised the error",
    "in_traceback": "it is in the traceback",
    "gave_none": "it returned None just before",
    "made_result": "it made the value, or one that led to it",
    "only_when_failing": "the variants that pass do not run it",
    "other_branch": "it takes another branch in the variants that pass",
    "named_in_title": "the title names it",
    "like_text": "its source shares words with the report",
}


def case_of(bench: Bench, sources: Sources, failing: Coverage, passing: Sequence[Program]) -> Case:
    symptom, request, others = bench.symptom, bench.runner.request, list[Coverage]()
    with suppress(*NO_RUN):
        for program in passing:
            others += filter(None, [coverage_of(bench, program, sources)])
    frames = symptom.error.frames if symptom.error else ()
    paths = ((f.path.rpartition("site-packages/")[2], f.line or 0) for f in frames)
    ours = (place for place in paths if re.split("[/.]", place[0])[0] in bench.start.claim.modules)
    return Case(
        request.text.partition("\n")[0],
        request.text,
        bench.start.claim.workspace.sources,
        symptom.error.line if symptom.error else symptom.shown,
        [function for place in ours if (function := sources.at(*place))],
        failing,
        others,
    )


def candidates_of(bench: Bench, case: Case, sources: Sources) -> list[Function]:
    """What ran; and where that can't be seen, as in compiled Python, what may have."""
    found = dict.fromkeys([*case.traceback, *case.failing])
    for module in () if _native(bench) else sorted(bench.start.claim.modules):
        folder = bench.start.environment.site_packages / module
        compiled = {
            f"{path.relative_to(folder).as_posix().partition('.')[0]}.py"
            for path in folder.rglob("*.so")
        }
        for path in sorted(compiled) if case.failing else sources_under(folder):
            if "test" not in path and len(found) < _MOST_UNRUN:
                found |= dict.fromkeys(sources.functions(f"{module}/{path}"))
    return list(found)


def suspects(
    bench: Bench, case: Case, sources: Sources, broken: Collection[Function]
) -> tuple[Suspect, ...]:
    """The likeliest first. `broken` are the functions that the breaking commit changed."""
    candidates = candidates_of(bench, case, sources)
    measured = dict(zip(candidates, signals(case, candidates) if candidates else (), strict=True))
    weights = _weights()

    def score(function: Function) -> float:
        learnt = sum(weights.get(name, 0) * value for name, value in measured[function].items())
        return learnt + _BROKE_IT * (function in broken)

    chosen: list[Function] = []
    for function in sorted(candidates, key=score, reverse=True):
        files = {each.file for each in chosen}
        if len(chosen) < _MOST or (len(files) < _FILES and function.file not in files):
            chosen.append(function)
    ranked = (
        Suspect(f.file, *_spot_in(f, case, bench), _why(measured[f], f in broken)) for f in chosen
    )
    return (*_native(bench), *ranked)


@cache
def _weights() -> dict[str, float]:
    return dict(json.loads(resource(WEIGHTS).read_bytes()))


def _why(measured: Signals, is_broken: bool) -> str:
    reasons = ["the commit that broke it changed it"] * is_broken
    reasons += [words for name, words in _WHY.items() if measured[name] >= 0.5]
    if measured["raised"]:
        reasons.remove(_WHY["in_traceback"])
    return "; ".join(reasons[:3]) or (
        "the failing statement runs it"
        if measured["lines_run"]
        else "it reads a little like the report"
    )


def _spot_in(function: Function, case: Case, bench: Bench) -> tuple[str, int]:
    """Its name and line, or those of an inner function that has that line or did most work."""
    line, ran = _line_of(function, case, bench), case.failing.get(function, Activity()).lines
    for inner in function.inner():
        inside = range(inner.line + 1, inner.last_line + 1)
        if line in inside:
            return inner.name, line
        if line == function.line and 2 * len(ran.intersection(inside)) > len(ran):
            return inner.name, inner.line
    return function.name, line


def _line_of(function: Function, case: Case, bench: Bench) -> int:
    """The traceback's line, else the first that no passing variant ran, else the `def`."""
    frames = bench.symptom.error.frames if bench.symptom.error else ()
    traced = (f.line or 0 for f in frames[::-1] if f.path.endswith(function.file))
    own = set(case.failing.get(function, Activity()).lines)
    elsewhere = [each[function].lines for each in case.passing if function in each]
    lines = [*traced, *(sorted(own.difference(*elsewhere)) if elsewhere else ())]
    return next((n for n in lines if function.line <= n <= function.last_line), function.line)


def _native(bench: Bench) -> list[Suspect]:
    """For a failure in compiled code, the operation and the source line that it gives."""
    error, run = bench.symptom.error, bench.start.run
    fatal = [
        line for line in run.stderr.split("\n") if re.search(r"Check failed|\bF\d* |OP_REQ", line)
    ]
    said = "\n".join([run.raised.message if run.raised else "", *fatal[-1:]]) if error else ""
    place, operation = _NATIVE_PLACE.search(said), _NATIVE_OPERATION.search(said)
    name = next(filter(None, operation.groups())) if operation else ""
    if place is None:
        return []
    why = "the error gives this line of compiled code" + f", in the operation {name}" * bool(name)
    return [Suspect(place[1].removeprefix("./"), name, int(place[2]), why)]
