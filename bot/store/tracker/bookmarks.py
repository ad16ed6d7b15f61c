"""How far a long read of GitHub has come, so that the next can carry on from there."""

from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata

bookmarks = sa.Table(
    "bookmarks",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),  # empty for the App's own
    sa.Column("name", SafeText, primary_key=True),
    sa.Column("place", JsonText),
)


def get_bookmark(db: Database, repo: str, name: str) -> Any:
    query = sa.select(bookmarks.c.place).where(bookmarks.c.repo == repo, bookmarks.c.name == name)
    return db.scalar(query)


def save_bookmark(db: Database, repo: str, name: str, place: Any) -> None:
    db.upsert(bookmarks, [{"repo": repo, "name": name, "place": place}])


def delete_bookmark(db: Database, repo: str, name: str, place: Any) -> None:
    """Deletes it if it is still at that place."""
    db.execute(bookmarks.delete().filter_by(repo=repo, name=name, place=place))
