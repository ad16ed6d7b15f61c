"""Reads the answers in an issue form, or in an older template of headings and bullets."""

import re
from functools import lru_cache

from classifiers.reading.blocks import own_blocks, split_blocks
from classifiers.reading.findings import Kind
from classifiers.thread import Thread

_HEADING = re.compile(r"#{2,6} *(\S.{0,200})$|\*\*([^*]{2,200})\*\*[:：]?$")
_ANSWER = re.compile(r"([-*•+] +|\d\. +)?((?:[^:：(\n]|\([^)\n]{0,200}\)){2,160})[:：](?!//)(.*)")
_WRAPPED_LABEL = re.compile(
    r"^(- [^:\n]{1,150}"
    r"|- [^\n]{1,100} - \w+ ?)\n(?= {0,4}(?:[a-z][^:\n]{0,100}|[^:\n(]{1,60}\)\**):)",
    re.M,
)
_RUN_IN_BULLET = re.compile(r" - (?=[A-Z][\w/ ]{0,20} version[^:\n]{0,40}:)")
_ASIDE = re.compile(r"\([^)]{0,200}\)")
_EMPTY = re.compile(r"[_*` ]*(?:no response|none|n/?a|nil|-+|\?+|not applicable)?[_*`. ]*", re.I)
_MAX_LABEL_WORDS = 12

_KIND_LABELS = ("issue type", "type of issue", "type", "issue kind", "kind", "category")
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("docs", re.compile(r"\bdoc(?:s|ument\w*)?\b")),
    ("feature", re.compile(r"feature|enhancement|proposal")),
    ("question", re.compile(r"\b(?:support|question|help)")),
    ("bug", re.compile(r"\b(?:bug|build|install|performance|crash|regression)")),
)


@lru_cache(maxsize=256)
def form_lines(text: str) -> tuple[str, ...]:
    """Stripped lines, with one bullet on each even where the template was hard-wrapped."""
    mended = _RUN_IN_BULLET.sub("\n- ", _WRAPPED_LABEL.sub(r"\1 ", text))
    return tuple(line.strip() for line in mended.split("\n"))


def heading_of(line: str) -> str | None:
    """The label of a line that is a Markdown heading, or wholly bold."""
    found = _HEADING.match(line) if line.startswith(("##", "**")) else None
    return _label(found[1] or found[2]) if found else None


def answer_of(line: str) -> tuple[str, str] | None:
    """The label and value of a line such as "- Python version (e.g. 3.6): 3.9"."""
    found = _ANSWER.match(line) if ":" in line or "：" in line else None
    if found is None:
        return None
    label = _label(found[2])
    short = label.count(" ") < (_MAX_LABEL_WORDS if found[1] or "**" in found[2] else 5)
    return (label, found[3].strip("* \t")) if label and short else None


def form_fields(body: str, quotes: bool = True) -> dict[str, str]:
    """Answers by lower-case label, without the label's examples. Unanswered ones are empty."""
    return dict(_fields(body, quotes))


@lru_cache(maxsize=64)
def _fields(body: str, quotes: bool) -> tuple[tuple[str, str], ...]:
    fields: dict[str, list[str]] = {}
    section: list[str] = []
    unanswered: list[str] | None = None  # a bullet's answer may stand on the line below it
    for block in split_blocks(body) if quotes else own_blocks(body):
        if block.fenced:
            section.append(block.text)
            if unanswered is not None and block.text.count("\n") < 3:
                unanswered.append(block.text)
            unanswered = None
            continue
        for line in form_lines(block.text):
            if (heading := heading_of(line)) is not None:
                section, unanswered = fields.setdefault(heading, []), None
                continue
            section.append(line)
            if (answer := answer_of(line)) and not any(fields.get(answer[0], ())):
                fields[answer[0]] = [answer[1]]
                unanswered = None if answer[1] else fields[answer[0]]
            elif unanswered is not None and not answer and not line.startswith(("- ", "* ")):
                unanswered.append(line)
                unanswered = None
            else:
                unanswered = None
    values = ((label, "\n".join(lines).strip()) for label, lines in fields.items())
    return tuple((label, "" if is_blank(value) else value) for label, value in values)


def is_blank(value: str) -> bool:
    return len(value) < 40 and _EMPTY.fullmatch(value) is not None


def stated_kind(thread: Thread) -> Kind | None:
    """The form's own answer to "Issue type"."""
    fields = form_fields(thread.body)
    for label in _KIND_LABELS:
        answer = fields.get(label, "").partition("\n")[0].lower()
        if 0 < len(answer) < 40:
            return next((kind for kind, words in _KINDS if words.search(answer)), None)
    return None


def _label(text: str) -> str:
    return " ".join(_ASIDE.sub(" ", text).replace("*", "").lower().split()).strip("#:：?_` ")
