"""The record of who did what."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from bot.store.core import Database, SafeText, metadata, now

BOT = "reprobot"
KEPT_DAYS = 365

audit = sa.Table(
    "audit",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("repo", SafeText, nullable=False),
    sa.Column("number", sa.BigInteger),
    sa.Column("actor", SafeText, nullable=False),
    sa.Column("action", SafeText, nullable=False),
    sa.Column("detail", SafeText, nullable=False),
    sa.Column("at", SafeText, nullable=False),
    sa.Index(None, "repo", "number"),
)


@dataclass(frozen=True)
class Entry:
    number: int | None
    actor: str
    action: str
    detail: str
    at: str


def record(
    db: Database, repo: str, number: int | None, actor: str, action: str, detail: str = ""
) -> None:
    """Read as a sentence: actor "octocat", action "removed the label", detail "bug"."""
    entry = {"repo": repo, "number": number, "actor": actor, "action": action, "detail": detail}
    db.execute(audit.insert().values(**entry, at=now()))


def entries(db: Database, repo: str, number: int | None = None, limit: int = 100) -> list[Entry]:
    """Of one issue or of the whole repository, newest first."""
    query = sa.select(audit.c.number, audit.c.actor, audit.c.action, audit.c.detail, audit.c.at)
    query = query.where(audit.c.repo == repo).order_by(audit.c.id.desc()).limit(limit)
    if number is not None:
        query = query.where(audit.c.number == number)
    return [Entry(*row) for row in db.rows(query)]


def forget_old_entries(db: Database) -> None:
    """Deletes the bot's own old entries. People's entries, and holds, stay with their issue."""
    before = (datetime.now(UTC) - timedelta(days=KEPT_DAYS)).strftime("%Y-%m-%dT%H:%M:%SZ")
    routine = (audit.c.actor == BOT) & ~audit.c.action.startswith("held")
    db.execute(audit.delete().where(routine, audit.c.at < before))
