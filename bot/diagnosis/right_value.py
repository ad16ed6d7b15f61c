"""What the reporter's code should give, by a build on which it passes."""

import re
from contextlib import suppress

from bot.diagnosis.bench import Bench
from bot.repro.probe import on_release
from bot.repro.runner import NO_RUN, Attempt
from bot.repro.verdicts.values import nearly_same, same
from bot.repro.versions.changes import BY_CHANCE, result_of

_OPAQUE = re.compile(r"^<[\w.]+( object)?[ >]| at 0x|^b['\"].*\\x00")


def passing_attempt(bench: Bench) -> Attempt | None:
    """The reporter's code on the nearest release that is known to pass."""
    found = bench.evidence
    newest = found.latest_version if found.status == "fixed" else None
    with suppress(*NO_RUN):
        if version := found.fixed_in or newest or found.last_working:
            attempt = on_release(bench.runner, "search", bench.start, version)
            return attempt if attempt.status == "fixed" else None
    return None


def values_of(bench: Bench, attempt: Attempt) -> list[str]:
    """What each statement gave, from the symptom's to the last."""
    count = len(bench.start.run.trace) - bench.symptom.index
    onward = attempt.run.trace[-count:]
    texts = [result_of(seen, attempt.claim.reader) or "".join(seen.values[:1]) for seen in onward]
    return ["" if _OPAQUE.search(text) and "numpy=" not in text else text for text in texts]


def value_of(bench: Bench, attempt: Attempt) -> str:
    """The first of them that there is."""
    return attempt.judgement.gave or next(filter(None, values_of(bench, attempt)), "")


def value_to_show(bench: Bench, attempt: Attempt) -> str:
    """That value, unless it is a log or a progress bar."""
    value = value_of(bench, attempt)
    lines, run = value.strip().split("\n"), attempt.run
    is_logged = lines[-1] in run.stderr and lines[-1] not in run.stdout and len(lines[-1]) > 20
    return "" if is_logged or "\r" in value else value[:1000]


def agrees(bench: Bench, attempt: Attempt, passing: Attempt | None) -> bool:
    """Whether a variant gives what the passing build does. What is drawn by chance can't differ."""
    if passing is None or BY_CHANCE.search(bench.script):
        return True
    tokens = attempt.claim.reader.tokens
    pairs = zip(values_of(bench, attempt), values_of(bench, passing), strict=False)
    both = ((tokens(ours), tokens(right)) for ours, right in pairs)
    return all(same(ours, right) or nearly_same(ours, right) for ours, right in both)
