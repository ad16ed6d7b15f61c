"""How maintainers have merged and split a repository's groups of errors."""

from collections.abc import Collection

import sqlalchemy as sa

from bot.store.database import Database, SafeText, metadata, now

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
    decided = {"repo": repo, "target": target, "actor": by, "at": now()}
    db.upsert(error_moves, [{**decided, "subject": each} for each in set(subjects)])


def delete_moves(db: Database, repo: str, subjects: Collection[str]) -> None:
    chosen = error_moves.c.subject.in_(list(subjects))
    db.execute(error_moves.delete().filter_by(repo=repo).where(chosen))
