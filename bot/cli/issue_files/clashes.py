"""Notices when two different issues would be stored under one repository and number."""

from typing import NamedTuple

from bot.store.core import Database
from bot.store.tracker.issues import get_thread
from classifiers.thread import Thread


class _Identity(NamedTuple):
    origin: str  # the repository that the file names, before --repo
    created_at: str | None
    title: str

    def differs(self, other: "_Identity") -> bool:
        """Whether the two are different issues. Titles count last, as they get edited."""
        return next((a != b for a, b in zip(self, other, strict=True) if a and b), False)


class Clashes:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._seen: dict[tuple[str, int], _Identity] = {}

    def find(self, thread: Thread, origin: str) -> str | None:
        """Why the issue can't be stored, if another has its place."""
        if thread.number is None:
            return None
        key = thread.repo, thread.number
        new = _Identity(origin.lower(), thread.created_at, thread.title)
        moved = new.origin not in ("", thread.repo.lower())
        if moved and key not in self._seen and (stored := get_thread(self._db, *key)):
            old = _Identity("", stored.created_at, stored.title)
        else:
            old = self._seen.setdefault(key, new)
        if not new.differs(old):
            self._seen.setdefault(key, new)
            return None
        return (
            f"{origin or 'issue '}#{thread.number} would overwrite another issue, "
            f"{old.title[:60]!r}, in {thread.repo}; give each repository its own --repo, "
            "or none if the issues have a `url`"
        )
