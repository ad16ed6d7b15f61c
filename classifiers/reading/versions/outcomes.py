"""Tells whether a sentence says that things work, worked or fail on the version that it names."""

import re
from typing import Literal

Outcome = Literal["works", "worked", "fails"]

_REACH = 160
_CLAUSE_END = re.compile(
    r"[.!?](?= |$)|[;,()，。；]| - |\b(?:but|while|whereas|however|although|though|yet)\b"
    r"|\band (?=it\b|now\b|fail|break|crash|not\b|work)|\b(?=after (?:up|mov|switch))|但是?",
    re.I,
)
_TROUBLE = (
    r"errors?|issues?|problems?|bugs?|crash\w*|fail\w*|exceptions?|happen\w*|occur\w*|raise[sd]?"
    r"|throw\w*|reproduc\w+|affected|present|appear\w*|broken|the case"
)
_NO_TROUBLE = re.compile(
    rf"(?:\b(?:no|not|without|never|cannot)|n't)(?: \w+){{0,3}}? (?:{_TROUBLE})\b"
    r"|\b(?:goes|went) away|\bdisappear|\bis gone|没有?问题|不报错",
    re.I,
)
_FAILS = re.compile(
    rf"\b(?:{_TROUBLE}|break\w*|broke|wrong|regress\w+|stopped|no longer|not|cannot|same|still)\b"
    r"|n't|报错|不行",
    re.I,
)
_WORKS = re.compile(
    r"\b(?:work(?:s|ed|ing)?|fine|ok|okay|(?:was|is|went) well|pass(?:es|ed)|correct(?:ly)?|good"
    r"|succeed\w*|successfully|as expected|ran|used to|fix(?:es|ed)|solve[sd]|resolve[sd]"
    r"|funciona\w*|funktioniert\w*|fonctionn\w+)\b|正常|работа",
    re.I,
)
_CURED = re.compile(r"\b(?:fix(?:es|ed)|solve[sd]|resolve[sd])\b(?<!not fixed)", re.I)
_PAST = re.compile(
    r"\b(?:worked|was|were|ran|passed|used to|did|didn't|had|previous\w*|before|until|earlier|older"
    r"|last|downgrad\w+|revert\w*|back to|roll\w* back)\b",
    re.I,
)
_VERSION_AHEAD = re.compile(r"\d\.\d")
_LEFT_BEHIND = re.compile(
    r"\b(?:(?:up(?:grad|dat)|mov|migrat|switch|bump|went|going|regression)\w*(?: \S+){0,3} from"
    r"|(?:downgrad|revert)\w*(?: \S+){0,3} to|back to|compared? (?:to|with))"
    r"(?: [A-Za-z-]+){0,2} ?v?$",
    re.I,
)
_ARROW_AHEAD = re.compile(r"[\w.]+ ?(?:-+>|→|=>) ?v?\d")
_MOVED_TO = re.compile(r"\b(?:up(?:grad|dat)|mov|migrat|switch|bump)\w*(?: \S+){0,6} to\b", re.I)


def outcome_at(line: str, position: int) -> Outcome | None:
    """What the clause around a position says happens; the next clause, if it says nothing."""
    before = _CLAUSE_END.split(line[max(position - _REACH, 0) : position])[-1]
    rest, *later = _CLAUSE_END.split(line[position : position + _REACH])
    outcome = _outcome(before + rest)
    follows = line[position + len(rest) : position + len(rest) + 1] in (",", "，", " ", "a")
    if outcome is None and later and follows and not _VERSION_AHEAD.search(later[0]):
        outcome = _outcome(later[0])
    if _LEFT_BEHIND.search(before) or _ARROW_AHEAD.match(rest):
        went_back_in_vain = outcome == "fails" and not re.search(r"from|compared", before[-30:])
        return "fails" if went_back_in_vain and not _ARROW_AHEAD.match(rest) else "worked"
    return outcome or ("fails" if _MOVED_TO.search(before) else None)


def _outcome(clause: str) -> Outcome | None:
    cured = _CURED.search(clause) and not re.search(r"\bnot\b|n't", clause)
    if cured or _NO_TROUBLE.search(clause) or (_WORKS.search(clause) and not _fails(clause)):
        return "worked" if _PAST.search(clause) else "works"
    return "fails" if _FAILS.search(clause) else None


def _fails(clause: str) -> bool:
    return bool(_FAILS.search(re.sub(r"\b(?:same|still)\b", "", clause)))
