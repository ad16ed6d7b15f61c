"""Decides an issue's kind, and so whether its code is run.

The starter model follows people's labels, and they file many a traceback as "support". Here a
report that shows a failure is a bug however it is phrased, unless it asks for something new.
"""

import math
import re
from collections import Counter

from classifiers.labels.cues import count_cues, opening_cue
from classifiers.labels.vocabulary import kind_of
from classifiers.reading.findings import Kind
from classifiers.reading.forms import form_fields
from classifiers.reading.prose import own_prose
from classifiers.reading.report import Report
from classifiers.terms import words_of
from classifiers.thread import Thread

_TAG = re.compile(r"\W{0,4}(?:\[([\w /-]{2,20})\]|([\w ]{2,16}) ?[:\]]|([A-Z]{2,5}) )")
_TAGS: dict[str, Kind] = {"enh": "feature", "fr": "feature", "rfc": "feature", "qst": "question"}
_DENIAL = re.compile(
    r"\b(?:no|not (?:really |exactly )?an?|without(?: an?y?)?|nothing(?: is)?"
    r"|isn't an?|not (?:getting|seeing) any) "
    r"(?:errors?|bugs?|crash\w*|fail\w*|wrong|broken)\b",
    re.I,
)
# A title that says what the library does amiss, though with no word for failure.
_COMPLAINT = re.compile(
    r"\b(?:(?:does|do|is|are)(?: not|n['’]?t)(?! support| have)|not \w+ed\b(?<!supported)|no longer"
    r"|instead of|even (?:if|when|though)|wrong\w*|incorrect\w*|inconsisten\w+|unexpected\w*)",
    re.I,
)
# The headings of a template, which the reporter chose by the kind of their issue.
_TEMPLATES: dict[Kind, re.Pattern[str]] = {
    "bug": re.compile(
        r"describe the bug|bug (?:report|summary|description)|(?:steps|code)\S* .{0,20}reproduc"
        r"|actual (?:results?|behaviou?r|outcome)|what happened"
    ),
    "feature": re.compile(
        r"is your feature request|feature (?:request|description)|(?:describe your )?proposed sol"
        r"|describe the (?:solution|feature|workflow)"
    ),
    "docs": re.compile(
        r"(?:describe the )?issue (?:linked to|with) .{0,12}doc|documentation (?:pro|li)"
    ),
}
_CUE_KINDS: dict[str, Kind] = {
    "fails": "bug",
    "wrong": "bug",
    "wishes": "feature",
    "asks": "question",
    "docs": "docs",
}
# In log odds, on top of the starter model's.
_DECLARED = 2.5
_CUE = 0.8
_SHOWN = 1.5


def decide_kind(thread: Thread, report: Report, chances: dict[Kind, float]) -> Kind:
    said = own_prose(thread.body)[:6000]
    title, prose = words_of(thread.title[:300]), words_of(_DENIAL.sub("", said))
    cues = Counter(_CUE_KINDS[cue] for cue in (count_cues(title) + count_cues(prose)).elements())
    questions = ("?" in said or "？" in said) + thread.title.rstrip().endswith(("?", "？"))
    opening = opening_cue(title)
    asks_in_title = opening == "asks" and title[0] not in (b"help", b"usage", b"why", b"when")
    only_tells = not questions and not asks_in_title and cues.total() == cues["bug"]
    if opening:
        cues[_CUE_KINDS[opening]] += 1
    declared = _declared(thread, report)
    if report.error or report.error_output:
        return "feature" if _asks_for_more(declared, cues, chances) else "bug"
    if not declared and not cues and not report.snippet and len(title) + len(prose) < 3:
        return "other"

    odds = {kind: math.log(chance + 0.01) for kind, chance in chances.items()}
    for kind in odds:
        odds[kind] += _DECLARED * (kind in declared) + _CUE * min(cues[kind], 3)
    odds["question"] += _CUE * questions
    if template := template_kind(thread):
        odds[template] += _SHOWN
    if _COMPLAINT.search(thread.title[:300]) and opening in (None, "fails"):
        odds["bug"] += _SHOWN
    if _DENIAL.search(said) and not cues["bug"]:
        odds["bug"] -= _SHOWN
    if "bug" in declared and not cues["bug"]:  # it may merely have been the only form
        odds["bug"] -= _DECLARED * min((cues["feature"] + cues["question"]) / 2, 1)
    if count_cues(title)["fails"] and not asks_in_title:
        odds["question"] = -math.inf
    if report.snippet:
        wrong = report.snippet.states_expected or report.named_error
        odds["bug"] += _SHOWN * (bool(wrong or cues["bug"]) + only_tells)
        if wrong or cues["bug"] > (title[:1] == [b"how"]):
            odds["question"] = -math.inf
    return max(odds, key=odds.__getitem__)


def template_kind(thread: Thread) -> Kind | None:
    """None where the headings are of several kinds, or of none."""
    headings = form_fields(thread.body)
    kinds = [kind for kind, words in _TEMPLATES.items() if any(map(words.match, headings))]
    return kinds[0] if len(kinds) == 1 else None


def claims_failure(thread: Thread, report: Report) -> bool:
    """Whether the reporter says, in so many words, that something goes wrong."""
    if report.mentions_error or report.topics or _COMPLAINT.search(thread.title[:300]):
        return True
    if "bug" in (*_declared(thread, report), template_kind(thread)):
        return True
    cues = count_cues(words_of(f"{thread.title[:300]} {own_prose(thread.body)[:6000]}"))
    return bool(cues["fails"] or cues["wrong"])


def _declared(thread: Thread, report: Report) -> set[Kind]:
    """By the form's answer, the issue's type and labels, and a tag such as "BUG:" in its title."""
    tag = _TAG.match(thread.title)
    word = next(filter(None, tag.groups()), "").strip().lower() if tag else ""
    tagged = None if word in ("error", "support", "usage") else _TAGS.get(word) or kind_of(word)
    labelled = map(kind_of, [*thread.labels, thread.issue_type or ""])
    return {kind for kind in (report.stated_kind, tagged, *labelled) if kind}


def _asks_for_more(declared: set[Kind], cues: Counter[Kind], chances: dict[Kind, float]) -> bool:
    """Whether an error is quoted only to show what is not supported yet."""
    if "bug" in declared:
        return cues["feature"] > cues["bug"] + 1
    if "feature" in declared or cues["feature"] > cues["bug"] + 1:
        return True
    return cues["feature"] > 0 and chances["feature"] > chances["bug"]
