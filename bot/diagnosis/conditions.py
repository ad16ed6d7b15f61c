"""Finds what the failure needs: changes of one thing under which it is absent."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.right_value import value_of
from bot.repro.confirming import confirmed
from bot.repro.evidence import Condition
from bot.repro.runner import Attempt
from bot.repro.verdicts.values import Reader

_NO_VALUE = {"nan", "inf", "None", "NaT", "zoo"}


def conditions(bench: Bench, variants: Iterable[Variant]) -> Iterator[tuple[Condition, Attempt]]:
    """Each that a fresh sandbox confirms, with its attempt. No two change the same place."""
    places: set[tuple[str, int]] = set()
    for variant in variants:
        place = _place_of(variant)
        attempt = None if place in places else bench.attempt(variant.change)
        if attempt is None or not _is_absent(bench, attempt):
            continue
        if confirmed(bench.runner, attempt)[0].verdict == "not_reproduced":
            places.add(place)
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


def _marks(text: str, reader: Reader) -> set[str]:
    return _NO_VALUE & set(replace(reader, layout=False).tokens(text))


def _place_of(variant: Variant) -> tuple[str, int]:
    """The file, and the argument in it where the text first differs."""
    for (_, name), (old, new) in variant.change.files.items():
        pairs = enumerate(zip(old, new, strict=False))
        first = next((place for place, (a, b) in pairs if a != b), 0)
        return name, len(re.findall(r"[,\n]", old[: first + 1]))
    return variant.says, 0
