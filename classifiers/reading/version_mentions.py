"""Finds every place where a post ties a version number to a package."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from classifiers.reading.distributions import WELL_KNOWN, distribution_called
from classifiers.reading.forms import form_fields
from classifiers.reading.log_lines import log_lines
from classifiers.reading.outcomes import Outcome, outcome_at

_MAX_LINE = 1500
_MAX_LINES = 1500  # that hold a number with a dot
_DUMP_LENGTH = 4  # so many "name version" rows make a listing, whatever the names

_VERSION = (
    r"(?P<version>\d{1,4}\.\d{1,3}(?:\.\d{1,4})?"
    r"(?:[-.]?(?:rc|alpha|beta|dev|post)[-.]?\d{0,10}(?![a-z])|[ab]\d{1,2}\b)?)"
    r"(?!\d|\.?\d* ?(?:[GMKT]i?B|%|ms\b|sec|x\b)|e-\d)"
)
_HAS_NUMBER = re.compile(r"\d\.\d")
_NUMBER = re.compile(rf"(?<![\d.]){_VERSION}", re.I)
_VERSION_WORD = r"versions?|ver\.?|release|版本号?|バージョン|버전|версия|версии|versi[oó]n|versão"
# Matched at the end of the text that stands before a number.
_NAME_BEFORE = re.compile(
    r"(?<![A-Za-z0-9_.-])(?P<name>[A-Za-z][A-Za-z0-9_-]{0,40}?)(?:\[[\w,-]+\])?(?:\.__version__\)?)?"
    rf"[`*'\", ]{{0,4}}(?:\(?(?:-?gpu|-?cpu|nightly)\)? )?(?:的|の|[-_(])?(?P<word>{_VERSION_WORD})?"
    r"[`* ]{0,4}(?:is |was |used|为|是|は)?(?P<sign>==|->|[-=:：@(|_])?[`*'\" \t]{0,40}[vr]?\.?$",
    re.I,
)
_NAME_AFTER = re.compile(r" (?:version )?(?:of|de|von|di) ([A-Za-z][\w-]{0,40})")
_LEADS_TO_RELEASE = re.compile(
    r"(?:\b(?:in|on|with|to|from|under|since|until|using|and|or|is|it's|was|than|before)"
    rf"|(?P<word>{_VERSION_WORD}):?|^|[(,])[`*'\" ]*(?P<v>v?)$",
    re.I,
)
_ROW = re.compile(
    r"(?P<name>[A-Za-z][\w.-]{0,60}) *(?:==|[:=|]| ) *\(?v?"
    rf"{_VERSION}[\w.+-]*\)?(?: {{2,}}.*|=.*| ?\|.*)?$"
)
_NOT_PACKAGES = re.compile(
    r"(?:.*-)?(?:version|release|os|cuda|cudnn|bazel|gcc|driver|loss|time|accuracy|name|kernel)$"
)

# Numbers in these lines are requirements, warnings, examples or a template's own.
_NOISE = re.compile(
    r"(?:Error|Warning|Exception):|^(?:ERROR|WARN|INFO|Collecting|Downloading|Requirement|File )"
    r"|^[-*] \[[ xX]\]|^\d{4}-\d\d-\d\d|python -c|from versions|\b(?:requires|compiled (?:using|with))\b"
    r"|^(?:Using cached|Uninstalling|Successfully uninstalled|Found existing)|as it may crash"
    r"|\b(?:deprecated|removed) (?:in|since)|\.\. version"
)
_DECOYS = re.compile(
    r"[(\[](?:e\.? ?g\b|for example|example|such as|i\.e\b)[^)\]]{0,200}[)\]]?|\be\.g\..{0,60}"
    r"|https?://\S+|[<>~!]=? ?\d[\d.]*|\bv1\.12\.[01]-\d{3,6}-g\w+"
    r"|\bv?\d[\w.]*(?:-\w+)?-\d+-g[0-9a-f]{6,}(?=[ ,'\"`]{1,6}\d)",
    re.I,
)
_LABELLED = re.compile(r"[-* ]*(?![Vv]ersion)[A-Za-z][\w -]{0,30}:(?: |$)")
_GIT_DESCRIBE = re.compile(r"(?:-(?:rc|beta|alpha)\d)?-[1-9]\d*-g[0-9a-f]{6,}")
_INSTALL_COMMAND = re.compile(r"\b(?:pip3?|conda|mamba|uv|poetry) (?:install|add|create)")
_ASKS_VERSION = re.compile(r"__version__|\.VERSION\b|^Name: ")
_PRINTED = re.compile(rf"(?:Out ?\[\d+\]: *|Version: |# ?)?['\"]?{_VERSION}\S*$")
_ASKED_NAME = re.compile(r"Name: (\S+)|\b(\w+)(?:\.version)?\.(?:__version__|VERSION)")
_ALIASES = {"np": "numpy", "pd": "pandas", "nx": "networkx", "mpl": "matplotlib", "xr": "xarray"}

_PYTHON_PATH = re.compile(
    r"[/\\](?:[Pp]ython[/@]?|cpython-|\.pyenv/versions/|Python\.framework/Versions/|Python\.)"
    r"([23])\.?(\d{1,2})(?:\.\d{1,2})?(?=[-/\\_])"
)
_INSTALLED_PATH = re.compile(rf"[/\\ ](?P<name>[A-Za-z]\w{{1,40}})-{_VERSION}(?:-cp|-py|\.dist-info)")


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


def version_mentions(post: str, package: str | None) -> list[Mention]:
    """The post's mentions: its form's answers, then its lines in order, then its paths."""
    known = WELL_KNOWN | {"python", package or "python"}
    lines = log_lines(post)
    numbered = [i for i, line in enumerate(lines) if _HAS_NUMBER.search(line)][:_MAX_LINES]
    mentions = list(_in_form(post, package, known)) if numbered else []
    rows = {i: row for i in numbered if (row := _row(lines[i]))}
    for index in numbered:
        row = rows.get(index)
        if row and (row.name in known or len(rows) >= _DUMP_LENGTH or "==" in lines[index]):
            mentions.append(row)
        elif printed := _printed(lines, index):
            mentions.append(printed)
        else:
            mentions += _in_line(lines[index][:_MAX_LINE], package, known)
    return [mention for mention in (*mentions, *_in_paths(post, known)) if _is_plausible(mention)]


def _in_form(post: str, package: str | None, known: frozenset[str]) -> Iterator[Mention]:
    for label, answer in form_fields(post).items():
        if not answer or not (re.search(_VERSION_WORD, label) or label in known):
            continue
        called = map(distribution_called, re.findall(r"[a-z][a-z0-9_-]*", label))
        names = list(dict.fromkeys(name for name in called if name in known))
        if package and re.fullmatch(r"(?:(?:package|library|affected|your) )?versions?", label):
            names = [package]
        if not names or label.count(" ") > 8 or re.search(r"cuda|bazel|gcc|compiler", label):
            continue
        for line in filter(None, answer.split("\n")[:4]):
            if _LABELLED.match(line):
                continue  # a listing, whose rows are read by their own names
            yield from _in_answer(_without_decoys(line[:_MAX_LINE]), names, known)


def _in_answer(line: str, names: Sequence[str], known: frozenset[str]) -> Iterator[Mention]:
    """Numbers with no name of their own belong to what the label asked about."""
    for found in _NUMBER.finditer(line.partition("[GCC")[0].partition("[Clang")[0]):
        named = _named(line, found)
        if named and named[0] in known:
            name = named[0]
        elif named and (_OTHER_SOFTWARE.match(named[0]) or named[1]):
            continue
        elif len(names) > 1 and "python" in names:
            like_python = re.match(r"3\.\d+|2\.7", found["version"]) and "-" not in found["version"]
            name = "python" if like_python else next(n for n in names if n != "python")
        else:
            name = names[0]
        source = Source.FORM if name in names else Source.STATED
        yield Mention(name, found["version"], source, outcome_at(line, found.start()))


_OTHER_SOFTWARE = re.compile(
    r"(?:cuda|cudnn|cu|gcc|clang|bazel|ubuntu|debian|centos|macos|os|osx|windows|linux|android|ios"
    r"|(?:ana|mini)?conda\d?|pip|driver|xcode|tensorrt|docker|jetpack|rocm|glibc|msc|node|lite|js)$"
)


def _in_line(line: str, package: str | None, known: frozenset[str]) -> Iterator[Mention]:
    if _NOISE.search(line):
        return
    line = _without_decoys(line)
    command = _INSTALL_COMMAND.search(line)
    subject = package  # "pandas 1.2 and 1.3": a bare number goes with the last name
    for found in _NUMBER.finditer(line):
        named = _named(line, found)
        outcome = outcome_at(line, found.start())
        if named and named[0] in known:
            subject = named[0]
            alone = named[1] and len(line) - found.end() < 100 and outcome is None
            source = Source.COMMAND if command else Source.STATED if alone else Source.SENTENCE
            yield Mention(subject, found["version"], source, outcome)
        elif named and _OTHER_SOFTWARE.match(named[0]):
            subject = None
        elif subject and _stands_for_release(line, found, outcome):
            guess = subject if subject != "python" or found["version"][0] == "3" else package
            yield Mention(guess or subject, found["version"], Source.GUESSED, outcome)


def _stands_for_release(line: str, found: re.Match[str], outcome: Outcome | None) -> bool:
    before = _LEADS_TO_RELEASE.search(line[max(found.start() - 30, 0) : found.start()])
    if before is None or "=" in line or line[found.end() : found.end() + 1].isalpha():
        return False
    if before["word"] or before["v"]:
        return True
    three_parts = found["version"].count(".") == 2 and line[found.end() : found.end() + 2] != ".0"
    spoken = before[0].strip("`*'\" (,") != ""
    return three_parts or (spoken and outcome is not None and not found["version"].startswith("0."))


def _named(line: str, found: re.Match[str]) -> tuple[str, bool] | None:
    """The name beside a number, and whether it opens the line as a label would."""
    if after := _NAME_AFTER.match(line, found.end()):
        return distribution_called(after[1]), False
    start = max(found.start() - 70, 0)
    before = _NAME_BEFORE.search(line[start : found.start()])
    if before is None or re.fullmatch(_VERSION_WORD + "|v|r", before["name"], re.I):
        return None
    opens = not line[: start + before.start()].strip("-*•#`|+ ")
    name = distribution_called(before["name"].rstrip("-_"))
    return name, opens and (name == "python" or bool(before["word"] or before["sign"] == ":"))


def _row(line: str) -> Mention | None:
    """A row of `pip freeze`, `pip list`, `conda list` or a `show_versions()`."""
    found = _ROW.match(line.lstrip("-*| ")) if len(line) < 200 else None
    if found is None:
        return None
    name = distribution_called(found["name"])
    return None if _NOT_PACKAGES.match(name) else Mention(name, found["version"], Source.STATED)


def _printed(lines: Sequence[str], index: int) -> Mention | None:
    """The answer to `print(x.__version__)` or `pip show x`."""
    found = _PRINTED.match(lines[index])
    asked = next((line for line in reversed(lines[max(index - 3, 0) : index]) if line), "")
    if not found or not _ASKS_VERSION.search(asked) or not (who := _ASKED_NAME.search(asked[:300])):
        return None
    word = who[1] or who[2]
    return Mention(_ALIASES.get(word, distribution_called(word)), found["version"], Source.STATED)


def _in_paths(post: str, known: frozenset[str]) -> Iterator[Mention]:
    # The last is nearest to the error; earlier ones may be a launcher's or a debugger's.
    if pythons := _PYTHON_PATH.findall(post):
        yield Mention("python", ".".join(pythons[-1]), Source.PATH)
    if "-cp" in post or "-py" in post or ".dist-info" in post:
        for found in _INSTALLED_PATH.finditer(post):
            if (name := distribution_called(found["name"])) in known:
                yield Mention(name, found["version"], Source.PATH)


def _without_decoys(line: str) -> str:
    return _GIT_DESCRIBE.sub("", _DECOYS.sub(" ", line))


def _is_plausible(mention: Mention) -> bool:
    if mention.name == "python":
        return bool(re.match(r"2\.[67](?!\d)|3\.[12]?\d(?!\d)", mention.version))
    return mention.name != "tensorflow" or bool(re.match(r"[0-3]\.\d\d?(?!\d)", mention.version))
