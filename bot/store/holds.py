"""Holds. While an issue has one, the bot makes nothing about it public."""

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields, replace
from typing import Literal

import sqlalchemy as sa

from bot.store.database import Database, JsonText, SafeText, issue_key, metadata, upsert
from bot.store.listings import lock_issue, update_listing

Cause = Literal["report", "warning", "findings", "person"]

holds = sa.Table(
    "holds",
    metadata,
    *issue_key(),
    sa.Column("held", sa.Boolean, nullable=False),
    sa.Column("cause", SafeText),
    sa.Column("actor", SafeText, nullable=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("cleared", JsonText),
)


@dataclass(frozen=True)
class Hold:
    held: bool = False
    cause: Cause | None = None
    actor: str = ""  # who last placed or released it
    at: float = 0
    version: int = 0  # rises with each placing, so that an earlier release can't lift it
    cleared: list[str] | None = None  # digests of what releases covered; None if there was none


def get_hold(db: Database, repo: str, number: int) -> Hold:
    with db.begin() as connection:
        return _read(connection, repo, number)


def held_numbers(db: Database, repo: str) -> set[int]:
    query = sa.select(holds.c.number).where(holds.c.repo == repo, holds.c.held)
    return set(db.scalars(query))


def place_hold(db: Database, repo: str, number: int, cause: Cause, actor: str) -> bool:
    """Holds the issue. False if it was held already; a person's hold still stops a release."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        before = _read(connection, repo, number)
        if not before.held:
            hold = Hold(True, cause, actor, time.time(), before.version + 1, before.cleared)
            update_listing(connection, repo, number, dismissed=False)
        elif cause == "person":
            hold = replace(before, version=before.version + 1)
        else:  # with a cause in the thread, it is no longer a person's to simply undo
            hold = replace(before, cause=cause if before.cause == "person" else before.cause)
        _write(connection, repo, number, hold)
    return not before.held


def release_hold(
    db: Database, repo: str, number: int, version: int, actor: str, covered: Collection[str]
) -> bool:
    """Releases the hold. False if the issue has been held anew since `version`."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        before = _read(connection, repo, number)
        if before.held and before.version == version:
            cleared = sorted({*(before.cleared or ()), *covered})
            hold = replace(before, held=False, actor=actor, at=time.time(), cleared=cleared)
            _write(connection, repo, number, hold)
    return before.version == version


def retract_hold(db: Database, repo: str, number: int, actor: str) -> bool:
    """Undoes a hold that has no cause but a person's word. False if it has another."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        before = _read(connection, repo, number)
        if before.held and before.cause == "person":
            hold = replace(before, held=False, cause=None, actor=actor, at=time.time())
            _write(connection, repo, number, hold)
    return not before.held or before.cause == "person"


def _read(connection: sa.Connection, repo: str, number: int) -> Hold:
    query = sa.select(*(holds.c[field.name] for field in fields(Hold)))
    row = connection.execute(query.where(holds.c.repo == repo, holds.c.number == number)).first()
    return Hold(*row) if row else Hold()


def _write(connection: sa.Connection, repo: str, number: int, hold: Hold) -> None:
    upsert(connection, holds, [{"repo": repo, "number": number, **asdict(hold)}])
    update_listing(connection, repo, number, held=hold.held)
