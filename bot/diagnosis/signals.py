"""Measures each function against the signs that a maintainer would go by."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.diagnosis.coverage import Activity, Coverage
from bot.diagnosis.functions import Function

Signals = dict[str, float]

_IDENTIFIER = re.compile(r"[A-Za-z_]\w+")
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SHARED = re.compile(r"(?:^|/)_?(?:utils?|compat\w*|common|decorators?|externals?|cache|api)\b")


@dataclass(frozen=True)
class Case:
    """All that is known of one failure."""

    title: str
    text: str
    script: str
    message: str  # of the error, or the wrong result
    traceback: Sequence[Function]  # outermost first
    failing: Coverage
    passing: Sequence[Coverage]  # of variants without the failure


def signals(case: Case, candidates: Sequence[Function]) -> list[Signals]:
    """For each candidate, signals between 0 and 1."""
    likeness = _likeness(case, candidates)
    words = {
        "title": _names_in(case.title),
        "text": _names_in(case.text),
        "script": _names_in(case.script),
    }
    ticks = sorted({each.last for each in case.failing.values()}, reverse=True)
    recency = {tick: place for place, tick in enumerate(ticks)}
    found = [
        {
            **{name: values[place] for name, values in likeness.items()},
            **_of_names(function, words, case),
            **_of_traceback(function, case),
            **_of_running(function, case.failing.get(function, Activity()), case, recency),
        }
        for place, function in enumerate(candidates)
    ]
    _add_neighbours(candidates, found)
    return found


def _terms(text: str) -> list[str]:
    """Each identifier whole, and its parts by their stems."""
    names = _IDENTIFIER.findall(text)
    parts = [part.lower()[:6] for name in names for part in _PART.findall(name) if len(part) > 1]
    return [*(name.strip("_").lower() for name in names), *parts]


def _names_in(text: str) -> set[str]:
    return {name.strip("_").lower() for name in _IDENTIFIER.findall(text)}


def _likeness(case: Case, candidates: Sequence[Function]) -> dict[str, list[float]]:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    def scaled(documents: list[str], *queries: str) -> list[list[float]]:
        model = TfidfVectorizer(analyzer=_terms, sublinear_tf=True)
        matrix: Any = model.fit_transform([*documents, "none"])[:-1]
        scores = (matrix @ model.transform(queries).T).toarray().T
        return [list(row / (row.max() or 1)) for row in scores]

    prose = re.sub(r"(?s)<details>.*?</details>", "", case.text)
    sources = [f"{each.name} {each.source[:20_000]}" for each in candidates]
    names = [f"{each.name} {each.file.partition('/')[2]}" for each in candidates]
    by_source = scaled(sources, prose, case.title, case.message)
    by_name = scaled(names, prose, case.title)
    keys = ("like_text", "like_title", "like_message", "name_like_text", "name_like_title")
    return dict(zip(keys, (*by_source, *by_name), strict=True))


def _of_names(function: Function, words: dict[str, set[str]], case: Case) -> Signals:
    *owners, own = (part.strip("_").lower() for part in function.name.split("."))
    is_special = function.name.endswith("__")
    module = function.file.removesuffix(".py").removesuffix("/__init__").partition("/")[2]
    return {
        **{f"named_in_{where}": own in said and not is_special for where, said in words.items()},
        **{f"class_in_{where}": not said.isdisjoint(owners) for where, said in words.items()},
        "module_in_title": module.rpartition("/")[2].strip("_") in words["title"],
        "file_in_text": bool(module)
        and (f"{module}.py" in case.text or module.replace("/", ".") in case.text),
        "special": is_special,
        "shared": bool(_SHARED.search(module)),
        "long": min(math.log(function.last_line - function.line + 1) / 5, 1),
    }


def _of_traceback(function: Function, case: Case) -> Signals:
    inward = [*dict.fromkeys(case.traceback[::-1])]
    place = inward.index(function) if function in inward else None
    return {
        "in_traceback": place is not None,
        "raised": place == 0,
        "near_raise": 0 if place is None else 1 / (1 + place / 2),
        "entered": place is not None and place == len(inward) - 1,
    }


def _of_running(
    function: Function, activity: Activity, case: Case, recency: dict[int, int]
) -> Signals:
    others = [each.get(function, Activity()) for each in case.passing]
    nones = [each.gave_none for f, each in case.failing.items() if "return " in f.source]
    gave_none = activity.gave_none and activity.gave_none in sorted(nones)[-3:]
    ran = bool(activity.calls)
    return {
        "in_symptom": activity.in_symptom,
        "at_import": activity.at_import,
        "often": min(math.log1p(activity.calls) / 7, 1),
        "shallow": ran / (1 + activity.depth / 3),
        "lines_run": min(math.log1p(len(activity.lines)) / 4, 1),
        "late": ran / (1 + recency.get(activity.last, 999) / 10),
        "made_result": activity.gave_result == 1,
        "passed_result": activity.gave_result > 1,
        "gave_none": bool(gave_none) and "None" in case.message and function not in case.traceback,
        "only_when_failing": ran and _share([not each.calls for each in others]),
        "other_branch": _share([bool(o.calls and activity.lines - o.lines) for o in others]),
    }


def _share(answers: list[bool]) -> float:
    return sum(answers) / (len(answers) or 1)


def _add_neighbours(candidates: Sequence[Function], found: list[Signals]) -> None:
    """A fault is seldom far from the other functions that look like the report."""
    best: dict[str, list[float]] = defaultdict(list)
    for function, each in zip(candidates, found, strict=True):
        best[function.file].append(each["like_text"] + each["like_title"])
    top = {file: sum(sorted(scores)[-3:]) for file, scores in best.items()}
    traced = Counter(
        f.file for f, each in zip(candidates, found, strict=True) if each["in_traceback"]
    )
    for function, each in zip(candidates, found, strict=True):
        each["file_like_text"] = top[function.file] / (max(top.values()) or 1)
        each["file_in_traceback"] = function.file in traced
