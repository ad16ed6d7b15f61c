"""Stored threads. Each change raises the repository's revision, so that caches can catch up."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata, storable, tables_with, upsert
from bot.store.tracker.listings import label_text, listings, update_listings
from bot.store.tracker.mentions import retitle_mentions
from bot.store.tracker.removals import note_changes
from bot.store.tracker.repositories import lock_revision, repositories, set_revision
from classifiers.issue_format import thread_from_json, thread_to_json, updated_thread
from classifiers.thread import Thread

_BATCH = 500

# Lists scan this narrow table; the text is kept apart.
issues = sa.Table(
    "issues",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("key", SafeText, primary_key=True),  # the number, or a hash where there is none
    sa.Column("number", sa.BigInteger),
    sa.Column("revision", sa.BigInteger, nullable=False),
    sa.Column("title", SafeText, nullable=False),
    sa.Column("author", SafeText, nullable=False),
    sa.Column("state", SafeText, nullable=False),
    sa.Column("labels", JsonText, nullable=False),
    sa.Column("created_at", SafeText),
    sa.Index(None, "repo", "number", "state"),
    sa.Index(None, "repo", "revision"),
)
issue_documents = sa.Table(
    "issue_documents",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("key", SafeText, primary_key=True),
    sa.Column("document", JsonText, nullable=False),  # as `reprobot export` writes it
)
deleted_issues = sa.Table(
    "deleted_issues",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True),
    sa.Column("revision", sa.BigInteger, nullable=False),
)


@dataclass(frozen=True)
class Saved:
    added: int = 0
    updated: int = 0
    unchanged: int = 0


@dataclass(frozen=True)
class Changes:
    revision: int  # to ask with next time
    threads: tuple[Thread, ...]
    deleted: tuple[int, ...]


def save_threads(db: Database, threads: Iterable[Thread]) -> Saved:
    """Adds or updates. A field that a thread's source left out keeps its stored value."""
    counts: Counter[str] = Counter()
    remaining = iter(threads)
    while batch := list(islice(remaining, _BATCH)):
        by_repo = defaultdict(list)
        for thread in batch:
            by_repo[thread.repo].append(thread)
        for repo, own in by_repo.items():
            # First, so that a crash leaves the old title here, to be noticed again.
            if titles := _new_titles(db, repo, own):
                retitle_mentions(db, repo, titles)
            with db.begin() as connection:
                counts += _save(connection, repo, own)
    return Saved(**counts)


def get_thread(db: Database, repo: str, number: int) -> Thread | None:
    return get_threads(db, repo, [number]).get(number)


def get_threads(db: Database, repo: str, numbers: Iterable[int]) -> dict[int, Thread]:
    found = _load(db, repo, [str(number) for number in numbers])
    return {thread.number: thread for thread in found if thread.number is not None}


def iter_threads(db: Database, repo: str, state: str | None = None) -> Iterator[Thread]:
    """By number; then those without one, by date. No transaction stays open in between."""
    conditions = [issues.c.state == state] if state else []
    return _load(db, repo, _keys(db, repo, *conditions))


def issue_numbers(db: Database, repo: str, state: str | None = None) -> list[int]:
    conditions = [issues.c.state == state] if state else []
    return [int(key) for key in _keys(db, repo, issues.c.number.is_not(None), *conditions)]


def newest_numbers(db: Database, repo: str, count: int) -> list[int]:
    query = sa.select(issues.c.number).where(issues.c.repo == repo, issues.c.number.is_not(None))
    return db.scalars(query.order_by(issues.c.number.desc()).limit(count))


def count_issues(db: Database, repo: str, *, changed_after: int = 0) -> int:
    query = sa.select(sa.func.count()).where(
        issues.c.repo == repo, issues.c.revision > changed_after
    )
    return db.scalar(query) or 0


def count_open(db: Database, repo: str) -> int:
    """Counts the open issues that have numbers."""
    query = sa.select(sa.func.count()).where(listings.c.repo == repo, listings.c.state == "open")
    return db.scalar(query) or 0


def revision(db: Database, repo: str) -> int:
    """A number that rises, not by ones, when the repository's issues change. 0 if unknown."""
    query = sa.select(repositories.c.revision).where(repositories.c.repo == repo)
    return db.scalar(query) or 0


def changed_since(db: Database, repo: str, since: int) -> Changes:
    """The changes after a revision. One made during the call may come twice; none is missed."""
    current = revision(db, repo)
    if current == since:
        return Changes(current, (), ())
    threads = tuple(_load(db, repo, _keys(db, repo, issues.c.revision > since)))
    return Changes(current, threads, tuple(deleted_since(db, repo, since)))


