"""What a repository's label names mean: families, kinds, versions and workflow."""

import re
from collections.abc import Iterable
from functools import lru_cache

from classifiers.reading.findings import Kind

# Within a kind, the earlier name is the better label to give.
_KIND_NAMES: dict[Kind, tuple[str, ...]] = {
    "bug": ("bug", "bugs", "bug report", "defect", "error"),
    "feature": (
        *("feature", "feature request", "new feature", "enhancement", "enhancements"),
        *("feat", "improvement", "function request", "proposal", "suggestion", "idea"),
    ),
    "question": ("question", "questions", "usage question", "support", "usage", "how to"),
    "docs": ("docs", "documentation", "doc", "docs bug", "docs feature"),
}
_KIND_FAMILIES = {"", "type", "kind", "t", "c", "category", "issue", "is", "issue type"}
_PREFIX = re.compile(r"([^\W_][\w ]{0,19}?) ?(?::{1,2}|/(?! )| - ) ?(?=\S)|([A-Z])-(?=\w)")
_EMOJI_CODE = re.compile(r"(?<!\w):[a-z_+-]+:")
_VERSION = re.compile(
    r"(?P<stem>[^\d]{0,30}?)v?(?P<number>\d+(?:\.(?:\d+|x))+)(?P<rest>\W?\w{0,6})"
)
_WORKFLOW_FAMILIES = {
    *("stat", "status", "state", "s", "needs", "need", "has", "closed", "close", "resolution"),
    *("priority", "prio", "p", "severity", "complexity", "difficulty", "effort", "size", "e"),
    *("blocked", "triage", "stage", "lifecycle", "review", "milestone", "backport", "release"),
}
_WORKFLOW = re.compile(
    r"\b(stale|stalled|awaiting|waiting|pending|needs?|needed|triaged?|untriaged|priority|p[0-5]"
    r"|severity|good first|first timers?|good for|help wanted|contributions? welcome|prs? welcome"
    r"|up for grabs|duplicate|invalid|wontfix|won ?t fix|spam|blocker|blocked|on hold|wip"
    r"|in progress|confirmed|accepted|approved|actionable|fixed|fix implemented|resolved|answered"
    r"|hacktoberfest|gsoc|sprint|backlog|pinned|locked|inactive|no response|more info|feedback"
    r"|reproduced|(cannot|can t|not) reproduc\w+|works for me|urgent)\b"
    r"|^(easy|moderate|medium|hard|beginner|critical|ready|done)$"
)
_WAITING = re.compile(
    r"(\w+ )?(needs? ?(more )?(info|information|details|response|feedback)"
    r"|(more )?(info|information) (needed|required)"
    r"|(awaiting|waiting (for|on)) (user |author |reporter )?"
    r"(response|reply|feedback|info|information|author|reporter|user|op)"
    r"( from (contributor|author|reporter|user))?)"
)


def name_words(label: str) -> str:
    """A name in lower case, without emoji or punctuation."""
    return " ".join(re.findall(r"[^\W_]+", _EMOJI_CODE.sub(" ", label).lower()))


@lru_cache(maxsize=4096)
def split_label(label: str) -> tuple[str, str]:
    """The family and the words of the rest: `comp:gpu` is ("comp", "gpu"), `lsp` is ("", "lsp")."""
    bare = re.sub(r"^[\W_]+", "", _EMOJI_CODE.sub(" ", label))
    if prefix := _PREFIX.match(bare):
        return name_words(prefix[1] or prefix[2]), name_words(bare[prefix.end() :])
    return "", name_words(bare)


def family_of(label: str) -> str:
    return split_label(label)[0]


@lru_cache(maxsize=4096)
def kind_of(label: str) -> Kind | None:
    family, rest = split_label(label)
    if family not in _KIND_FAMILIES and not family.isdigit():
        return None
    rest = rest.removeprefix("type ").removeprefix("kind ")
    return next((kind for kind, names in _KIND_NAMES.items() if rest in names), None)


def label_for_kind(kind: Kind, labels: Iterable[str]) -> str | None:
    """The plainest of `labels` that means `kind`; of equals, the first."""

    def rank(label: str) -> int:
        rest = split_label(label)[1].removeprefix("type ").removeprefix("kind ")
        return _KIND_NAMES[kind].index(rest)

    return min((label for label in labels if kind_of(label) == kind), key=rank, default=None)


@lru_cache(maxsize=4096)
def version_of(label: str) -> tuple[str, str] | None:
    """What a version label is a version of, and its number: `TF 2.10` is ("tf", "2.10")."""
    found = _VERSION.fullmatch(label.strip())
    if not found:
        return None
    return name_words(found["stem"]), found["number"] + re.sub(r"\W", "", found["rest"])


@lru_cache(maxsize=4096)
def is_workflow(label: str) -> bool:
    """Whether a label says what people did or will do, which no text can tell."""
    return family_of(label) in _WORKFLOW_FAMILIES or bool(_WORKFLOW.search(name_words(label)))


def is_waiting(label: str) -> bool:
    """Whether a label says that the reporter's answer is awaited."""
    return bool(_WAITING.fullmatch(" ".join(re.findall(r"[a-z]+", label.lower()))))


def is_learnable(label: str) -> bool:
    return not is_workflow(label) and version_of(label) is None
