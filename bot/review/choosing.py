"""Chooses the tests that reach a patch's code, the nearest first. It only reads their text."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import PurePosixPath

from bot.review.patch import Patch, texts_in

Group = tuple[str, list[str]]  # a file, and the names of tests in it

_WORD = re.compile(r"[A-Za-z_]\w*")
_TOP_LEVEL = re.compile(r"(?m)^(?:async )?(def|class) (\w+)")
_ANY_LEVEL = re.compile(r"(?m)^([ \t]*)(?:async )?(?:def|class) (\w+)")
_IMPORTS = re.compile(r"(?m)^[ \t]*(?:from \S+ )?import (?:\([^)]*|.*)")
_CALLERS = (0.5, 0.2)  # what a caller's name weighs, and its caller's, beside the changed one's
_MOST_CALLERS = 60  # a name with more is many functions' name


def choose_tests(patch: Patch, script: str) -> list[Group]:
    """From the base's tests. `script` is the report's, whose calls are known to get there."""
    texts = texts_in(patch.base, [path for path in patch.base.files if path.endswith(".py")])
    code = {path: text for path, text in texts.items() if patch.is_code(path)}
    tests = {
        path: dict(_tests_in(text)) for path, text in texts.items() if path in patch.test_files
    }
    weights = _weights(patch.changed_names(), code)
    defined = {name for text in code.values() for _, name in _ANY_LEVEL.findall(text)}
    called = defined.intersection(re.findall(r"(\w+)\(", script))
    weights = dict.fromkeys(called, _CALLERS[1]) | weights
    uses = Counter(
        w for own in tests.values() for words in own.values() for w in words & {*weights}
    )
    total, reaching = sum(map(len, tests.values())), _importing(patch.code, code)
    worth = {word: weights[word] * math.log(1 + total / count) for word, count in uses.items()}
    groups: list[tuple[float, Group]] = []
    for path, own in tests.items():
        shared = (texts.get(str(f / "conftest.py"), "") for f in PurePosixPath(path).parents)
        packages = PurePosixPath(path).parts[:-1]  # which a relative import does not name
        if reaching.isdisjoint({*_imported("\n".join([texts[path], *shared])), *packages}):
            continue
        scores = {n: sum(worth[w] for w in words & worth.keys()) for n, words in own.items()}
        nearness = max((_nearness(path, changed) for changed in patch.code), default=0)
        best = max(scores.values(), default=0)
        near = [name for name in own if scores[name] > best / 4]
        rest = [name for name in own if name not in near]
        groups += [(nearness + best, (path, near)), (nearness, (path, rest))]
    return [group for _, group in sorted(groups, key=lambda each: -each[0]) if group[1]]


def _tests_in(text: str) -> Iterator[tuple[str, set[str]]]:
    """Each test function or class, with its words."""
    starts = [*_TOP_LEVEL.finditer(text)]
    for start, end in zip(starts, [*(each.start() for each in starts[1:]), None], strict=False):
        body = text[start.start() : end]
        if start[2].startswith("test") or (start[1] == "class" and re.search("(?i)test", body)):
            yield start[2], set(_WORD.findall(body))


def _weights(changed: set[str], code: Mapping[str, str]) -> dict[str, float]:
    weights = dict.fromkeys((name for name in changed if not name.startswith("__")), 1.0)
    names = set(weights)
    for weight in _CALLERS:
        callers = (_callers_of(name, code) for name in sorted(names)[:_MOST_CALLERS])
        names = {name for some in callers if len(some) <= _MOST_CALLERS for name in some}
        weights = dict.fromkeys(names, weight) | weights
    return weights


def _callers_of(name: str, code: Mapping[str, str]) -> set[str]:
    """The functions that mention it. A special method goes by its class."""
    found, mention = set(), re.compile(rf"\b{re.escape(name)}\b")
    for text in (text for text in code.values() if name in text):
        parts, owner = _ANY_LEVEL.split(text), ""
        for indent, defined, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            owner = owner if indent else defined
            if name in body and mention.search(body):
                found.add(owner if defined.startswith("__") else defined)
    return found


def _importing(changed: Collection[str], code: Mapping[str, str]) -> set[str]:
    """The last names of the changed modules, and of all that import them however indirectly."""
    imports = {path: _imported(text) for path, text in code.items()}
    found, more = set[str](), {_module(path) for path in changed}
    while more - found:
        found |= more
        more = {_module(path) for path, words in imports.items() if not found.isdisjoint(words)}
    return found


def _imported(text: str) -> set[str]:
    return set(_WORD.findall(" ".join(_IMPORTS.findall(text))))


def _module(path: str) -> str:
    """A data file goes by its package."""
    file = PurePosixPath(path)
    return file.stem if file.suffix == ".py" and file.stem != "__init__" else file.parent.name


def _nearness(test: str, changed: str) -> float:
    """By their paths: most for the test file that is named after the module."""
    folders = set(PurePosixPath(test).parts[1:-1]) & set(PurePosixPath(changed).parts[1:-1])
    is_named = f"_{_module(changed).strip('_')}_" in f"_{PurePosixPath(test).stem}_"
    return 2 * len(folders) + 6 * is_named
