"""Each repository's latest sweep, and what it found for each issue."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

import sqlalchemy as sa

from bot.store.database import Database, JsonText, SafeText, metadata, upsert
from bot.store.issues import issues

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
)
sweep_results = sa.Table(
    "sweep_results",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True),
    sa.Column("outcome", SafeText, nullable=False),
    sa.Column("cause", SafeText, nullable=False),
    sa.Column("reason", SafeText, nullable=False),
    sa.Column("package", SafeText),
    sa.Column("version", SafeText),
    sa.Column("release", SafeText),
    sa.Column("fixed_in", SafeText),
    sa.Column("held", sa.Boolean, nullable=False),
    sa.Column("inputs", SafeText, nullable=False),
    sa.Column("approved_by", SafeText),
    sqlite_with_rowid=False,
)
sweep_documents = sa.Table(
    "sweep_documents",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True),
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
    held: bool
    inputs: str  # a digest of the thread and of the settings that bear on a run
    approved_by: str | None = None


_RESULT = [sweep_results.c[field.name] for field in fields(Result)]


def save_sweep(db: Database, sweep: Sweep) -> None:
    with db.begin() as connection:
        upsert(connection, sweeps, [asdict(sweep)])


def update_sweep(db: Database, repo: str, **changes: object) -> None:
    with db.begin() as connection:
        connection.execute(sweeps.update().where(sweeps.c.repo == repo).values(changes))


def get_sweep(db: Database, repo: str) -> Sweep | None:
    with db.begin() as connection:
        row = connection.execute(sweeps.select().where(sweeps.c.repo == repo)).first()
    return Sweep(**row._asdict()) if row else None


def save_result(db: Database, repo: str, result: Result, document: dict[str, Any] | None) -> None:
    with db.begin() as connection:
        upsert(connection, sweep_results, [{"repo": repo, **asdict(result)}])
        row = {"repo": repo, "number": result.number, "document": document}
        upsert(connection, sweep_documents, [row])


def get_result(db: Database, repo: str, number: int) -> Result | None:
    query = sa.select(*_RESULT).where(*_of_issue(sweep_results, repo, number))
    with db.begin() as connection:
        row = connection.execute(query).first()
    return Result(*row) if row else None


def get_document(db: Database, repo: str, number: int) -> dict[str, Any] | None:
    query = sa.select(sweep_documents.c.document).where(*_of_issue(sweep_documents, repo, number))
    with db.begin() as connection:
        document: dict[str, Any] | None = connection.scalar(query)
    return document


def mark_approved(db: Database, repo: str, number: int, by: str) -> None:
    own = sweep_results.update().where(*_of_issue(sweep_results, repo, number))
    with db.begin() as connection:
        connection.execute(own.values(approved_by=by))


def open_results(
    db: Database,
    repo: str,
    outcome: Outcome | None = None,
    *,
    with_held: bool = True,
    offset: int = 0,
    limit: int | None = None,
) -> list[tuple[Result, str]]:
    """With each issue's title, newest first. An issue that has been closed drops out."""
    query = _of_open_issues(sa.select(*_RESULT, issues.c.title), repo, with_held)
    if outcome:
        query = query.where(sweep_results.c.outcome == outcome)
    query = query.order_by(issues.c.number.desc()).offset(offset).limit(limit)
    with db.begin() as connection:
        return [(Result(*found), title) for *found, title in connection.execute(query)]


def count_results(db: Database, repo: str, with_held: bool = True) -> dict[tuple[str, str], int]:
    """Of open issues, by outcome and cause."""
    kind = (sweep_results.c.outcome, sweep_results.c.cause)
    query = _of_open_issues(sa.select(*kind, sa.func.count()), repo, with_held).group_by(*kind)
    with db.begin() as connection:
        return {(outcome, cause): count for outcome, cause, count in connection.execute(query)}


def commonest_release(db: Database, repo: str) -> tuple[str, str] | None:
    """The package that most results are about, and the release that they were run against."""
    pair = (sweep_results.c.package, sweep_results.c.release)
    query = sa.select(*pair).where(sweep_results.c.release.is_not(None))
    query = _of_open_issues(query, repo, True).group_by(*pair).order_by(sa.func.count().desc())
    with db.begin() as connection:
        row = connection.execute(query).first()
    return (row.package, row.release) if row else None


def _of_issue(table: sa.Table, repo: str, number: int) -> list[sa.ColumnElement[bool]]:
    return [table.c.repo == repo, table.c.number == number]


def _of_open_issues(
    query: sa.Select[*tuple[Any, ...]], repo: str, with_held: bool
) -> sa.Select[*tuple[Any, ...]]:
    same = (issues.c.repo == sweep_results.c.repo) & (issues.c.number == sweep_results.c.number)
    query = query.select_from(sweep_results.join(issues, same))
    query = query.where(sweep_results.c.repo == repo, issues.c.state == "open")
    return query if with_held else query.where(~sweep_results.c.held)
