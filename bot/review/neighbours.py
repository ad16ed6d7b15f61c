"""Finds inputs near the reported one that fail in the same way."""

import ast
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.functions import Sources
from bot.diagnosis.right_value import agrees
from bot.diagnosis.sites import calls_in, needed_statements, observe
from bot.diagnosis.variations import variations
from bot.repro.probe import look
from bot.repro.runner import NO_RUN, Attempt
from bot.repro.workspace.claims import claim_for
from classifiers.reading.code.syntax import statement_at

_MOST_TRIED = 30
_MOST_FAILING = 8


def failing_neighbours(bench: Bench, right: Attempt | None) -> list[tuple[Variant, Attempt]]:
    """Of the diagnosis's variants. `right` is the report on the last good release, if any."""
    found = []
    with suppress(*NO_RUN):
        bench = _quickest(bench)
        calls = calls_in(needed_statements(bench.script, bench.symptom.index))
        distinct = {v.change.diff: v for v in variations(bench, calls, observe(bench, calls))}
        for variant in islice(distinct.values(), _MOST_TRIED):
            attempt = bench.attempt(variant.change)
            if attempt and attempt.verdict == "reproduced" and _is_wrong(bench, attempt, right):
                found.append((variant, attempt))
            if len(found) == _MOST_FAILING:
                break
    return found


def _quickest(bench: Bench) -> Bench:
    """With the minimal example, where the reporter's script is slow."""
    if (quick := bench.evidence.quick_reproduction) is None:
        return bench
    program = replace(quick.program, checkout=bench.start.program.checkout)
    claim = claim_for(bench.runner, quick, bench.evidence)
    return replace(bench, start=look(bench.runner, program, bench.start.spec, claim, fresh=False))


def _is_wrong(bench: Bench, attempt: Attempt, right: Attempt | None) -> bool:
    """For other input, the same result may be right, and so may an error that was always raised."""
    if _errors_in(attempt) > _errors_in(bench.start):  # the change broke the script elsewhere
        return False
    if right is None:
        return bench.symptom.kind != "result" and not _is_refusal(attempt)
    there = look(bench.runner, attempt.program, right.spec, attempt.claim, fresh=False)
    is_other = bench.symptom.kind != "result" or not agrees(bench, attempt, there)
    return there.verdict == "not_reproduced" and is_other


def _is_refusal(attempt: Attempt) -> bool:
    """Whether a `raise` made the error. That is a check, which other input may rightly fail."""
    error = attempt.judgement.error
    if error is None or not error.frames:
        return False
    sources = Sources(*filter(None, (attempt.environment.site_packages, attempt.program.checkout)))
    last = error.frames[-1]
    return isinstance(statement_at(sources.text(last.path), last.line or 0), ast.Raise)


def _errors_in(attempt: Attempt) -> int:
    return sum(seen.raised is not None for seen in attempt.run.trace)
