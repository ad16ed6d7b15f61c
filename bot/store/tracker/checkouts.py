"""Each repository's default branch, as an archive, for workers that can't reach GitHub."""

from dataclasses import dataclass

import sqlalchemy as sa

from bot.store.core import Database, SafeText, metadata

checkouts = sa.Table(
    "checkouts",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("commit", SafeText),
    sa.Column("problem", SafeText),
    sa.Column("archive", sa.LargeBinary),
)


@dataclass(frozen=True)
class StoredCheckout:
    commit: str | None = None  # None if the next run should try to download it again
    problem: str | None = None


def save_checkout(db: Database, repo: str, checkout: StoredCheckout, archive: bytes | None) -> None:
    db.upsert(checkouts, [{"repo": repo, **vars(checkout), "archive": archive}])


def save_problem(db: Database, repo: str, problem: str | None) -> None:
    """Stores why the download failed, and leaves the archive as it is."""
    db.upsert(checkouts, [{"repo": repo, "problem": problem}])


def get_checkout(db: Database, repo: str) -> StoredCheckout:
    query = sa.select(checkouts.c.commit, checkouts.c.problem).where(checkouts.c.repo == repo)
    return StoredCheckout(*db.first(query) or ())


def get_archive(db: Database, repo: str) -> bytes | None:
    query = sa.select(checkouts.c.archive).where(checkouts.c.repo == repo)
    return db.scalar(query)
