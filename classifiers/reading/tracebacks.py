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
from classifiers.reading.exceptions import Certainty, FoundException, exceptions_in, failure_of
from classifiers.reading.findings import Failure, Frame
from classifiers.reading.log_lines import log_lines, output_lines
from classifiers.reading.messages import unwrap
from classifiers.reading.prose import is_speech, own_prose
from classifiers.thread import Thread

_MAX_FAILURES = 20
_MAX_COMMENTS = 50


def failure_from(type: str, message: str, frames: Sequence[Frame] = ()) -> Failure:
    """A Failure from an exception's class and full text, read as a pasted one would be."""
    lines = output_lines(message.strip())
    core = unwrap(type.rpartition(".")[2], lines[0], lines, 1, printed=True)
    return failure_of(core.type, core.message, (*frames, *core.frames))


def crash_from(signal: str, stderr: str) -> Failure:
    """A Failure from the signal that ended a process, and what it had printed."""
    return failure_of(signal, _reason(output_lines(stderr)), ())


def read_failures(text: str) -> tuple[Failure, ...]:
    """The exceptions and crashes in a program's output or a block's text, in order."""
    return tuple(sighting.failure for sighting in _sightings(output_lines(text)))


def reported_failure(thread: Thread) -> Failure | None:
    """The failure that the report is about: the last that its author shows in full."""
    return next(iter(reported_failures(thread)), None)


def reported_failures(thread: Thread) -> tuple[Failure, ...]:
    """The reporter's distinct failures, the one that the report is about first."""
    body, *replies = thread.reporter_posts
    posts = (
        _sightings(log_lines(body)),
        *(_in_reply(reply, thread) for reply in replies),
        _sightings(output_lines(thread.title)),
    )
    ranked = [
        sighting
        for post in posts
        for sighting in sorted(post, key=lambda s: (s.standing, s.line), reverse=True)
        if sighting.standing > Certainty.ASIDE
    ]
    failures: dict[str, Failure] = {}
    # A reply that pastes the error outranks a body that only speaks of one.
    for sighting in sorted(ranked, key=lambda s: s.standing == Certainty.MENTIONED):
        seen = failures.get(sighting.failure.signature)
        if seen is None or (sighting.failure.frames and not seen.frames):
            failures[sighting.failure.signature] = sighting.failure
    if not failures and _speaks_of_segfault(thread):
        return (failure_of("SIGSEGV", "", ()),)
    return tuple(failures.values())[:_MAX_FAILURES]


def _in_reply(reply: str, thread: Thread) -> Sequence[FoundException]:
    """A quotation is the reporter's own output, unless somebody else has shown that error."""
    shown, unquoted = _sightings(log_lines(reply)), _sightings(log_lines(reply, quotes=False))
    quoted = {s.failure.signature for s in shown} - {s.failure.signature for s in unquoted}
    others = (c.body for c in thread.comments[:_MAX_COMMENTS] if c.author != thread.author)
    theirs = (s.failure.signature for post in others for s in _sightings(log_lines(post)))
    return shown if quoted and quoted.isdisjoint(theirs) else unquoted


def _speaks_of_segfault(thread: Thread) -> bool:
    in_body = "fault" in thread.body.replace("efault", "") and says_segfault(own_prose(thread.body))
    return in_body or says_segfault(thread.title)


def _reason(lines: Sequence[str]) -> str:
    return next(filter(None, map(last_words, reversed(lines[-2000:]))), "")


@lru_cache(maxsize=64)
def _sightings(lines: tuple[str, ...]) -> tuple[FoundException, ...]:
    found = exceptions_in(lines)
    if hints := crash_hints("\n".join(lines)):
        found += _crash(lines, hints, found)
    return tuple(sorted(found, key=lambda sighting: sighting.line))


def _crash(
    lines: Sequence[str], hints: Sequence[str], exceptions: Sequence[FoundException]
) -> list[FoundException]:
    """The last crash. One inside a sentence, or inside an exception's message, counts for less."""
    taken = {sighting.line for sighting in exceptions}
    likely = sorted({i for hint in hints for i, line in enumerate(lines) if hint in line} - taken)
    signs = [(i, signal) for i in likely if (signal := signal_in(lines[i]))]
    if not signs:
        return []
    printed = [(i, s) for i, s in signs if lines[i].count(" ") < 8 or not is_speech(lines[i])]
    if not printed and not says_it_happens(lines[signs[-1][0]]):
        return []
    index, signal = (printed or signs)[-1]
    reason = _reason(lines) if signal == "SIGABRT" else ""
    standing = Certainty.TRACED if printed else Certainty.MENTIONED
    return [FoundException(failure_of(signal, reason, ()), standing, index)]
