"""Writes the plain script that a trace stands for, and infers a trace for its run."""

import ast
from collections.abc import Collection
from dataclasses import dataclass, replace

from bot.repro.runs import Observation, Run, Trace
from bot.repro.verdicts.claim import Judgement
from bot.repro.verdicts.shown import is_command, is_expression
from classifiers.reading.code.syntax import (
    first_line,
    last_line,
    statement_sources,
    statements,
    undefined_names,
)


@dataclass(frozen=True)
class PlainScript:
    code: str
    places: dict[int, int]  # where each statement that was kept now stands
    left_out: tuple[Observation, ...] = ()  # statements that failed, and were not the point
    prints: bool = False  # values are printed that the pasted code did not print
    ends_early: bool = False


def plain_script(
    script: str,
    trace: Trace,
    judgement: Judgement,
    displays: tuple[str, ...],
    show: Collection[int],
) -> PlainScript:
    """It prints the values of the statements in `show`, and raises only the error in question."""
    body, focus = statements(script), judgement.focus
    raising = [s for s in trace if s.index in focus and (s.raised or s.display_error)][:1]
    ends_at = raising[0].index if raising and judgement.error else len(trace)
    left_out = [seen for seen in trace[:ends_at] if seen.raised]
    used = {symptom.index: symptom.display or 0 for symptom in judgement.symptoms}
    edits = dict.fromkeys((seen.index for seen in left_out), "")
    unfinished = _unfinished_end(script, ends_at) if judgement.symptoms else range(0)
    for seen in trace:
        unshowable = seen.display_error and seen.index == ends_at and not seen.raised
        if (seen.index in show and seen.values and not is_command(seen)) or unshowable:
            edits[seen.index] = _printing(seen, body[seen.index], displays[used.get(seen.index, 0)])
    prints = any(edits.values())
    edits |= dict.fromkeys(unfinished, "")
    lines = script.encode().split(b"\n")  # the parser counts columns in bytes
    counts = [1] * len(body)  # of the statements that each has become
    for index in sorted(edits, reverse=True):
        node = body[index]
        start, end = first_line(node) - 1, last_line(node) - 1
        head, tail = lines[start][: node.col_offset], lines[end][node.end_col_offset :]
        shares_line = head.strip() or tail.strip().startswith(b";")
        new = head + (edits[index] or "pass").encode() + tail
        lines[start : end + 1] = [new] if edits[index] or shares_line else []
        counts[index] = len(statements(edits[index])) or bool(shares_line)
    places = {i: sum(counts[: i + 1]) - 1 for i in range(len(body)) if edits.get(i) != ""}
    code = b"\n".join(lines).decode()
    return PlainScript(code, places, tuple(left_out), prints, bool(unfinished))


def _unfinished_end(script: str, failing: int) -> range:
    """Statements after the failing one that could never run, and would make every fix fail."""
    body, undefined = statements(script), set(undefined_names(script))
    for index in range(failing + 1, len(body)):
        if undefined & {node.id for node in ast.walk(body[index]) if isinstance(node, ast.Name)}:
            return range(index, len(body))
    return range(0)


def inferred_trace(run: Run, script: str) -> Run:
    """A plain run, with as much of a trace as its traceback gives."""
    frames = run.raised.frames if run.raised else ()
    line = next((frame.line for frame in frames if frame.origin == "script"), run.last_line)
    if run.outcome in ("passed", "exited") or (line is None and not run.raised):
        line = None
    trace = []
    for index, (node, source) in enumerate(
        zip(statements(script), statement_sources(script), strict=True)
    ):
        stopped = line is not None and first_line(node) <= line <= last_line(node)
        reached = first_line(node) <= line if line else not run.raised
        finished = reached and not (stopped and run.raised is None)
        raised = run.raised if stopped else None
        trace.append(Observation(index, source, first_line(node), reached, finished, raised=raised))
        if stopped and raised:
            line = -1
    return replace(run, trace=tuple(trace))


def _printing(seen: Observation, node: ast.stmt, display: str) -> str:
    if isinstance(node, ast.Assign):
        name = ast.unparse(node.targets[-1])
        return f"{seen.source}; print({display.replace('{value}', name)})"
    is_tuple = isinstance(node, ast.Expr) and isinstance(node.value, ast.Tuple)
    value = f"({seen.source})" if is_tuple else seen.source
    return (
        f"print({value})"
        if display == "str({value})"
        else f"print({display.replace('{value}', value)})"
    )


def worth_showing(trace: Trace, judgement: Judgement) -> list[int]:
    """The statements whose values a reader of the plain script's output would want."""
    if any(each.kind != "result" or each.is_acceptance for each in judgement.symptoms):
        return []
    if judgement.why.code in ("no_error", "no_warning") or judgement.error:
        return []
    shown = [
        seen.index
        for seen in trace
        if seen.values
        and is_expression(seen)
        and " at 0x" not in seen.values[0]
        and not seen.source.startswith(("'", '"'))
    ]
    return [*shown, *(i for i in judgement.focus if not trace[i].stdout.strip() or i in shown)] + [
        symptom.index for symptom in judgement.symptoms if symptom.display is not None
    ]
