"""Lists of issues with their triages, for the dashboard."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.database import Database, SafeText
from bot.store.issues import issues
from bot.store.replies import replies
from bot.store.triages import triages

UNTRIAGED = "untriaged"

_JOINED = issues.outerjoin(
    triages, (triages.c.repo == issues.c.repo) & (triages.c.number == issues.c.number)
)
_ACTION = sa.func.coalesce(triages.c.next_action, sa.literal_column(f"'{UNTRIAGED}'"))
_MAX_WORDS = 8


@dataclass(frozen=True)
class Filters:
    search: str = ""
    state: str = "open"  # or "closed", "all", or "done" for those dismissed
    kind: str = ""
    verdict: str = ""
    label: str = ""


@dataclass(frozen=True)
class Row:
    number: int
    title: str
    author: str
    state: str
    labels: list[str]
    created_at: str | None
    next_action: str
    kind: str | None
    finding: str | None
    verdict: str | None
    version: str | None
    error: str | None
    suggested_labels: list[str] | None


def numbers_by_action(db: Database, repo: str, filters: Filters) -> dict[str, list[int]]:
    """Newest first. One pass serves every group's count and every page."""
    # Joined into one text a group, since a row for each issue costs several times the query.
    joined = sa.func.aggregate_strings(sa.cast(issues.c.number, sa.Text), ",")
    query = sa.select(_ACTION, joined).select_from(_JOINED).group_by(_ACTION)
    query = query.where(issues.c.repo == repo, issues.c.number.is_not(None), *_conditions(filters))
    with db.begin() as connection:
        groups = connection.execute(query).all()
    return {action: sorted(map(int, text.split(",")), reverse=True) for action, text in groups}


def rows(db: Database, repo: str, numbers: Sequence[int]) -> Iterator[Row]:
    """In the order asked for."""
    own = [
        issues.c[name] for name in ("number", "title", "author", "state", "labels", "created_at")
    ]
    found = [triages.c[name] for name in ("kind", "finding", "verdict", "version", "error")]
    query = sa.select(*own, _ACTION, *found, triages.c.labels).select_from(_JOINED)
    for start in range(0, len(numbers), 500):
        batch = numbers[start : start + 500]
        chosen = query.where(issues.c.repo == repo, issues.c.number.in_(batch))
        with db.begin() as connection:
            by_number = {row.number: Row(*tuple(row)) for row in connection.execute(chosen)}
        yield from (by_number[number] for number in batch if number in by_number)


def open_counts(db: Database, repo: str) -> dict[str, int]:
    """Open issues that are not dismissed, by next action."""
    return {action: len(found) for action, found in numbers_by_action(db, repo, Filters()).items()}


def verdict_counts(db: Database, repo: str) -> dict[tuple[str, str | None], int]:
    """By verdict and obstacle."""
    kind = (triages.c.verdict, triages.c.obstacle)
    query = sa.select(*kind, sa.func.count()).group_by(*kind)
    query = query.where(triages.c.repo == repo, triages.c.verdict.is_not(None))
    with db.begin() as connection:
        return {(verdict, obstacle): n for verdict, obstacle, n in connection.execute(query)}


def reply_times(db: Database, repo: str, limit: int) -> list[tuple[str, float]]:
    """When each of the latest issues that the bot answered was opened, and when it answered."""
    same = (issues.c.repo == replies.c.repo) & (issues.c.number == replies.c.number)
    times = (issues.c.created_at, replies.c.first_posted_at)
    query = sa.select(*times).select_from(replies.join(issues, same)).where(replies.c.repo == repo)
    query = query.where(*(time.is_not(None) for time in times))
    with db.begin() as connection:
        latest = connection.execute(query.order_by(issues.c.number.desc()).limit(limit))
        return [(opened, answered) for opened, answered in latest]


def _conditions(filters: Filters) -> Iterator[sa.ColumnElement[bool]]:
    if filters.state in ("open", "closed"):
        yield issues.c.state == filters.state
    if filters.state == "open":
        yield triages.c.dismissed.is_not(True)
    if filters.state == "done":
        yield triages.c.dismissed.is_(True)
    if filters.kind:
        yield triages.c.kind == filters.kind
    if filters.verdict:
        yield triages.c.verdict == filters.verdict
    if filters.label:
        yield _has(json.dumps(filters.label), issues.c.labels, triages.c.labels)
    for word in filters.search.split()[:_MAX_WORDS]:
        in_text = _has(word, issues.c.title, issues.c.author, triages.c.error)
        if number := re.fullmatch(r"(#?)([0-9]{1,10})", word):
            is_it = issues.c.number == int(number[2])
            yield is_it if number[1] else is_it | in_text
        else:
            yield in_text


def _has(text: str, *columns: sa.Column[Any]) -> sa.ColumnElement[bool]:
    as_text = (sa.type_coerce(column, SafeText) for column in columns)
    return sa.or_(*(column.icontains(text, autoescape=True) for column in as_text))
