"""How far each repository's stored issues have been checked against GitHub's list of them."""

from dataclasses import asdict, dataclass, field
from typing import Any

from bot.store.core import Database
from bot.store.tracker.bookmarks import get_bookmark, save_bookmark

_BOOKMARK = "roll call"


@dataclass(frozen=True)
class RollCall:
    finished_at: float = 0  # the last whole one
    in_doubt: bool = False  # deletions may have been missed wholesale, as by a restore
    # Of the one under way:
    cursor: dict[str, Any] = field(default_factory=dict)
    present: str = ""  # in hexadecimal; bit N is set once GitHub has shown #N
    listed: bool = False  # the listing has ended
    asked: int = 0  # the absent issues up to this number have been asked for


def get_roll_call(db: Database, repo: str) -> RollCall:
    return RollCall(**get_bookmark(db, repo, _BOOKMARK) or {})


def save_roll_call(db: Database, repo: str, roll_call: RollCall) -> None:
    save_bookmark(db, repo, _BOOKMARK, asdict(roll_call))


def doubt_issues(db: Database, repo: str) -> None:
    """Has the next sync check them all. Until it has, none is linked without asking GitHub."""
    save_roll_call(db, repo, RollCall(in_doubt=True))
