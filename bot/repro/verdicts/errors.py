"""Whether a run's failure is the one that was reported."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from bot.repro.runs import Observation, Raised, Run
from classifiers.reading.findings import Failure, Frame
from classifiers.reading.tracebacks import crash_from, failure_from, read_failures
from classifiers.signatures.fingerprint import message_words

_COMPARED_WORDS = 30
_SHORT_MESSAGE = 8
_AGREEMENT = 0.85
# In these, the quoted name is the whole point of the message.
_ABOUT_A_NAME = re.compile(r"(?:attribute|argument|named|name) ['\"]([\w.]+)['\"]")
_NO_SUCH_NAME = re.compile(r"^module '|cannot import name|No module named")
_NO_SUCH_KEYWORD = re.compile(r"(?i)(unexpected|unrecogni[sz]ed|invalid|unknown) keyword")
_OPPOSITES = re.compile(
    r"not?|never|cannot|t|without|non|before|after|min|max|minimum|maximum|more|less|fewer|greater"
    r"|least|most|positive|negative|larger?|smaller?|many|few|increasing|decreasing|true|false"
)
# What the interpreter raises when code stumbles, as opposed to a library's own checks.
ACCIDENTS = re.compile(
    r"(Assertion|Attribute|Index|Key|Name|Overflow|Recursion|Syntax|System|Type|UnboundLocal"
    r"|ZeroDivision)Error"
)
_PASSES_ON = re.compile(r"__getattr")
_WISHED_FOR = re.compile(r"(?i)expect|should|would|instead|better|e\.g\.|such as")


def failure_of(run: Run) -> Failure | None:
    if run.signal:
        return crash_from(run.signal, run.stderr)
    return failure_raised(run.raised) if run.raised else None


def failure_raised(raised: Raised) -> Failure:
    frames = [
        Frame(
            frame.path,
            frame.line,
            frame.function,
            library=frame.path.partition("/")[0] if frame.origin == "library" else None,
        )
        for frame in raised.frames
        if frame.origin != "other"
    ]
    return failure_from(raised.type, raised.message, frames)


def printed_failure(seen: Observation, wanted: Failure | None) -> Failure | None:
    """The wanted failure, where a statement printed it and did not raise it."""
    output = f"{seen.stdout}\n{seen.stderr}"
    if wanted is None or wanted.type.startswith("SIG") or not output.strip():
        return None
    whole = (error for error in read_failures(output) if same_failure(wanted, error))
    is_bare = len(wanted.message) > 20 and wanted.message[:80] in output
    return next(whole, replace(wanted, frames=()) if is_bare else None)


def same_warning(one: str, other: str) -> bool:
    (kind, _, message), (other_kind, _, other_message) = one.partition(":"), other.partition(":")
    return kind == other_kind and same_message(message, other_message)


def is_reworded(before: Failure, after: Failure) -> bool:
    """Whether this is the same check in the library, with much the same message."""
    old, new = (message_words(each.message)[:_COMPARED_WORDS] for each in (before, after))
    shared = {word for word in {*old} & {*new} if len(word) > 3}
    alike = len({*old} & {*new}) >= 0.6 * max(min(len({*old}), len({*new})), 3)
    is_opposite = alike and _says_the_opposite(old, new) and abs(len(old) - len(new)) <= 2
    is_close = alike or (_same_place(before, after) and len(shared) >= 2)
    return before.type == after.type and is_close and not is_opposite


def is_missing_api(error: Failure, statement: str) -> bool:
    """Whether the statement names something that the release does not have."""
    inside = any(f.library and not _PASSES_ON.search(f.function) for f in error.frames)
    if error.type in ("AttributeError", "ImportError", "ModuleNotFoundError"):
        if _NO_SUCH_NAME.search(error.message) and not inside:
            return True
        named = re.findall(r"[`'\"](?:[\w.]+\.)?(\w+)[`'\"]", error.message)
        used = re.findall(r"\.(\w+)", statement)
        return not inside and not set(named[:2]).isdisjoint(used)
    keywords = re.findall(r"(\w+) ?=(?!=)", statement)
    is_named = not set(keywords).isdisjoint(re.findall(r"\w+", error.message))
    return is_named and bool(_NO_SUCH_KEYWORD.search(error.message))


def fails_to_load(error: Failure) -> bool:
    """Whether it came from importing one of a library's modules."""
    loading = [
        f.function == "<module>" and "__main__" not in f.path for f in error.frames if f.library
    ]
    is_unparsed = error.type in ("SyntaxError", "IndentationError") and not loading
    return any(loading) or (is_unparsed and bool(error.frames))


def is_refusal(error: Failure, wanted: str | None) -> bool:
    """Whether it is the error that a post asked for: by its class, or else any deliberate one."""
    is_deliberate = error.type == "TypeError" or not ACCIDENTS.fullmatch(error.type)
    is_raised = any(frame.library for frame in error.frames) and not error.type.startswith("SIG")
    return wanted is not None and (error.type == wanted if wanted else is_deliberate and is_raised)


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
    shorter, longer = sorted((message_words(reported), message_words(seen)), key=len)
    shorter = shorter[:_COMPARED_WORDS]
    if len(shorter) < 3:
        return shorter == longer and (bool(shorter) or _numbers(reported) == _numbers(seen))
    matcher = SequenceMatcher(None, shorter, longer[: 2 * _COMPARED_WORDS], autojunk=False)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    agrees = shared >= len(shorter) * (1 if len(shorter) <= _SHORT_MESSAGE else _AGREEMENT)
    return agrees and not _says_the_opposite(shorter, longer[: 2 * _COMPARED_WORDS])


def _says_the_opposite(shorter: list[str], longer: list[str]) -> bool:
    """Whether a word such as "not" is in one of two messages only, where they are side by side."""
    parts = SequenceMatcher(None, shorter, longer, autojunk=False).get_opcodes()
    for tag, start, end, other_start, other_end in parts:
        words = shorter[start:end] + longer[other_start:other_end]
        is_inside = start < len(shorter) and len(words) <= 3  # the longer may well go on
        if tag != "equal" and is_inside and any(map(_OPPOSITES.fullmatch, words)):
            return True
    return False


def _numbers(message: str) -> list[str]:
    return re.findall(r"\d+", message)


def quoted_in(seen: Failure, text: str) -> bool:
    """For a report whose error could not be read as one: whether it quotes this message."""
    words = message_words(seen.message)[:12]
    return len(words) >= 4 and seen.type in text and " ".join(words) in " ".join(_all_words(text))


def _all_words(text: str) -> list[str]:
    return [word for line in text.split("\n") for word in message_words(line)]


def was_observed(error: Failure, text: str) -> bool:
    """Whether the reporter saw this error, and did not just say that it should be raised."""
    place = text.find(error.message[:30]) if len(error.message) > 20 else -1
    lead = text[max(0, place - 200) : place]
    return bool(error.frames) or (place >= 0 and not _WISHED_FOR.search(lead))
