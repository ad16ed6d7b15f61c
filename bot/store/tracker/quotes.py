"""Takes text that left a thread out of each table that can hold it, in the caller's transaction.

What was worked out from the text is deleted, since a run can turn it into anything. What records
a decision or a post stays, with the text masked. A new table that holds issue text needs a line
here.
"""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from bot.store.core import tables_with
from classifiers.issue_format import thread_from_json
from classifiers.reading.links import code_links
from classifiers.removal import Removal
from classifiers.thread import Thread


class _Rows:
    """One issue's rows. Tables go by name, since their modules import the one that calls this."""

    def __init__(self, connection: sa.Connection, repo: str, number: int | None) -> None:
        self._connection, self._issue = connection, {"repo": repo, "number": number}

    def all(self, table: str) -> list[Any]:
        return list(self._connection.execute(_table(table).select().filter_by(**self._issue)))

    def value(self, table: str, column: str) -> Any:
        query = sa.select(_table(table).c[column]).filter_by(**self._issue)
        return self._connection.scalar(query)

    def update(self, table: str, values: dict[str, Any], **which: object) -> None:
        own = _table(table).update().filter_by(**self._issue, **which)
        self._connection.execute(own.values(values))

    def delete(self, table: str, **which: object) -> None:
        self._connection.execute(_table(table).delete().filter_by(**self._issue, **which))


def mask_kept_comments(
    connection: sa.Connection, repo: str, number: int, gone: Removal, spare: str | None = None
) -> None:
    """Masks the comment as last posted, and those in actions. `spare` is as in `erase_results`."""
    rows = _Rows(connection, repo, number)
    comment, triage = rows.value("replies", "comment"), rows.value("triage_documents", "document")
    spared = (triage["triage"]["comment"] or "") if _made_from(triage, spare) else ""
    if comment and comment.strip() != spared.strip():
        rows.update("replies", {"comment": gone.mask(comment)})
    for action in rows.all("actions"):
        content = _masked_content(action.content, gone, spare)
        if content != action.content:
            rows.update("actions", {"content": content}, id=action.id)


def erase_results(
    connection: sa.Connection, repo: str, number: int, gone: Removal, spare: str | None = None
) -> bool:
    """Erases the issue's triage, run and sweep if they quote `gone`. True if the triage did.

    What was made from the thread with the digest `spare` is left, as the text was gone by then.
    """
    rows = _Rows(connection, repo, number)
    swept = rows.value("sweep_documents", "document")
    if not _made_from(swept, spare):
        _erase_sweep(rows, gone, swept)
    triage = rows.value("triage_documents", "document")
    if _made_from(triage, spare):
        return False
    if ran := gone.quoted_in(rows.value("reproductions", "request")):
        rows.delete("reproductions")  # a run that is under way then has nowhere to report
        rows.update("verifications", {"ticket": "", "result": None})
    if triage is None or not (ran or gone.quoted_in(triage)):
        return False
    rows.update("triages", {"finding": "", "version": None, "error": None, "signature": None})
    rows.delete("triage_documents")
    rows.delete("causes", source="triage")
    return True


def erase_search_words(connection: sa.Connection, repo: str, number: int) -> None:
    """The next search indexes the issue again."""
    rows = _Rows(connection, repo, number)
    rows.delete("search_texts")
    rows.update("listings", {"unindexed": rows.value("issues", "revision")})


def erase_linked_code(connection: sa.Connection, thread: Thread) -> list[str]:
    """Deletes, and returns, the code from addresses that the thread no longer links."""
    rows = _Rows(connection, thread.repo, thread.number)
    linked = rows.value("replies", "linked_code") or {}
    kept = {link.url: linked[link.url] for link in code_links(thread) if link.url in linked}
    if kept != linked:
        rows.update("replies", {"linked_code": kept})
    return [source for url in linked.keys() - kept.keys() for source in linked[url]]


def mask_error_headlines(connection: sa.Connection, repo: str, gone: Removal) -> None:
    """The record of a merge or split names the group by one report's error."""
    rows = _Rows(connection, repo, None)
    for entry in rows.all("audit"):
        if entry.action.endswith("of errors"):
            rows.update("audit", {"detail": gone.mask_code(entry.detail)}, id=entry.id)


def borrowers(
    connection: sa.Connection, repo: str, number: int, gone: Removal
) -> set[tuple[str, int]]:
    """The issues that were given a fix from this one which quotes `gone`."""
    found = set()
    for table in map(_table, ("triage_documents", "sweep_documents")):
        text = sa.type_coerce(table.c.document, sa.Text)
        naming = sa.or_(*(text.contains(f'"number":{number}{end}') for end in ",}"))
        for row in connection.execute(table.select().where(naming)):
            if gone.quoted_in(list(_fixes_from(row.document, repo, number))):
                found.add((row.repo, row.number))
    return found


def stored_thread(connection: sa.Connection, repo: str, number: int) -> Thread:
    document = _table("issue_documents").c.document
    stored = connection.scalar(sa.select(document).filter_by(repo=repo, key=str(number)))
    return thread_from_json(stored) if stored else Thread(repo, number, "")


def with_masked_posts(thread: Thread, gone: Removal) -> Thread:
    """The stored thread has the bot's posts too, and GitHub may be slow to let them change."""
    masked = (replace(c, body=gone.mask(c.body)) if c.by_bot else c for c in thread.comments)
    return replace(thread, comments=tuple(masked))


def _erase_sweep(rows: _Rows, gone: Removal, document: Any) -> None:
    """The outcome and who approved it stay, until the next sweep runs the issue again."""
    for result in rows.all("sweep_results"):
        if gone.quoted_in([document, result.reason]):
            texts = {name: getattr(result, name) for name in ("reason", "package", "version")}
            masked = {name: text and gone.mask_code(text) for name, text in texts.items()}
            rows.update("sweep_results", {**masked, "inputs": ""})
            rows.delete("sweep_documents")
            rows.delete("causes", source="sweep")


def _made_from(document: Any, digest: str | None) -> bool:
    assessment = (document or {}).get("triage", {}).get("assessment", {})
    return digest is not None and assessment.get("thread_digest") == digest


def _masked_content(content: dict[str, Any], gone: Removal, spare: str | None) -> dict[str, Any]:
    """An action holds the comment that was approved, and the one that Undo would put back."""
    masked = dict(content)
    if content.get("comment") and not (spare and content.get("thread") == spare):
        masked["comment"] = gone.mask(content["comment"])
    if isinstance(content.get("before"), dict):
        masked["before"] = _masked_content(content["before"], gone, None)
    return masked


def _fixes_from(value: Any, repo: str, number: int) -> Iterator[dict[str, Any]]:
    """The suggestions that were taken from that issue, anywhere in a document."""
    if isinstance(value, dict):
        if "source" in value and (value.get("repo"), value.get("number")) == (repo, number):
            yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _fixes_from(item, repo, number)


@functools.cache
def _table(name: str) -> sa.Table:
    return next(table for table in tables_with() if table.name == name)
