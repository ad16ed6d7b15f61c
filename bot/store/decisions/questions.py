"""The question that the bot's comment puts to each reporter, and whether they have spoken since."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata, now
from bot.store.tracker.issues import issues
from classifiers.reading.findings import Detail
from classifiers.thread import Thread

questions = sa.Table(
    "questions",
    metadata,
    *issue_key(),
    sa.Column("details", JsonText, nullable=False),
    sa.Column("asked_at", SafeText, nullable=False),
    sa.Column("reporter_digest", SafeText, nullable=False),  # of their posts, when they were asked
    sa.Column("silent", sa.Boolean, nullable=False),
    sa.Column("reminded_at", SafeText),  # outlasts the question: an issue gets one reminder
)


@dataclass(frozen=True)
class Question:
    repo: str
    number: int
    details: list[Detail]
    asked_at: str
    reporter_digest: str
    silent: bool  # the question stands, and the reporter has written nothing since
    reminded_at: str | None

    def unheard_in(self, thread: Thread) -> bool:
        return self.silent and self.reporter_digest == _reporter_digest(thread)


@dataclass(frozen=True)
class SilentReporter:
    question: Question
    title: str
    author: str


def record_question(db: Database, thread: Thread, asked: Sequence[Detail]) -> None:
    """Notes what the comment on GitHub now asks for. Asking for more starts the wait anew."""
    assert thread.number is not None
    before = get_question(db, thread.repo, thread.number)
    if before is None and not asked:
        return
    if before is None or not set(asked) <= set(before.details):
        state = {"asked_at": now(), "reporter_digest": _reporter_digest(thread), "silent": True}
    else:
        state = {**vars(before), "silent": bool(asked) and before.unheard_in(thread)}
        state.pop("reminded_at")
    row = {**state, "repo": thread.repo, "number": thread.number, "details": list(asked)}
    db.upsert(questions, [row])


def get_question(db: Database, repo: str, number: int) -> Question | None:
    row = db.first(questions.select().filter_by(repo=repo, number=number))
    return Question(*row) if row else None


def mark_reminded(db: Database, repo: str, number: int) -> None:
    db.execute(questions.update().filter_by(repo=repo, number=number).values(reminded_at=now()))


def silent_reporters(
    db: Database, repo: str, offset: int = 0, limit: int | None = None
) -> list[SilentReporter]:
    """On open issues, the longest silence first."""
    order = questions.c.asked_at, questions.c.number
    # The numbers first, so that only this page's issues are read.
    numbers = _of_the_silent(repo, questions.c.number).order_by(*order).offset(offset).limit(limit)
    query = _of_the_silent(repo, issues.c.title, issues.c.author, *questions.c).order_by(*order)
    query = query.where(questions.c.number.in_(numbers.correlate(None)))
    rows = db.rows(query)
    return [SilentReporter(Question(*question), title, author) for title, author, *question in rows]


def count_silent(db: Database, repo: str) -> int:
    return db.scalar(_of_the_silent(repo, sa.func.count())) or 0


def _of_the_silent(repo: str, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    same = (issues.c.repo == questions.c.repo) & (issues.c.number == questions.c.number)
    query = sa.select(*columns).join_from(questions, issues, same)
    return query.where(questions.c.repo == repo, questions.c.silent, issues.c.state == "open")


def _reporter_digest(thread: Thread) -> str:
    return hashlib.sha256(json.dumps(thread.reporter_posts).encode()).hexdigest()
