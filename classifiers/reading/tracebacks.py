"""Finds the exceptions and native crashes in a post, however they were pasted."""

from collections.abc import Sequence
from functools import lru_cache

from classifiers.reading.crashes import (
    crash_hints,
    last_words,
    says_it_happens,
    says_segfault,
    signal_in,
)
from classifiers.reading.exceptions import Sighting, Standing, exceptions_in, failure_of
from classifiers.reading.findings import Failure, Frame
from classifiers.reading.log_lines import log_lines
from classifiers.reading.messages import unwrap
from classifiers.reading.prose import own_prose, without_quotes
from classifiers.thread import Thread

_MAX_FAILURES = 20


def failure_from(type: str, message: str, frames: Sequence[Frame] = ()) -> Failure:
    """A Failure from an exception's class and full text, read as a pasted one would be."""
    lines = log_lines(message.strip())
    core = unwrap(type.rpartition(".")[2], lines[0], lines, 1)
    return failure_of(core.type, core.message, (*frames, *core.frames))


def crash_from(signal: str, stderr: str) -> Failure:
    """A Failure from the signal that ended a process, and what it had printed."""
    return failure_of(signal, _reason(log_lines(stderr)), ())


def read_failures(text: str) -> tuple[Failure, ...]:
    """The exceptions and crashes in a text, in order."""
    return tuple(sighting.failure for sighting in _sightings(text))


def reported_failure(thread: Thread) -> Failure | None:
    """The failure that the report is about: the last that its author shows in full."""
    return next(iter(reported_failures(thread)), None)


def reported_failures(thread: Thread) -> tuple[Failure, ...]:
    """The reporter's distinct failures, the one that the report is about first."""
    body, *replies = thread.reporter_posts
    ranked = [
        sighting
        for post in (body, *map(without_quotes, replies), thread.title)
        for sighting in sorted(_sightings(post), key=lambda s: (s.standing, s.line), reverse=True)
        if sighting.standing > Standing.ASIDE
    ]
    failures: dict[str, Failure] = {}
    # A reply that pastes the error outranks a body that only speaks of one.
    for sighting in sorted(ranked, key=lambda s: s.standing == Standing.MENTIONED):
        seen = failures.get(sighting.failure.signature)
        if seen is None or (sighting.failure.frames and not seen.frames):
            failures[sighting.failure.signature] = sighting.failure
    if not failures and _speaks_of_segfault(thread):
        return (failure_of("SIGSEGV", "", ()),)
    return tuple(failures.values())[:_MAX_FAILURES]


def _speaks_of_segfault(thread: Thread) -> bool:
    in_body = "fault" in thread.body.replace("efault", "") and says_segfault(own_prose(thread.body))
    return in_body or says_segfault(thread.title)


def _reason(lines: Sequence[str]) -> str:
    return next(filter(None, map(last_words, reversed(lines[-2000:]))), "")


@lru_cache(maxsize=64)
def _sightings(text: str) -> tuple[Sighting, ...]:
    found = exceptions_in(log_lines(text))
    if hints := crash_hints(text):
        found += _crash(log_lines(text), hints, found)
    return tuple(sorted(found, key=lambda sighting: sighting.line))


def _crash(
    lines: Sequence[str], hints: Sequence[str], exceptions: Sequence[Sighting]
) -> list[Sighting]:
    """The last crash. One inside a sentence, or inside an exception's message, counts for less."""
    taken = {sighting.line for sighting in exceptions}
    likely = sorted({i for hint in hints for i, line in enumerate(lines) if hint in line} - taken)
    signs = [(i, signal) for i in likely if (signal := signal_in(lines[i]))]
    if not signs:
        return []
    printed = [(i, s) for i, s in signs if lines[i].count(" ") < 8 or not own_prose(lines[i])]
    if not printed and not says_it_happens(lines[signs[-1][0]]):
        return []
    index, signal = (printed or signs)[-1]
    reason = _reason(lines) if signal == "SIGABRT" else ""
    standing = Standing.TRACED if printed else Standing.MENTIONED
    return [Sighting(failure_of(signal, reason, ()), standing, index)]
