"""An issue and its comments, as every stage sees them."""

import hashlib
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Comment:
    body: str
    author: str = ""
    id: int | None = None
    created_at: str | None = None  # ISO 8601 in UTC, as GitHub writes it
    author_association: str | None = None
    thumbs_up: int = 0
    url: str | None = None

    @property
    def by_bot(self) -> bool:
        return self.author.endswith("[bot]")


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

    @property
    def reporter_posts(self) -> tuple[str, ...]:
        """The body, then the reporter's own comments."""
        own = (c.body for c in self.comments if self.author and c.author == self.author)
        return (self.body, *own)

    @property
    def digest(self) -> str:
        """Changes when what people wrote changes; labels, state and bots' comments don't count."""
        said = [(c.author, c.body) for c in self.comments if not c.by_bot]
        return hashlib.sha256(json.dumps([self.title, self.body, said]).encode()).hexdigest()
