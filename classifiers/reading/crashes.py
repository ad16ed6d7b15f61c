"""Recognises the traces that a process leaves when it dies without a Python exception."""

import re

from classifiers.reading.messages import MAX_MESSAGE

_MAX_LINE = 2000

# signal: how shells, debuggers, faulthandler, IDEs and Windows report it
_SIGNS = {
    "SIGSEGV": r"Segmentation [Ff]ault|segmentation fault  |SIGSEGV|EXC_BAD_ACCESS"
    r"|fatal exception: (?:access violation|stack overflow)|0x[Cc]0000005|-1073741819"
    r"|(?:exit|return) (?:code|status):? (?:139|-11)\b|SEGV on unknown address",
    "SIGABRT": r"Aborted \(core|Aborted$|Aborted {2}|Abort trap|SIGABRT|Fatal Python error: Aborted"
    r"|\d abort {1,9}(?:\(core|python)|zsh: abort|terminate called |terminating (?:with|due to) unc"
    r"|Check failed: |double free or corruption|free\(\): (?:invalid|double)|malloc\(\): "
    r"|corrupted (?:size vs|double-linked)|munmap_chunk\(\)|0x[Cc]0000409|-1073740791"
    r"|(?:exit|return) (?:code|status):? (?:134|-6)\b| F [\w./]{1,200}:\d+\] ",
    "SIGFPE": r"Floating point exception|floating point exception  |SIGFPE",
    "SIGILL": r"Illegal instruction|illegal hardware instruction|SIGILL",
    "SIGBUS": r"Bus error|bus error  |SIGBUS",
}
_SIGN = re.compile("|".join(f"(?P<{signal}>{signs})" for signal, signs in _SIGNS.items()), re.M)
# A line can hold a sign only if it holds one of these, which are much quicker to look for.
_HINTS = (
    *("egmentation", "SIG", "SEGV", "EXC_BAD", "fatal exc", "0xC000", "0xc000", "-107374", " 139"),
    *(
        " 134",
        " -11",
        " -6",
        "bort",
        "terminat",
        "Check failed",
        "corrupt",
        "free()",
        "malloc()",
        "munmap",
        " F ",
    ),
    *("point exc", "llegal", "us error"),
)
_LAST_WORDS = re.compile(
    r"(Check failed: .*)|(?:^| )F(?:\d{4} [\d:. ]{1,60})? ?[\w./]{1,200}:\d+\] (.+)|what\(\): +(.+)"
    r"|(Assertion .{1,300} failed.*|double free or corruption.*|(?:free|malloc)\(\): .*)"
)
_SAID = re.compile(r"\bseg(?:mentation)?[ -]?fault", re.I)
_DENIED = re.compile(r"\b(?:no|not|without|never)\b[^.,;]{0,20}$|n't[^.,;]{0,20}$", re.I)


def crash_hints(text: str) -> list[str]:
    """The words to look for, line by line, before asking for a line's signal."""
    return [hint for hint in _HINTS if hint in text]


def signal_in(line: str) -> str | None:
    """The signal that this line of output reports."""
    found = _SIGN.search(line[:_MAX_LINE])
    return found.lastgroup if found else None


def last_words(line: str) -> str | None:
    """The reason that native code gave on this line before it aborted."""
    found = _LAST_WORDS.search(line[:_MAX_LINE])
    return found[found.lastindex or 0].strip("`* ")[:MAX_MESSAGE] if found else None


def says_it_happens(sentence: str) -> bool:
    return _affirmed(_SIGN, sentence)


def says_segfault(prose: str) -> bool:
    return _affirmed(_SAID, prose)


def _affirmed(pattern: re.Pattern[str], prose: str) -> bool:
    return any(
        not _DENIED.search(prose[max(found.start() - 30, 0) : found.start()])
        for found in pattern.finditer(prose)
    )
