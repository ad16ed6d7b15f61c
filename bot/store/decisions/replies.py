"""What the bot has done on each issue, and what people have told it to do there."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata, upsert
from bot.store.tracker.listings import update_listing

Asker = Literal["reporter", "triage", "write"]

replies = sa.Table(
    "replies",
    metadata,
    *issue_key(),
    sa.Column("comment_id", sa.BigInteger),
    sa.Column("comment", JsonText),
    sa.Column("first_posted_at", sa.Double),
    sa.Column("posting_since", sa.Double),
    sa.Column("labels", JsonText),
    sa.Column("cleared", sa.Boolean),
    sa.Column("followed", sa.Boolean),
    sa.Column("muted", sa.Boolean),
    sa.Column("asked_by", SafeText),
    sa.Column("commands", JsonText),
    sa.Column("also_on", JsonText),
    sa.Column("bisect", sa.Boolean),
    sa.Column("approved", JsonText),
    sa.Column("linked_code", JsonText),
    sa.Column("posted", sa.Boolean),
    sa.Column("withdrawn", sa.Boolean),
    sa.Column("requested", sa.Boolean),
    sa.Column("timed", sa.Boolean),
    sa.Column("minimise_for", sa.BigInteger),
    sa.Column("noted", sa.Boolean),
    sa.Column("checked", JsonText),
    sa.Column("owed", sa.Boolean),
)


@dataclass(frozen=True)
class Reply:
    comment_id: int | None = None  # stays when a person deletes the comment, so that it stays gone
    comment: str | None = None  # as last posted
    first_posted_at: float | None = None
    posting_since: float | None = None  # a new comment was sent, and its fate is not yet known
    labels: list[str] = field(default_factory=list)  # that the bot set and has not taken off
    cleared: bool = False  # the label that `labels.clear` names was taken off
    followed: bool = False  # the issue is triaged again when it changes
    muted: bool = False
    asked_by: Asker | None = None  # a triage that somebody asked for is still owed
    commands: list[int] = field(default_factory=list)  # comments already obeyed or refused
    also_on: list[str] = field(default_factory=list)
    bisect: bool = False
    approved: list[str] = field(default_factory=list)  # digests of code that a maintainer let run
    linked_code: dict[str, list[str]] = field(default_factory=dict)  # by address
    posted: bool = False  # its comment was on GitHub when last seen
    withdrawn: bool = False  # a maintainer took it down, and nothing is written until one asks
    requested: bool = False  # a maintainer asked for the comment, whatever `comment.when` says
    timed: bool = False  # the first comment came unasked, so its delay measures the bot
    minimise_for: int | None = None  # the comment whose `/triage minimise` is owed a reply
    noted: bool | None = None  # it has posted other comments; False once they are taken down
    checked: list[str] | None = None  # commits that carry its check; empty once taken down
    owed: bool = False  # somebody asked for a triage, and its runs are not all in the comment yet


def get_reply(db: Database, repo: str, number: int) -> Reply:
    with db.begin() as connection:
        row = (
            connection.execute(replies.select().filter_by(repo=repo, number=number))
            .mappings()
            .first()
        )
    stored = {name: value for name, value in (row or {}).items() if value is not None}
    return Reply(**{name: stored[name] for name in stored.keys() - {"repo", "number"}})


def save_reply(db: Database, repo: str, number: int, **changes: Any) -> None:
    """Sets only the given fields of Reply."""
    with db.begin() as connection:
        if "posted" in changes:
            update_listing(connection, repo, number, posted=changes["posted"])
        upsert(connection, replies, [{"repo": repo, "number": number, **changes}])


def claim_posting(db: Database, repo: str, number: int, seconds: float) -> bool:
    """The sole right to create the issue's comment, unless someone took it within `seconds`."""
    now = time.time()
    since = replies.c.posting_since  # far ahead if the clock has been set back
    free = since.is_(None) | (since < now - seconds) | (since > now + seconds)
    with db.begin() as connection:
        upsert(connection, replies, [{"repo": repo, "number": number}])
        claim = (
            replies.update()
            .filter_by(repo=repo, number=number)
            .where(free)
            .values(posting_since=now)
        )
        return connection.execute(claim).rowcount == 1