def deleted_since(db: Database, repo: str, since: int) -> dict[int, int]:
    """The issues deleted after a revision, each with the revision of its deletion."""
    query = sa.select(deleted_issues.c.number, deleted_issues.c.revision).where(
        deleted_issues.c.repo == repo, deleted_issues.c.revision > since
    )
    return {row.number: row.revision for row in db.rows(query)}


def delete_issue(db: Database, repo: str, number: int) -> None:
    """Removes the thread and its own rows. `forget_issues` also removes what others copied."""
    with db.begin() as connection:
        at = lock_revision(connection, repo)
        removed = connection.execute(
            issue_documents.delete().where(
                issue_documents.c.repo == repo, issue_documents.c.key == str(number)
            )
        )
        for table in set(tables_with("repo", "number")) - {deleted_issues}:
            connection.execute(table.delete().where(table.c.repo == repo, table.c.number == number))
        if removed.rowcount:
            upsert(connection, deleted_issues, [{"repo": repo, "number": number, "revision": at}])
            set_revision(connection, repo, at)


def _key(thread: Thread) -> str:
    if thread.number is not None:
        return str(thread.number)
    identity = json.dumps([thread.title, thread.created_at, thread.body])
    return "h" + hashlib.sha256(identity.encode()).hexdigest()[:32]


def _new_titles(db: Database, repo: str, threads: Sequence[Thread]) -> dict[int, str]:
    """Of the stored issues whose title these threads change."""
    titles = {t.number: t.title for t in threads if t.number and "title" not in t.unstated}
    query = sa.select(issues.c.number, issues.c.title).where(
        issues.c.repo == repo, issues.c.key.in_([str(number) for number in titles])
    )
    return {n: titles[n] for n, old in db.rows(query) if old != storable(titles[n])}


def _save(connection: sa.Connection, repo: str, threads: Sequence[Thread]) -> Counter[str]:
    first_revision = lock_revision(connection, repo)
    stored = _documents(connection, repo, [_key(thread) for thread in threads])
    counts: Counter[str] = Counter()
    changed: dict[str, Thread] = {}
    for thread in threads:
        key = _key(thread)
        old = stored.get(key)
        merged = thread
        if old:
            before = _thread(repo, old)
            merged = note_changes(connection, before, updated_thread(before, thread))
        stored[key] = thread_to_json(merged)
        del stored[key]["repo"]  # so that a rename need not rewrite it
        counts["unchanged" if old == stored[key] else "updated" if old else "added"] += 1
        if old != stored[key]:
            changed[key] = merged
    if changed:
        rows = [_row(key, t, at) for at, (key, t) in enumerate(changed.items(), first_revision)]
        upsert(connection, issues, rows)
        update_listings(connection, [_listing(row) for row in rows if row["number"] is not None])
        documents = [{"repo": repo, "key": key, "document": stored[key]} for key in changed]
        upsert(connection, issue_documents, documents)
        back = deleted_issues.c.number.in_([t.number for t in changed.values()])
        connection.execute(deleted_issues.delete().where(deleted_issues.c.repo == repo, back))
        set_revision(connection, repo, rows[-1]["revision"])
    return counts


def _row(key: str, thread: Thread, at: int) -> dict[str, Any]:
    copied = ("repo", "number", "title", "author", "state", "labels", "created_at")
    return {"key": key, "revision": at, **{name: getattr(thread, name) for name in copied}}


def _listing(row: dict[str, Any]) -> dict[str, Any]:
    issue = {name: row[name] for name in ("repo", "number", "state")}
    return issue | {"labels": label_text(row["labels"]), "unindexed": row["revision"]}


def _keys(db: Database, repo: str, *conditions: sa.ColumnElement[bool]) -> list[str]:
    order = (issues.c.number.nulls_last(), issues.c.created_at.nulls_last(), issues.c.revision)
    query = sa.select(issues.c.key).where(issues.c.repo == repo, *conditions).order_by(*order)
    return db.scalars(query)


def _load(db: Database, repo: str, keys: Sequence[str]) -> Iterator[Thread]:
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        with db.begin() as connection:
            documents = _documents(connection, repo, batch)
        yield from (_thread(repo, documents[key]) for key in batch if key in documents)


def _documents(connection: sa.Connection, repo: str, keys: Sequence[str]) -> dict[str, Any]:
    query = sa.select(issue_documents.c.key, issue_documents.c.document).where(
        issue_documents.c.repo == repo, issue_documents.c.key.in_(keys)
    )
    return {row.key: row.document for row in connection.execute(query)}


def _thread(repo: str, document: dict[str, Any]) -> Thread:
    return replace(thread_from_json(document), repo=repo)
