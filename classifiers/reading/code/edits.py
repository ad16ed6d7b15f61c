"""Reads a change to code that is described in a sentence: "replace A with B", "add A"."""

import re
from collections.abc import Iterator

from classifiers.reading.code.syntax import parse
from classifiers.reading.suggestion import Suggestion

_SPAN = re.compile(r"`+([^`\n]{1,300})`+")
_NAME = re.compile(r"[A-Za-z_][\w.]*\w|[A-Za-z]")
_ENDING = r"(?:e|e?s|ed|ing)?\b"
_VERB = rf"\b(?:replac|chang|swapp?|switch|renam|substitut|turn|convert){_ENDING}|把|将"
_LINK = r"\b(?:with|to|by|for|into)\b|改成|改为|换成|替换为"
# Code is stood in for by ¤ and its number, so that the patterns see the sentence alone.
_FORWARD = re.compile(
    rf"(?i)(?:{_VERB})[^¤]{{0,40}}¤(\d+)[^¤]{{0,40}}?(?:{_LINK})[^¤]{{0,25}}¤(\d+)"
)
_ARROW = re.compile(r"(?i)¤(\d+) ?(?:->|=>|→|(?:should|must|\w+ to) be) ?¤(\d+)")
_OLD_FIRST = re.compile(r"(?i)(?:instead of|rather than) ¤(\d+)[^¤.]{0,40}¤(\d+)")
_NEW_FIRST = re.compile(
    r"(?i)¤(\d+)[^¤.]{0,20}(?:instead of|rather than|in place of|, not)[^¤.]{0,15}¤(\d+)"
)
_ADD = re.compile(
    r"(?i)(?:(?<!without )(?<!when )"
    rf"\b(?:add|call|putt?|pass|sett?|us(?=[ei])|try|runn?|insert|writ){_ENDING}|加上|添加)"
    r"[^¤.]{0,30}¤(\d+)(?:[^¤.]{0,15}\bbefore\b[^¤.]{0,15}¤(\d+))?"
)


def edits_in(line: str) -> Iterator[Suggestion]:
    sentence, code = _mark_code(line)
    if not code:
        return
    pairs = [pair for pattern in (_FORWARD, _ARROW) for pair in pattern.findall(sentence)]
    pairs = pairs or [(old, new) for new, old in _NEW_FIRST.findall(sentence)]
    pairs = pairs or _OLD_FIRST.findall(sentence)
    for old, new in pairs:
        yield Suggestion(replace=(code[int(old)], code[int(new)]))
    for added, before in _ADD.findall(sentence) if not pairs else ():
        text = code[int(added)]
        if re.search(r"\w\(|\w ?=[^=]", text) and "..." not in text and parse(text):
            yield Suggestion(code=text, before=code[int(before)] if before else None)


def _mark_code(line: str) -> tuple[str, list[str]]:
    """The sentence with its code spans, and code written without them, taken out."""
    line = line.replace("¤", "")
    code: list[str] = []
    sentence, place = [], 0
    while place < len(line):
        span = _SPAN.match(line, place)
        end = span.end() if span else _end_of_bare_code(line, place)
        if end > place:
            sentence.append(f"¤{len(code)}")
            code.append(span[1].strip() if span else line[place:end])
        else:
            word = _NAME.match(line, place)
            end = word.end() if word else place + 1
            sentence.append(line[place:end])
        place = end
    return "".join(sentence), code


def _end_of_bare_code(line: str, start: int) -> int:
    """The end of a call, dotted name or keyword argument that starts here; else `start`."""
    name = _NAME.match(line, start)
    if not name:
        return start
    end = name.end()
    if value := re.match(r"""=("[^"]*"|'[^']*'|[\w.-]*\w)""", line[end : end + 80]):
        end += value.end()
    while line[end : end + 1] == "(" and (close := _closing(line, end)):
        more = re.match(r"(\.[A-Za-z_]\w*)*", line[close : close + 80])
        end = close + (more.end() if more else 0)
    is_code = end > name.end() or "_" in name[0] or re.search(r"\w\w\.\w\w|[A-Z]\.\w", name[0])
    return end if is_code else start


def _closing(line: str, opening: int) -> int:
    depth = 0
    for place in range(opening, min(len(line), opening + 300)):
        depth += {"(": 1, ")": -1}.get(line[place], 0)
        if not depth:
            return place + 1
    return 0
