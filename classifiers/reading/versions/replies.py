"""A version given without a name, as people do when they have been asked for it."""

import re
from collections.abc import Iterator

from classifiers.reading.versions.numbers import LIKE_PYTHON, VERSION, Mention, Source

_MAX_LINES = 40
_SUBJECT = r"(?:i|we)(?:['’](?:m|re|ve)| am| are| have)?"
_USES = r"(?:(?:currently|still|now|just) )?(?:us(?:e|ing)|run(?:ning)?|on|installed)"
# Nothing but these stands between the start of a sentence and a number that answers the question.
_FILLER = (
    rf"{_SUBJECT}|{_USES}|it['’]?s|it|that['’]s|that|this|mine|my|ours?|the|is|was|at|with|got"
    r"|says|prints|shows|gives|version|release|latest|oh|ah|ok|yes|no|sure|sorry|actually|meant"
    r"|hi|hello|thanks|here"
)
_ENDS = (
    r"(?= *(?:$|[,;!)(`*'\"]|\.(?!\d))"
    r"| (?:on|with|and|from|via|in|under|here|installed|now|too|but|thanks)\b)"
)
_START = r"(?:^|(?<=[.!?] ))"
_ANSWER = re.compile(rf"{_START}(?:(?:{_FILLER})[ ,:]+){{0,8}}[`*'\"(]*v?{VERSION}{_ENDS}", re.I)
_STATEMENT = re.compile(rf"\b{_SUBJECT} {_USES} [`*]*v?{VERSION}{_ENDS}", re.I)


def in_statement(post: str, package: str) -> Iterator[Mention]:
    """As in "I use 24.1", unasked. A 3.11 is more likely Python, and a 0.5 some setting."""
    for found in _STATEMENT.finditer(post):
        if not LIKE_PYTHON.match(found["version"]) and not found["version"].startswith("0."):
            yield Mention(package, found["version"], Source.GUESSED, named=False)


def in_reply(reply: str, package: str, given: bool) -> Iterator[Mention]:
    """Where the library's version was already `given`, a number like Python's is Python's."""
    for line in reply.split("\n", _MAX_LINES)[:_MAX_LINES]:
        if found := _ANSWER.search(line.strip()[:300]):
            name = "python" if given and LIKE_PYTHON.match(found["version"]) else package
            yield Mention(name, found["version"], Source.GUESSED, named=False)
            given = True
