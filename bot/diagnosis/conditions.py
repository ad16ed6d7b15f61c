"""Finds what the failure needs: changes of one thing under which it is absent."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.right_value import agrees, value_of
from bot.repro.confirming import confirmed
from bot.repro.evidence import Condition
from bot.repro.probe import look
from bot.repro.runner import Attempt
from bot.repro.verdicts.values import Reader
from bot.repro.versions.changes import BY_CHANCE

_NO_VALUE = {"nan", "inf", "None", "NaT", "zoo"}


def conditions(
    bench: Bench, variants: Iterable[Variant], passing: Attempt | None, known: Iterable[Variant]
) -> Iterator[tuple[Condition, Attempt]]:
    """Each that a fresh sandbox confirms, with its attempt. None is in the place of another."""
    taken = {place for variant in known for place in _places_of(variant)}
    for variant in variants:
        attempt = None if taken & _places_of(variant) else bench.attempt(variant.change)
        if not attempt or not (_is_absent(bench, attempt) or _is_right(bench, attempt, passing)):
            continue
        if confirmed(bench.runner, attempt)[0].verdict == "not_reproduced":
            taken |= _places_of(variant)
            result = value_of(bench, attempt) or attempt.judgement.reason
            yield Condition(variant.change.diff, result[:1000], variant.says), attempt


def _is_absent(bench: Bench, attempt: Attempt) -> bool:
    """Other input gives another result anyway, so a wrong one must be seen to have gone."""
    symptom, found = bench.symptom, attempt.judgement
    if attempt.run.raised and not found.error:
        return False
    if attempt.status == "fixed" or symptom.kind != "result":
        return attempt.verdict == "not_reproduced"
    marks = _marks(symptom.shown, attempt.claim.reader)
    wanted = {
        mark for quote in symptom.expected for mark in _marks(quote.text, attempt.claim.reader)
    }
    is_gone = marks and not marks & (wanted | _marks(found.gave, attempt.claim.reader))
    return found.why.code == "other_result" and bool(found.gave and is_gone)


def _is_right(bench: Bench, attempt: Attempt, passing: Attempt | None) -> bool:
    """Whether its other result is also what it gives on a release that lacks the bug."""
    is_other = attempt.judgement.why.code == "other_result" and not attempt.run.raised
    if passing is None or not is_other or BY_CHANCE.search(bench.script):
        return False
    there = look(bench.runner, attempt.program, passing.spec, attempt.claim, fresh=False)
    return bool(value_of(bench, attempt)) and not there.run.raised and agrees(bench, attempt, there)


def _marks(text: str, reader: Reader) -> set[str]:
    return _NO_VALUE & set(replace(reader, layout=False).tokens(text))


def _places_of(variant: Variant) -> set[object]:
    """The argument where a file's text first differs, and the code that its words replace."""
    found: set[object] = {variant.says.rpartition("` for `")[2]}
    for (_, name), (old, new) in variant.change.files.items():
        pairs = enumerate(zip(old, new, strict=False))
        first = next((place for place, (a, b) in pairs if a != b), 0)
        found.add((name, len(re.findall(r"[,\n]", old[: first + 1]))))
    return found
