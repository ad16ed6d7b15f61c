"""What is known of each repository, apart from its issues."""

import difflib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, Unpack

import sqlalchemy as sa

from bot.errors import ReprobotError
from bot.store.core import Database, JsonText, SafeText, metadata, tables_with, upsert
from bot.store.schema import schema_of

repositories = sa.Table(
    "repositories",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False, server_default="0"),
    sa.Column("github_id", sa.BigInteger),
    sa.Column("installation_id", sa.BigInteger),
    sa.Column("private", sa.Boolean),
    sa.Column("labels", JsonText),
    sa.Column("forms", JsonText),
    sa.Column("config_text", JsonText),
    sa.Column("config_error", SafeText),
    sa.Column("rule_files", JsonText),
    sa.Column("codeowners", SafeText),
)


@dataclass(frozen=True)
class Repository:
    repo: str
    github_id: int | None = None
    installation_id: int | None = None
    private: bool | None = None  # None until GitHub has said, as for imported issues
    labels: tuple[str, ...] | None = None  # likewise
    forms: dict[str, str] = field(default_factory=dict)  # issue templates, by file name
    config_text: str | None = None  # the last `.github/reprobot.yml` that was valid
    config_error: str | None = None  # what is wrong with the present one
    rule_files: dict[str, str] = field(default_factory=dict)
    codeowners: str = ""


class RepositoryChanges(TypedDict, total=False):
    github_id: int | None
    installation_id: int | None
    private: bool | None
    labels: Sequence[str] | None
    forms: Mapping[str, str]
    config_text: str | None
    config_error: str | None
    rule_files: Mapping[str, str]
    codeowners: str


def save_repository(db: Database, repo: str, **changes: Unpack[RepositoryChanges]) -> None:
    """Creates the repository if need be, and sets only the fields given."""
    db.upsert(repositories, [{"repo": repo, **changes}])


def get_repository(db: Database, repo: str) -> Repository | None:
    return _first(db, repositories.c.repo == repo)


def find_repository(db: Database, typed: str) -> Repository | None:
    """By a name that a person typed, in any case."""
    any_case = sa.func.lower(repositories.c.repo, type_=SafeText) == typed.lower()
    return get_repository(db, typed) or _first(db, any_case)


def require_repository(db: Database, typed: str) -> Repository:
    """The same, or an error that says what is stored."""
    if found := find_repository(db, typed):
        return found
    names = [repository.repo for repository in list_repositories(db)]
    nearest = difflib.get_close_matches(typed, names, n=5, cutoff=0)
    stored = f" (stored: {', '.join(nearest)})" if nearest else ""
    raise ReprobotError(
        f"nothing is stored for {typed}{stored}; run `reprobot sync` or `reprobot import` first"
    )


def repository_with_id(db: Database, github_id: int) -> Repository | None:
    return _first(db, repositories.c.github_id == github_id)


def list_repositories(db: Database) -> list[Repository]:
    rows = db.rows(repositories.select().order_by(repositories.c.repo))
    return [_repository(row) for row in rows]


def count_repositories(db: Database) -> int:
    """It works on the tables of every version, and on none."""
    count = sa.select(sa.func.count()).select_from(repositories)
    return (db.scalar(count) or 0) if schema_of(db) else 0


def rename_repository(db: Database, old: str, new: str) -> None:
    """Moves everything. What was stored under the new name belonged to another repository."""
    if old == new:
        return
    with db.begin() as connection:
        row = repositories.update().where(repositories.c.repo == old)
        if not connection.execute(row.values(repo=old)).rowcount:  # takes the lock
            return
        for table in tables_with("repo"):
            connection.execute(table.delete().where(table.c.repo == new))
            connection.execute(table.update().where(table.c.repo == old).values(repo=new))
        for table in tables_with("other_repo"):
            connection.execute(table.delete().where(table.c.other_repo == new))
            moved = table.update().where(table.c.other_repo == old).values(other_repo=new)
            connection.execute(moved)


def delete_repository(db: Database, repo: str) -> None:
    with db.begin() as connection:
        for table in tables_with("repo"):
            connection.execute(table.delete().where(table.c.repo == repo))


def lock_revision(connection: sa.Connection, repo: str) -> int:
    """Holds off the repository's other writers, and gives a revision above all that it has had.

    Revisions follow the clock, so that one deleted and stored again does not repeat them.
    """
    upsert(connection, repositories, [{"repo": repo}])
    query = sa.select(repositories.c.revision).where(repositories.c.repo == repo).with_for_update()
    return max(int(connection.execute(query).scalar_one()) + 1, time.time_ns() // 1000)


def set_revision(connection: sa.Connection, repo: str, revision: int) -> None:
    upsert(connection, repositories, [{"repo": repo, "revision": revision}])


def _first(db: Database, condition: sa.ColumnElement[bool]) -> Repository | None:
    row = db.first(repositories.select().where(condition))
    return _repository(row) if row else None


def _repository(row: sa.Row[Any]) -> Repository:
    stored = {k: v for k, v in row._asdict().items() if v is not None and k != "revision"}
    stored["labels"] = None if row.labels is None else tuple(row.labels)
    return Repository(**stored)
