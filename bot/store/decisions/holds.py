"""Holds. While an issue has one, the bot makes nothing about it public."""

import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Literal

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata, upsert
from bot.store.tracker.listings import lock_issue, update_listing

Cause = Literal[
    "report",
    "warning",
    "findings",
    "person",
    "erased",  # an earlier text is gone from GitHub's history
    "unread",  # GitHub did not give that history whole
]

RETRACTABLE: tuple[Cause, ...] = ("person", "erased")
# A hold takes the firmest of its causes, so that it can't end by a way that suits a lesser one.
FIRMNESS: dict[Cause | None, int] = {
    None: 0,
    "unread": 1,
    "erased": 2,
    "person": 3,
    "findings": 4,
    "warning": 4,
    "report": 4,
}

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
    sa.Column("signs", JsonText),
)
_HELD = sa.select(holds.c.number).where(holds.c.repo == sa.bindparam("repo"), holds.c.held)


@dataclass(frozen=True)
class Hold:
    held: bool = False
    cause: Cause | None = None
    actor: str = ""  # who last placed or released it
    at: float = 0
    version: int = 0  # rises with each placing, so that an earlier release can't lift it
    cleared: list[str] | None = None  # digests of what releases covered; None if there was none
    # By digest, each cause that the thread's past has given; None once a person has dealt with it.
    signs: Mapping[str, Cause | None] | None = None


def get_hold(db: Database, repo: str, number: int) -> Hold:
    with db.begin() as connection:
        return _read(connection, repo, number)


def held_numbers(db: Database, repo: str) -> set[int]:
    return {number for (number,) in db.rows(_HELD, {"repo": repo})}


def note_signs(db: Database, repo: str, number: int, signs: Mapping[str, Cause]) -> None:
    """Remembers causes for a hold, by digest, without placing it. Known ones stay as they are."""
    if not signs:
        return
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        before = _read(connection, repo, number)
        new = {sign: cause for sign, cause in signs.items() if sign not in (before.cleared or ())}
        _write(connection, repo, number, replace(before, signs={**new, **(before.signs or {})}))


def place_hold(db: Database, repo: str, number: int, cause: Cause, actor: str) -> bool:
    """Holds the issue. False if it was held already.

    A person's hold, or a firmer cause than before, still stops a release that is under way.
    """
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        hold = before = _read(connection, repo, number)
        version = before.version + 1
        if not before.held or FIRMNESS[cause] > FIRMNESS[before.cause]:
            hold = replace(hold, held=True, cause=cause, actor=actor, at=time.time())
        if hold != before or cause == "person":
            _write(connection, repo, number, replace(hold, version=version))
        if not before.held:
            update_listing(connection, repo, number, dismissed=False)
    return not before.held


def release_hold(
    db: Database, repo: str, number: int, version: int, actor: str, covered: Collection[str]
) -> bool:
    """Releases the hold, for all its past causes. False if it was placed anew since `version`."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        before = _read(connection, repo, number)
        if before.held and before.version == version:
            cleared = sorted({*(before.cleared or ()), *covered})
            hold = replace(before, cleared=cleared, signs=dict.fromkeys(before.signs or ()))
            _write(connection, repo, number, replace(hold, held=False, actor=actor, at=time.time()))
    return before.version == version


def retract_hold(db: Database, repo: str, number: int, actor: str) -> bool:
    """Undoes a hold whose causes are all RETRACTABLE. False if it has another."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        before = _read(connection, repo, number)
        causes = {before.cause, *(before.signs or {}).values()}
        allowed = causes <= {None, *RETRACTABLE}
        if before.held and allowed:
            hold = replace(before, cause=None, signs=dict.fromkeys(before.signs or ()))
            _write(connection, repo, number, replace(hold, held=False, actor=actor, at=time.time()))
    return not before.held or allowed


def forget_unread(db: Database, repo: str, number: int, actor: str) -> bool:
    """Drops the cause "unread". True if that ends the hold, as it had no other."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        before = _read(connection, repo, number)
        signs = {sign: cause for sign, cause in (before.signs or {}).items() if cause != "unread"}
        hold = replace(before, signs=signs)
        if ends := before.held and before.cause == "unread" and not any(signs.values()):
            hold = replace(hold, held=False, cause=None, actor=actor, at=time.time())
        _write(connection, repo, number, hold)
    return ends


def _read(connection: sa.Connection, repo: str, number: int) -> Hold:
    query = sa.select(*(holds.c[field.name] for field in fields(Hold)))
    row = connection.execute(query.where(holds.c.repo == repo, holds.c.number == number)).first()
    return Hold(*row) if row else Hold()


def _write(connection: sa.Connection, repo: str, number: int, hold: Hold) -> None:
    upsert(connection, holds, [{"repo": repo, "number": number, **asdict(hold)}])
    update_listing(connection, repo, number, held=hold.held)
