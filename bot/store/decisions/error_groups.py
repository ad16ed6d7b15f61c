"""How maintainers have merged and split a repository's groups of errors."""

from collections.abc import Collection
from datetime import UTC, datetime

import sqlalchemy as sa

from bot.store.core import Database, SafeText, metadata

error_moves = sa.Table(
    "error_moves",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("subject", SafeText, primary_key=True),  # a group, a part of one, or an issue
    sa.Column("target", SafeText, nullable=False),  # the group that it now belongs to
    sa.Column("actor", SafeText, nullable=False),
    sa.Column("at", SafeText, nullable=False),
)


def get_moves(db: Database, repo: str) -> dict[str, str]:
    query = sa.select(error_moves.c.subject, error_moves.c.target).filter_by(repo=repo)
    return {row.subject: row.target for row in db.rows(query)}


def save_moves(db: Database, repo: str, subjects: Collection[str], target: str, by: str) -> None:
    at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")  # fine enough to tell steps apart
    decided = {"repo": repo, "target": target, "actor": by, "at": at}
    db.upsert(error_moves, [{**decided, "subject": each} for each in set(subjects)])


def delete_moves(db: Database, repo: str, subjects: Collection[str]) -> None:
    chosen = error_moves.c.subject.in_(list(subjects))
    db.execute(error_moves.delete().filter_by(repo=repo).where(chosen))


def delete_last_moves(db: Database, repo: str, subjects: Collection[str]) -> None:
    """Deletes those of these moves that were made last, in one step."""
    chosen = error_moves.c.repo == repo, error_moves.c.subject.in_(list(subjects))
    last = db.scalar(sa.select(sa.func.max(error_moves.c.at)).where(*chosen))
    db.execute(error_moves.delete().where(*chosen, error_moves.c.at == last))
