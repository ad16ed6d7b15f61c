"""Each repository's latest sweep, and what it found for each issue."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata, upsert
from bot.store.tracker.issues import issues
from bot.store.tracker.listings import listing_of, listings, update_listing, visible

Outcome = Literal["fixed", "still_fails", "unknown"]
State = Literal["running", "paused", "finished"]
OUTCOMES: tuple[Outcome, ...] = ("fixed", "still_fails", "unknown")

sweeps = sa.Table(
    "sweeps",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("state", SafeText, nullable=False),
    sa.Column("started_at", SafeText, nullable=False),
    sa.Column("seconds_left", sa.Double, nullable=False),
    sa.Column("package_override", SafeText),
    sa.Column("bisect", sa.Boolean, nullable=False),
    sa.Column("reached", sa.BigInteger),
    sa.Column("package", SafeText),
    sa.Column("release", SafeText),
    sa.Column("progress", SafeText),
    sa.Column("progress_at", sa.Double),
)
sweep_results = sa.Table(
    "sweep_results",
    metadata,
    *issue_key(),
    sa.Column("outcome", SafeText, nullable=False),
    sa.Column("cause", SafeText, nullable=False),
    sa.Column("reason", SafeText, nullable=False),
    sa.Column("package", SafeText),
    sa.Column("version", SafeText),
    sa.Column("release", SafeText),
    sa.Column("fixed_in", SafeText),
    sa.Column("inputs", SafeText, nullable=False),
    sa.Column("approved_by", SafeText),
    sa.Column("run_mark", SafeText),
    sqlite_with_rowid=False,
)
sweep_documents = sa.Table(
    "sweep_documents",
    metadata,
    *issue_key(),
    sa.Column("document", JsonText),
)


@dataclass(frozen=True)
class Sweep:
    repo: str
    state: State
    started_at: str
    seconds_left: float
    package_override: str | None = None
    bisect: bool = False
    reached: int | None = None  # the last issue looked at; a sweep goes from newest to oldest
    package: str | None = None  # the one that most of the issues are about
    release: str | None = None  # its newest, at the time
    progress: str | None = None  # what it is doing, while a process is at it
    progress_at: float | None = None


@dataclass(frozen=True)
class Result:
    number: int
    outcome: Outcome
    cause: str  # the verdict, or what kept the code from running
    reason: str
    package: str | None
    version: str | None  # the one run for the reporter's
    release: str | None  # the newest, at the time
    fixed_in: str | None
    inputs: str  # a digest of the thread and of the settings that bear on a run
    approved_by: str | None = None
    run_mark: str | None = None  # of the issue's own triage at the time


@dataclass(frozen=True)
class Listed:
    result: Result
    title: str
    held: bool


_RESULT = [sweep_results.c[field.name] for field in fields(Result)]


def save_sweep(db: Database, sweep: Sweep) -> None:
    db.upsert(sweeps, [asdict(sweep)])


def update_sweep(db: Database, repo: str, **changes: object) -> None:
    db.execute(sweeps.update().where(sweeps.c.repo == repo).values(changes))


def get_sweep(db: Database, repo: str) -> Sweep | None:
    row = db.first(sweeps.select().where(sweeps.c.repo == repo))
    return Sweep(**row._asdict()) if row else None


def save_result(db: Database, repo: str, result: Result, document: dict[str, Any] | None) -> None:
    with db.begin() as connection:
        found = {"sweep_outcome": result.outcome, "sweep_cause": result.cause}
        update_listing(connection, repo, result.number, **found)
        upsert(connection, sweep_results, [{"repo": repo, **asdict(result)}])
        row = {"repo": repo, "number": result.number, "document": document}
        upsert(connection, sweep_documents, [row])


def get_result(db: Database, repo: str, number: int) -> Result | None:
    query = sa.select(*_RESULT).filter_by(repo=repo, number=number)
    row = db.first(query)
    return Result(*row) if row else None


def get_document(db: Database, repo: str, number: int) -> dict[str, Any] | None:
    query = sa.select(sweep_documents.c.document).filter_by(repo=repo, number=number)
    return db.scalar(query)


def mark_approved(db: Database, repo: str, number: int, by: str | None) -> None:
    own = sweep_results.update().filter_by(repo=repo, number=number)
    db.execute(own.values(approved_by=by))


def open_results(
    db: Database,
    repo: str,
    outcome: Outcome | None = None,
    *,
    with_held: bool = True,
    offset: int = 0,
    limit: int | None = None,
) -> list[Listed]:
    """Newest first. An issue that has been closed drops out."""
    numbers = sa.select(listings.c.number).where(*_swept(repo, with_held))
    if outcome:
        numbers = numbers.where(listings.c.sweep_outcome == outcome)
    numbers = numbers.order_by(listings.c.number.desc()).offset(offset).limit(limit)
    query = sa.select(*_RESULT, issues.c.title, listings.c.held).select_from(listings)
    query = query.join(sweep_results, listing_of(sweep_results)).join(issues, listing_of(issues))
    query = query.where(listings.c.repo == repo, listings.c.number.in_(numbers.correlate(None)))
    rows = db.rows(query.order_by(listings.c.number.desc()))
    return [Listed(Result(*found), title, held) for *found, title, held in rows]


def count_results(db: Database, repo: str, with_held: bool = True) -> dict[tuple[str, str], int]:
    """Of open issues, by outcome and cause."""
    kind = (listings.c.sweep_outcome, listings.c.sweep_cause)
    query = sa.select(*kind, sa.func.count()).where(*_swept(repo, with_held)).group_by(*kind)
    return {(outcome, cause): count for outcome, cause, count in db.rows(query)}


def commonest_release(db: Database, repo: str) -> tuple[str, str] | None:
    """The package that most results are about, and the release that they were run against."""
    pair = (sweep_results.c.package, sweep_results.c.release)
    query = sa.select(*pair).where(sweep_results.c.release.is_not(None))
    query = query.join(listings, listing_of(sweep_results)).where(*_swept(repo, True))
    query = query.group_by(*pair).order_by(sa.func.count().desc())
    row = db.first(query)
    return (row.package, row.release) if row else None


def _swept(repo: str, with_held: bool) -> list[sa.ColumnElement[bool]]:
    is_open = listings.c.repo == repo, listings.c.state == "open"
    return [*is_open, listings.c.sweep_outcome.is_not(None), visible(with_held)]
