"""Compares two releases' traces, statement by statement."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bot.repro.confirming import as_plain, shows
from bot.repro.findings import Change
from bot.repro.names import dependencies, libraries_behind
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Observation
from bot.repro.verdicts.claim import Symptom, reproduced
from bot.repro.verdicts.errors import failure_raised, is_missing_api
from bot.repro.verdicts.failures import Failed
from bot.repro.verdicts.shown import is_expression, shown_by
from bot.repro.verdicts.values import Reader, is_literal, nearly_same, same

_MOST_CHANGES = 5
_LONGEST_RESULT = 15  # lines. Beyond that it is a log or a summary, whose layout changes freely.
BY_CHANCE = re.compile(r"(?i)rand|\.fit\(|\.sample\(|shuffle|Dense|Conv\dD|Linear\(")


def result_of(seen: Observation, reader: Reader) -> str:
    """What a statement raised, printed or came to, as a prompt would show it."""
    if seen.raised:
        return failure_raised(seen.raised).line
    shown = [each for each in shown_by(seen, reader) if each.display is None or is_expression(seen)]
    return shown[0].text.strip("\n") if shown else ""


def observed_changes(
    runner: Runner, first: Attempt, newest: Attempt
) -> list[tuple[Change, Attempt]]:
    """Where the post shows nothing to compare. Each comes with the baseline to search from.

    Both sides are confirmed on the plain script, which also leaves out what varies by chance.
    """
    indexes = list(_differing(first, newest))[:_MOST_CHANGES]
    if not indexes:
        return []
    found, reader = [], first.claim.reader
    with suppress(*NO_RUN):
        runner.check_time()
        old, new = (_confirmed(runner, attempt, indexes) for attempt in (first, newest))
        for index in (index for index in indexes if index in old and index in new):
            before, after = first.run.trace[index], newest.run.trace[index]
            was, now = (result_of(seen, reader) or "no error" for seen in (before, after))
            found.append((Change(before.source, was, now), old[index]))
    return found


def _differing(first: Attempt, newest: Attempt) -> Iterator[int]:
    """The first statement that raises on one side only; else those whose results differ."""
    script, reader = first.program.script, first.claim.reader
    pairs = [
        (old, new)
        for old, new in zip(first.run.trace, newest.run.trace, strict=False)
        if old.finished
        and new.finished
        and first.claim.is_ours(libraries_behind(script, old.index))
    ]
    failed = {s.index for attempt in (first, newest) for s in attempt.run.trace if s.raised}
    pairs = [
        pair
        for pair in pairs
        if not (dependencies(script, pair[0].index) - {pair[0].index}) & failed
    ]
    for old, new in pairs:
        if bool(old.raised) != bool(new.raised) and _is_the_librarys(
            *((first, old) if old.raised else (newest, new))
        ):
            yield old.index
            return
    title = set(re.findall(r"\w{3,}", first.claim.title.lower()))
    differing = [
        old for old, new in pairs if old.index not in failed and _differs(old, new, script, reader)
    ]
    differing.sort(key=lambda s: (bool(title & set(re.findall(r"\w+", s.source.lower()))), s.index))
    yield from (seen.index for seen in reversed(differing))


def _is_the_librarys(attempt: Attempt, seen: Observation) -> bool:
    """Not the sandbox's lack, nor an API that one of the releases does not have."""
    assert seen.raised
    error = failure_raised(seen.raised)
    code, installed = attempt.claim.workspace.sources, attempt.environment.installed
    lack = Failed(seen, error, seen.raised).obstacle(code, installed, reported=False)
    return (
        not lack
        and not is_missing_api(error, seen.source)
        and not seen.source.startswith(("import", "from"))
    )


def _differs(old: Observation, new: Observation, script: str, reader: Reader) -> bool:
    texts = [result_of(seen, reader) for seen in (old, new)]
    if not all(texts) or any(t.count("\n") >= _LONGEST_RESULT or t.startswith("<") for t in texts):
        return False
    before, after = map(reader.tokens, texts)
    if same(before, after) or nearly_same(before, after):
        return False
    numbers = [[t for t in tokens if is_literal((t,))] for tokens in (before, after)]
    if len(numbers[0]) > 2 and numbers[0] == numbers[1] and before.count("-") == after.count("-"):
        return False  # the same figures in another layout
    # Even with a seed, releases draw different numbers.
    lines = script.split("\n")
    return not (
        BY_CHANCE.search("\n".join(lines[: new.line + new.source.count("\n")]))
        and any("." in n for n in numbers[0])
    )


def _confirmed(runner: Runner, attempt: Attempt, indexes: list[int]) -> dict[int, Attempt]:
    """For each statement that the plain script bears out, that script with it as the symptom."""
    trace, reader = attempt.run.trace, attempt.claim.reader
    judgement = reproduced(*(_as_symptom(trace[index], reader) for index in indexes))
    printed = [
        index
        for index in indexes
        if is_expression(trace[index]) and not trace[index].stdout.strip()
    ]
    plain = as_plain(runner, replace(attempt, judgement=judgement), printed)
    runner.note("repeat", replace(plain, judgement=attempt.judgement))
    found = {}
    for index, symptom in zip(indexes, plain.judgement.symptoms, strict=True):
        if plain.claim.baseline and shows(plain, symptom):
            baseline = replace(plain.claim.baseline, symptoms=(symptom,))
            claim = replace(plain.claim, baseline=baseline)
            found[index] = replace(plain, claim=claim, judgement=reproduced(symptom))
    return found


def _as_symptom(seen: Observation, reader: Reader) -> Symptom:
    if seen.raised:
        return Symptom("error", seen.index, seen.source, failure_raised(seen.raised))
    return Symptom("result", seen.index, seen.source, shown=result_of(seen, reader))
