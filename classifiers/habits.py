"""How a repository's people work: on which kinds they ask, and which version they label."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from classifiers.labels.vocabulary import is_learnable, is_waiting, kind_of, name_words
from classifiers.reading.blocks import visible_text
from classifiers.thread import Comment, Thread

_LEAST_ISSUES = 15  # with a label, before anything is concluded about it
_LEAST_ASKED = 10  # in the whole history, before silence on a label means anything
_MOST_BUGS = 0.15  # of a label's issues, for it to be a kind of its own
_MOST_ERRORS = 0.25  # likewise
_CHANCE = 0.01  # below which "they never ask on these" is no accident
_LIKELY = 0.3

_ERROR = re.compile(r"Traceback|(?:rror|RROR|xception): ")
_WANTS_CODE = re.compile(r"\bneeds? (?:\w+ )?(?:repro\w*|mre|mwe|mcve|example)\b")
_REQUEST = re.compile(
    r"\b(?:please|(?:can|could|would) you|we(?:'d| would)? need)\b[^.?!\n]{0,40}"
    r"\b(?:provide|share|post|paste|include|add|give|attach|fill|run|tell|send)\b[^.?!\n]{0,80}"
    r"(?:version|repro|minimal|snippet|traceback|stack ?trace|\blogs?\b|template|details)"
    r"|\b(?:what|which)\b[^.?!\n]{0,30}\b(?:version|operating system|gpu)\b[^.?!\n]{0,60}\?",
    re.I,
)


def has_waiting_label(labels: Collection[str]) -> bool:
    return any(is_waiting(label) or _WANTS_CODE.search(name_words(label)) for label in labels)


def answers(thread: Thread) -> list[Comment]:
    """What people other than the reporter wrote."""
    return [c for c in thread.comments if not c.by_bot and c.author != thread.author]


def asks_for_details(comment: Comment) -> bool:
    return _REQUEST.search(visible_text(comment.body, quotes=False)[:2000]) is not None


@dataclass
class Counts:
    issues: int = 0
    bugs: int = 0  # that people labelled as bugs
    errors: int = 0  # that quote an error
    asked: int = 0  # on which people asked for details


@dataclass
class Habits:
    overall: Counts = field(default_factory=Counts)
    by_label: dict[str, Counts] = field(default_factory=dict)
    label_reported_version: list[bool] = field(default_factory=list)  # on each of the newest

    def add(self, thread: Thread, labels: Collection[str]) -> None:
        """`labels` are those that people gave."""
        is_bug = "bug" in map(kind_of, labels)
        asked = has_waiting_label(labels) or any(map(asks_for_details, answers(thread)[:5]))
        quotes_error = bool(_ERROR.search(thread.body))
        own = [self.by_label.setdefault(name, Counts()) for name in labels if is_learnable(name)]
        for counts in (self.overall, *own):
            counts.issues += 1
            counts.bugs += is_bug
            counts.errors += quotes_error
            counts.asked += asked

    def quiet_labels(self) -> list[str]:
        """Those of the kinds of issue on which this repository's people don't ask."""
        return sorted(label for label in self.by_label if self._is_quiet(label))

    def leaves_alone(self, chances: Mapping[str, float]) -> bool:
        """Whether an issue, by the chance of each label, is more of a quiet kind than a bug."""
        quiet = max((c for label, c in chances.items() if self._is_quiet(label)), default=0)
        bug = max((c for label, c in chances.items() if kind_of(label) == "bug"), default=0)
        return quiet >= _LIKELY and quiet > bug

    def _is_quiet(self, label: str) -> bool:
        counts, overall = self.by_label.get(label), self.overall
        if counts is None or counts.issues < _LEAST_ISSUES or kind_of(label) == "bug":
            return False
        if kind_of(label) in ("feature", "docs"):
            return True
        usual = overall.asked / overall.issues if overall.asked >= _LEAST_ASKED else None
        if usual and counts.asked > usual * counts.issues / 2:
            return False
        if usual and not counts.asked and (1 - usual) ** counts.issues < _CHANCE:
            return True
        labels_bugs = overall.bugs >= _MOST_BUGS * overall.issues
        few_bugs = labels_bugs and counts.bugs < _MOST_BUGS * counts.issues
        return bool(kind_of(label) or few_bugs) and counts.errors < _MOST_ERRORS * counts.issues
