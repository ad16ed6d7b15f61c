"""Whether a run's failure is the one that was reported."""

import re
from difflib import SequenceMatcher

from bot.repro.runs import Run
from classifiers.reading.findings import Failure, Frame
from classifiers.reading.tracebacks import crash_from, failure_from

_COMPARED_WORDS = 30
_SHORT_MESSAGE = 8
_AGREEMENT = 0.85
# In these, the quoted name is the whole point of the message.
_ABOUT_A_NAME = re.compile(r"(?:attribute|argument|named|name) ['\"]([\w.]+)['\"]")
# Every failure of a converter opens with these words, so they identify none.
_POINTS_ELSEWHERE = re.compile(r"See console for info")
_CAUSE_IN_LOG = re.compile(r"(?:(?<=error: )|Check failed|Some of the op|Unsupported ).{12,}")
_WISHED_FOR = re.compile(r"(?i)expect|should|would|instead|better|e\.g\.|such as")
_PARTICULARS = re.compile(
    r"0x[0-9a-f]+|<[^<>]{0,300}>|\S*[/\\]\S*|Tensor\([^()]*(\([^()]*\)[^()]*)*\)"
    r"|\b(?:symbolic|eager)(?=tensor)",
    re.IGNORECASE,
)


def failure_of(run: Run) -> Failure | None:
    if run.signal:
        return crash_from(run.signal, run.stderr)
    if run.raised is None:
        return None
    frames = [
        Frame(
            frame.path,
            frame.line,
            frame.function,
            library=frame.path.partition("/")[0] if frame.origin == "library" else None,
        )
        for frame in run.raised.frames
        if frame.origin != "other"
    ]
    message = run.raised.message
    if _POINTS_ELSEWHERE.match(message) and (cause := _CAUSE_IN_LOG.search(message)):
        message = cause[0]
    return failure_from(run.raised.type, message, frames)


def same_failure(reported: Failure, seen: Failure) -> bool:
    """The same exception type and core message, or the same signal."""
    if reported.type != seen.type:
        return False
    if seen.type.startswith("SIG"):
        both_checks = all("Check failed" in each.message for each in (reported, seen))
        return not both_checks or same_message(*(_check(each) for each in (reported, seen)))
    if not reported.message or not seen.message:
        return reported.message == seen.message or _same_place(reported, seen)
    return same_message(reported.message, seen.message)


def _check(crash: Failure) -> str:
    return crash.message.partition("Check failed")[2]


def _same_place(reported: Failure, seen: Failure) -> bool:
    places = [[f.function for f in each.frames if f.library][-1:] for each in (reported, seen)]
    return bool(places[0]) and places[0] == places[1]


def same_message(reported: str, seen: str) -> bool:
    """Equal but for numbers, addresses and paths; either may be cut short."""
    names = [_ABOUT_A_NAME.search(message) for message in (reported, seen)]
    if names[0] and names[1] and names[0][1] != names[1][1]:
        return False
    shorter, longer = sorted((_words(reported), _words(seen)), key=len)
    shorter = shorter[:_COMPARED_WORDS]
    if len(shorter) < 3:
        return shorter == longer and (bool(shorter) or _numbers(reported) == _numbers(seen))
    matcher = SequenceMatcher(None, shorter, longer[: 2 * _COMPARED_WORDS], autojunk=False)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    return shared >= len(shorter) * (1 if len(shorter) <= _SHORT_MESSAGE else _AGREEMENT)


def _words(message: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", _PARTICULARS.sub("", message[:1000]).lower())


def _numbers(message: str) -> list[str]:
    return re.findall(r"\d+", message)


def quoted_in(seen: Failure, text: str) -> bool:
    """For a report whose error could not be read as one: whether it quotes this message."""
    words = _words(seen.message)[:12]
    return len(words) >= 4 and seen.type in text and " ".join(words) in " ".join(_all_words(text))


def _all_words(text: str) -> list[str]:
    return [word for line in text.split("\n") for word in _words(line)]


def was_observed(error: Failure, text: str) -> bool:
    """An error with no traceback of its own may be one that the reporter only wished for."""
    place = text.find(error.message[:30]) if len(error.message) > 20 else -1
    lead = text[max(0, place - 200) : place]
    return bool(error.frames) or (place >= 0 and not _WISHED_FOR.search(lead))
