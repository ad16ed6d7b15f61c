"""Each issue's wanted reproduction and its result: how the fast and the slow queue talk."""

import time
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata

reproductions = sa.Table(
    "reproductions",
    metadata,
    *issue_key(),
    sa.Column("ticket", SafeText, nullable=False),
    sa.Column("digest", SafeText, nullable=False),
    sa.Column("request", JsonText, nullable=False),
    sa.Column("requested_at", sa.Double, nullable=False),
    sa.Column("author", SafeText),
    sa.Column("evidence", JsonText),
    sa.Column("overdue", sa.Boolean, nullable=False),
    sa.Column("commit", SafeText),
    sa.Column("earlier", JsonText),
    sa.Index(None, "ticket"),
)


@dataclass(frozen=True)
class Reproduction:
    repo: str
    number: int
    ticket: str  # changes with the request, so that a run of the old one has nowhere to report
    digest: str  # of the request; empty where a migration left it to be worked out
    request: dict[str, Any]
    requested_at: float
    author: str | None  # whose budget pays; None when a maintainer asked
    evidence: dict[str, Any] | None = None
    overdue: bool = False  # the comment no longer waits for it
    commit: str | None = None  # of the checkout that the run had
    earlier: dict[str, Any] | None = None  # the evidence of this same request, if it is a repeat


def save_reproduction(db: Database, reproduction: Reproduction) -> None:
    db.upsert(reproductions, [asdict(reproduction)])


def get_reproduction(db: Database, repo: str, number: int) -> Reproduction | None:
    return _first(db, reproductions.c.repo == repo, reproductions.c.number == number)


def reproduction_with(db: Database, ticket: str) -> Reproduction | None:
    return _first(db, reproductions.c.ticket == ticket)


def save_evidence(db: Database, ticket: str, evidence: dict[str, Any], commit: str | None) -> None:
    wanted = reproductions.update().where(reproductions.c.ticket == ticket)
    db.execute(wanted.values(evidence=evidence, commit=commit, earlier=None))


def cancel_reproduction(db: Database, repo: str, number: int) -> None:
    db.execute(reproductions.delete().filter_by(repo=repo, number=number))


def mark_overdue(db: Database, seconds: float) -> list[Reproduction]:
    """Those that have now gone this long without a result. Each is returned once."""
    late = reproductions.update().where(
        reproductions.c.evidence.is_(None),
        ~reproductions.c.overdue,
        sa.func.abs(reproductions.c.requested_at - time.time()) >= seconds,  # or the clock moved
    )
    with db.begin() as connection:
        rows = connection.execute(late.values(overdue=True).returning(reproductions))
        return [Reproduction(**row) for row in rows.mappings()]


def _first(db: Database, *conditions: sa.ColumnElement[bool]) -> Reproduction | None:
    row = db.first(reproductions.select().where(*conditions))
    return Reproduction(*row) if row else None
