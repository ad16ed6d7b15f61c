"""What was learned of each repository, by name: a JSON summary, and any amount of bytes."""

import secrets
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.database import Database, JsonText, SafeText, metadata, now, upsert
from bot.store.issues import issues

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
_STAMP = sa.select(models.c.stamp).where(
    models.c.repo == sa.bindparam("repo"), models.c.name == sa.bindparam("name")
)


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


def model_stamp(db: Database, repo: str, name: str) -> str | None:
    with db.begin() as connection:
        return connection.scalar(_STAMP, {"repo": repo, "name": name})


def load_model(db: Database, repo: str, name: str) -> bytes:
    """Empty if there is none. One statement reads all parts, so they are of one save."""
    query = sa.select(model_parts.c.position, model_parts.c.data).filter_by(repo=repo, name=name)
    with db.begin() as connection:
        return b"".join(data for _, data in sorted(map(tuple, connection.execute(query))))


def load_summary(db: Database, repo: str, name: str) -> Summary | None:
    query = sa.select(models.c.saved_at, models.c.summary).filter_by(repo=repo, name=name)
    with db.begin() as connection:
        row = connection.execute(query).first()
    return Summary(*row) if row else None


def labels_in_use(db: Database, repo: str, changed_after: int = 0) -> list[str]:
    """Those that stored issues carry, by name."""
    query = (
        sa.select(issues.c.labels)
        .where(issues.c.repo == repo, issues.c.revision > changed_after)
        .distinct()
    )
    with db.begin() as connection:
        return sorted({label for labels in connection.scalars(query) for label in labels})
