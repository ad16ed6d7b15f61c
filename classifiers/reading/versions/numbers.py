"""A version number in a line of text, and the name that stands beside it."""

import re
from dataclasses import dataclass
from enum import IntEnum

from classifiers.reading.distributions import distribution_called
from classifiers.reading.versions.outcomes import Outcome

MAX_LINE = 1500

VERSION = (
    r"(?P<version>\d{1,4}\.\d{1,3}(?:\.\d{1,4}){0,2}"
    r"(?:[-.]?(?:rc|alpha|beta|dev|post)[-.]?\d{0,10}(?![a-z])|[ab]\d{1,2}\b)?)"
    r"(?!\d|\.?\d* ?(?:[GMKT]i?B|%|ms\b|sec|s\b)| ?x\b|e-\d)"
)
NUMBER = re.compile(rf"(?:(?<![\d.])|(?<=\bv\.)){VERSION}", re.I)
LIKE_PYTHON = re.compile(r"(?:3\.\d+|2\.7)[\w.]*$")
VERSION_WORD = r"versions?|ver\.?|release|版本号?|バージョン|버전|версия|версии|versi[oó]n|versão"
OTHER_SOFTWARE = re.compile(
    r"(?:cuda|cudnn|cu|gcc|clang|bazel|ubuntu|debian|centos|macos|os|osx|windows|linux|android|ios"
    r"|driver|xcode|tensorrt|jetpack|rocm|glibc|msc|node|lite|js|chrome|firefox|git|cmake)$"
)
ALIASES = {"np": "numpy", "pd": "pandas", "nx": "networkx", "mpl": "matplotlib"}
INSTALLERS = re.compile(r"(?:(?:ana|mini)?conda\d?|pip|uv|poetry|docker)$")

# Matched at the end of the text that stands before a number.
_NAME_BEFORE = re.compile(
    r"(?<![A-Za-z0-9_.-])(?P<name>[A-Za-z][A-Za-z0-9_-]{0,40}?)(?:\[[\w,-]+\]|\.__version__\)?)?"
    r"[`*'\", ]{0,4}(?:\(?(?:-?gpu|-?cpu|nightly)\)? )?"
    rf"(?:的|の|[-_(])?(?P<word>{VERSION_WORD})?[`* ]{{0,4}}(?:is at |is |was |used|为|是|は)?"
    r"(?P<sign>==|->|[-=:：@(|_])?[`*'\" \t]{0,40}[vr]?\.?$",
    re.I,
)
_NAME_AFTER = re.compile(r" (?:version )?(?:of|de|von|di) ([A-Za-z][\w-]{0,40})")
_NOT_A_NAME = re.compile(rf"{VERSION_WORD}|v|r", re.I)
_DECOYS = re.compile(
    r"""(?=[(\[ehv<>~!\d])(?:
    [(\[](?:e\.?\ ?g\b|for\ example|example|such\ as|i\.e\b)[^)\]]{0,200}[)\]]?|\be\.g\..{0,60}
    |https?://\S+
    |(?<![-=])(?:[<>]=?|[~!]=)\ ?\d[\d.]*   # a bound
    |\bv1\.12\.[01]-\d{3,6}-g\w+            # the tag that TensorFlow's nightlies count from
    |(?<![\w.])v?\d[\w.]{0,20}(?:-\w{1,9})?-\d+-g[0-9a-f]{6,40}(?=[ ,'"`]{1,6}\d)  # git describe
    )""",
    re.I | re.X,
)
_COMMITS_SINCE_TAG = re.compile(r"(?:-(?:rc|beta|alpha)\d)?-[1-9]\d{0,6}-g[0-9a-f]{6,}")


class Source(IntEnum):
    """Where a version was found, least trusted first."""

    PATH = 0
    GUESSED = 1  # a number with no name beside it
    COMMAND = 2
    SENTENCE = 3
    STATED = 4  # in a listing, or on a line of its own
    FORM = 5


@dataclass(frozen=True)
class Mention:
    name: str
    version: str
    source: Source
    outcome: Outcome | None = None
    named: bool = True  # else the name is a guess from where the number stands


def name_beside(line: str, number: re.Match[str]) -> tuple[str, bool]:
    """The word that a number goes with, if any, and whether it opens the line as a label would."""
    if after := _NAME_AFTER.match(line, number.end()):
        return distribution_called(after[1]), False
    start = max(number.start() - 70, 0)
    before = _NAME_BEFORE.search(line[start : number.start()])
    if before is None or _NOT_A_NAME.fullmatch(before["name"]):
        return "", False
    opens = not line[: start + before.start()].strip("-*•#`|+ ")
    word = before["name"].rstrip("-_")
    name = ALIASES.get(word.lower()) or distribution_called(word)
    return name, opens and (name == "python" or bool(before["word"] or before["sign"] == ":"))


def without_decoys(line: str) -> str:
    """The line without examples, addresses and bounds, whose numbers are nobody's version."""
    return _COMMITS_SINCE_TAG.sub("", _DECOYS.sub(" ", line[:MAX_LINE]))
