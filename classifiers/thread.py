"""An issue and its comments, as every stage sees them."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

UNNAMED_REPO = "local"  # of a pasted issue, or a file that names no repository


@dataclass(frozen=True)
class Comment:
    body: str
    author: str = ""
    id: int | None = None
    created_at: str | None = None  # ISO 8601 in UTC, as GitHub writes it
    author_association: str | None = None
    thumbs_up: int = 0
    url: str | None = None
    reactions_stated: bool = field(default=False, compare=False, repr=False)  # else 0 is a guess
    bot_account: bool = False  # GitHub says so, though the login has no [bot], as with Copilot
    hidden: str | None = None  # why a maintainer hid it

    @property
    def by_bot(self) -> bool:
        return self.bot_account or self.author.endswith("[bot]")


@dataclass(frozen=True)
class Thread:
    repo: str
    number: int | None
    title: str
    body: str = ""
    author: str = ""
    comments: tuple[Comment, ...] = ()
    labels: tuple[str, ...] = ()
    issue_type: str | None = None
    state: str = "open"
    state_reason: str | None = None
    author_association: str | None = None
    created_at: str | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    duplicate_of: int | None = None
    locked: bool = False
    labels_as_of: str | None = None  # the month in which an archive read the labels
    fix: dict[str, Any] | None = field(default=None, hash=False)  # as an archive describes it
    # Fields that the source left out. They hold their defaults, which say nothing of the issue.
    unstated: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    bot_account: bool = False  # as on Comment

    @property
    def by_bot(self) -> bool:
        return self.bot_account or self.author.endswith("[bot]")

    @property
    def reporter_posts(self) -> tuple[str, ...]:
        """The body, then the reporter's own comments."""
        own = (c.body for c in self.comments if self.author and c.author == self.author)
        return (self.body, *own)

    def as_on(self, day: date) -> "Thread":
        """Without the comments and the closing that are dated after that day."""
        comments = tuple(c for c in self.comments if (c.created_at or "")[:10] <= str(day))
        if (self.closed_at or "")[:10] <= str(day):
            return replace(self, comments=comments)
        reopened = replace(self, state="open", state_reason=None, closed_at=None, duplicate_of=None)
        return replace(reopened, comments=comments)

    @property
    def digest(self) -> str:
        """Changes when what people wrote changes; labels, state and bots' comments don't count."""
        said = [(c.author, c.body) for c in self.comments if not c.by_bot]
        return hashlib.sha256(json.dumps([self.title, self.body, said]).encode()).hexdigest()
