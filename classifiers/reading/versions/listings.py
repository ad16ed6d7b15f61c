"""Versions that a program printed: package listings, answers at a prompt, and paths."""

import re
from collections.abc import Iterator, Sequence

from classifiers.reading.distributions import distribution_called
from classifiers.reading.versions.numbers import ALIASES, OTHER_SOFTWARE, VERSION, Mention, Source

_MAX_ROW = 200
_ROW = re.compile(
    r"(?:\[pip3\]|[-+*|│├└─ ])*(?P<name>[A-Za-z][\w.-]{0,60}) *+(?:==|[:=|]|(?<= )) *+\(?v?"
    rf"{VERSION}[\w.+-]*\)?(?: {{2,}}.*|=.*| ?\|.*)?$"
)
_NOT_A_PACKAGE = re.compile(r"(?:^|-)(?:version|release|smi|loss|time|accuracy|name|kernel)$")

_ANSWER = re.compile(
    rf"(?:Out ?\[\d+\]: *|\"?[Vv]ersion\"? *[:=] |# ?)?['\"]?{VERSION}\S*(?:$| \(| \|)"
)
_QUESTION = re.compile(
    r"""^"?[Nn]ame"?\ *[:=]\ "?([\w.-]+)      # pip show, and lock files
    |^"([\w.-]+)":\ \{
    |\b(\w+)(?:\.version)?\.(?:__version__|VERSION|version\)?$)
    |\bversion\(['"]([\w.-]+)
    |\b([\w-]+)\ (?:--version|-V)$""",
    re.X,
)
_IMPORTED_AS = re.compile(r"\bimport (\w+) as (\w+)")

_PYTHON_PATH = re.compile(
    r"[/\\](?:[Pp]ython[/@.]?|cpython-|\.pyenv/versions/|Python\.framework/Versions/)"
    r"([23])\.?(\d{1,2})(?:\.\d{1,2})?(?=[-/\\_])"
)
_PACKAGE_PATH = re.compile(rf"[/\\ ](?P<name>[A-Za-z]\w{{1,40}})-{VERSION}(?:-cp|-py|\.dist-info)")


def listing_row(line: str) -> Mention | None:
    """A row of `pip freeze`, `pip list`, `conda list`, a `show_versions()` or a table."""
    found = _ROW.match(line) if len(line) < _MAX_ROW else None
    if found is None:
        return None
    name = distribution_called(found["name"])
    if _NOT_A_PACKAGE.search(name) or OTHER_SOFTWARE.match(name):
        return None
    return Mention(name, found["version"], Source.STATED)


def printed_answer(lines: Sequence[str], index: int) -> Mention | None:
    """A bare number under `print(x.__version__)` or the like."""
    if not (found := _ANSWER.match(lines[index][:_MAX_ROW])):
        return None
    above = next((line for line in reversed(lines[max(index - 3, 0) : index]) if line), "")
    if not (question := _QUESTION.search(above[:_MAX_ROW])):
        return None
    word: str = question[question.lastindex or 0]
    imported = {
        alias: name for name, alias in _IMPORTED_AS.findall("\n".join(lines[:index][-500:]))
    }
    name = {**ALIASES, "sys": "python", **imported}.get(word, word)
    return Mention(distribution_called(name), found["version"], Source.STATED)


def in_paths(post: str, known: frozenset[str]) -> Iterator[Mention]:
    # The last is nearest to the error; earlier ones may be a launcher's or a debugger's.
    if pythons := _PYTHON_PATH.findall(post):
        yield Mention("python", ".".join(pythons[-1]), Source.PATH)
    if "-cp" in post or "-py" in post or ".dist-info" in post:
        for found in _PACKAGE_PATH.finditer(post):
            if (name := distribution_called(found["name"])) in known:
                yield Mention(name, found["version"], Source.PATH)
