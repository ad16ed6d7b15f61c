"""What was learned of each repository, by name: a JSON summary, and any amount of bytes."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata, now, upsert
from bot.store.tracker.issues import issues
from bot.store.tracker.repositories import repositories

_PART_BYTES = 16 << 20  # both databases limit one value to a gigabyte

models = sa.Table(
    "models",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("name", SafeText, primary_key=True),
    sa.Column("stamp", SafeText, nullable=False),  # new at each save, so that caches notice
    sa.Column("saved_at", SafeText, nullable=False),
    sa.Column("summary", JsonText, nullable=False),
)
model_parts = sa.Table(
    "model_parts",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("name", SafeText, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)
# Every triage asks these, so they are built once.
_FRESHNESS = (
    sa.select(repositories.c.revision, models.c.name, models.c.stamp)
    .outerjoin_from(repositories, models, models.c.repo == repositories.c.repo)
    .where(repositories.c.repo == sa.bindparam("repo"))
)
_SUMMARY = sa.select(models.c.saved_at, models.c.summary).filter_by(
    repo=sa.bindparam("repo"), name=sa.bindparam("name")
)
_HEADLINES = sa.select(issues.c.number, issues.c.title, issues.c.state).where(
    issues.c.repo == sa.bindparam("repo"), issues.c.key.in_(sa.bindparam("keys", expanding=True))
)


@dataclass(frozen=True)
class Freshness:
    revision: int  # of the repository's issues
    stamps: dict[str, str]  # of its models


@dataclass(frozen=True)
class Summary:
    saved_at: str
    facts: dict[str, Any]


def save_model(
    db: Database, repo: str, name: str, data: bytes = b"", summary: dict[str, Any] | None = None
) -> str:
    """Replaces the one of that name, and gives its stamp."""
    key, stamp = {"repo": repo, "name": name}, secrets.token_hex(8)
    with db.begin() as connection:
        row = {**key, "stamp": stamp, "saved_at": now(), "summary": summary or {}}
        upsert(connection, repositories, [{"repo": repo}])
        upsert(connection, models, [row])
        connection.execute(model_parts.delete().filter_by(**key))
        for position, start in enumerate(range(0, len(data), _PART_BYTES)):
            part = {**key, "position": position, "data": data[start : start + _PART_BYTES]}
            connection.execute(model_parts.insert(), part)
    return stamp


def delete_model(db: Database, repo: str, name: str) -> None:
    with db.begin() as connection:
        for table in (models, model_parts):
            connection.execute(table.delete().filter_by(repo=repo, name=name))


def freshness(db: Database, repo: str) -> Freshness:
    rows = db.rows(_FRESHNESS, {"repo": repo})
    return Freshness(rows[0][0] if rows else 0, {name: stamp for _, name, stamp in rows if name})


def load_model(db: Database, repo: str, name: str) -> bytes:
    """The model's bytes, empty if there is none. One statement reads all parts, of one save."""
    query = sa.select(model_parts.c.position, model_parts.c.data).filter_by(repo=repo, name=name)
    return b"".join(data for _, data in sorted(map(tuple, db.rows(query))))


def load_summary(db: Database, repo: str, name: str) -> Summary | None:
    rows = db.rows(_SUMMARY, {"repo": repo, "name": name})
    return Summary(*rows[0]) if rows else None


def labels_in_use(db: Database, repo: str, changed_after: int = 0) -> list[str]:
    """Those that stored issues carry, by name."""
    query = (
        sa.select(issues.c.labels)
        .where(issues.c.repo == repo, issues.c.revision > changed_after)
        .distinct()
    )
    return sorted({label for labels in db.scalars(query) for label in labels})


def headlines(db: Database, repo: str, numbers: Iterable[int]) -> dict[int, tuple[str, str]]:
    """Issues' present titles and states, which no model keeps."""
    rows = db.rows(_HEADLINES, {"repo": repo, "keys": [str(n) for n in numbers]})
    return {number: (title, state) for number, title, state in rows}
