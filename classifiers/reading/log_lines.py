"""Restores pasted output to one stripped line for each thing that was printed."""

import html
import re
from functools import lru_cache

from classifiers.reading.blocks import normalise, visible_text
from classifiers.reading.dialects import in_plain_dialect

# Colour codes whose escape byte was lost or spelled out on the way.
_COLOUR = re.compile(r"(?:\\x1b|\\033|\\u001b|[␛\ufffd])?\[[0-9]{1,2}(?:;[0-9]{1,3}){0,4}m")
_ENTITY = re.compile(r"&(?:quot|lt|gt|amp|#39|#x27);")
_LINE_TAG = re.compile(r"<br ?/?>|</?pre>|(?<=<pre>)<code>|</code>(?=</pre>)")
_RENDERED_DUNDER = re.compile(r"\*\*(?<=[ .'/]\*\*)([a-z]{3,12})\*\*(?=[(']|\.py)")

# What Markdown, exception groups, process launchers and CI put in front of each line.
_PREFIX = re.compile(
    r"(?!>>>)(?:> ?){1,3}|[|+] |\[rank\d+\]: |[\w.-]{1,40} +\| (?= *\S)"
    r"|\d{4}-\d\d-\d\dT[\d:.]+Z |[A-Z][a-z]{2} [ \d]\d [\d:]{8} \S+ \S+\[\d+\]: "
    r"|\(\w* ?pid=\d+[^)]{0,40}\) "
)
_NAME = r"(?:\w{1,60}\.){0,9}_?[A-Z]\w{0,60}(?:Error|Exception)"
_BREAK = re.compile(
    r" (?=File \"[^\"]{1,400}\", line \d|Traceback \(most recent call last\):"
    rf"|During handling of the above|{_NAME}(?:: | +Traceback \(most))"
)
_FLATTENED = re.compile(
    r"\S +File \"|\", line \d+.{0,400}(?:Error|Exception): |call last\):?(?: +\S|\\n)"
)


@lru_cache(maxsize=64)
def log_lines(post: str, quotes: bool = True) -> tuple[str, ...]:
    """What a post shows, read as output. A reply's quotations can be left out."""
    return output_lines(visible_text(post, quotes))


@lru_cache(maxsize=64)
def output_lines(text: str) -> tuple[str, ...]:
    """The text's lines, without colours, indentation or prefixes, and with lost breaks put back."""
    text = normalise(text)
    if "[0" in text or "[1m" in text:
        text = _COLOUR.sub("", text)
    if not text.isascii():
        text = text.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "**" in text:
        text = _RENDERED_DUNDER.sub(r"__\1__", text)
    if "<" in text:
        text = _LINE_TAG.sub("\n", text)
    lines = []
    for line in in_plain_dialect([raw.strip() for raw in text.split("\n")], text):
        if (prefix := _PREFIX.match(line)) and not _is_arrow(line) and not line.endswith("|"):
            line = line[prefix.end() :].strip()
        if line.startswith(("`File", "`Traceback")):
            line = line[1:]
        if ('", line ' in line or "call last)" in line) and _FLATTENED.search(line):
            lines += [part.strip() for part in _unflattened(line)]
        else:
            lines.append(line)
    return tuple(lines)


def _unflattened(line: str) -> list[str]:
    if "call last):\\n" in line:  # logged as a JSON string or a repr
        return line.replace('\\"', '"').rstrip('"} ').split("\\n")
    return _BREAK.split(line)


def _is_arrow(line: str) -> bool:
    """IPython marks a five-digit line with a bare ">", which is no quotation."""
    return line.startswith("> ") and line[2:7].isdigit()
