"""Lists and counts of issues, for the dashboard. Only those who may act see held ones."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from bot.store.core import Database
from bot.store.decisions.actions import actions, unfinished_actions
from bot.store.decisions.replies import replies
from bot.store.results.triages import triages
from bot.store.tracker import search
from bot.store.tracker.issues import issues
from bot.store.tracker.listings import label_text, listing_of, listings, visible

HELD = "held"

_GROUP = (listings.c.held, listings.c.next_action)
_COMMENTED_ONCE = sa.exists().where(listing_of(replies), replies.c.first_posted_at.is_not(None))
_APPROVED = sa.exists().where(
    listing_of(actions), actions.c.latest, actions.c.kind == "post", actions.c.state == "done"
)
# A Post of labels alone counts too.
_POSTED = listings.c.posted | (~listings.c.held & _APPROVED & ~_COMMENTED_ONCE)


@dataclass(frozen=True)
class Filters:
    search: str = ""
    state: str = "open"  # or "closed", "all", or "done" for those dismissed
    kind: str = ""
    verdict: str = ""
    label: str = ""
    posting: str = ""  # "posted", "unposted", or with an action that is "pending" or has "failed"
    owner: str = ""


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
    suggested_labels: list[str]
    posted: bool
    unfinished: str | None  # "failed" or "pending", if any of its actions is


def numbers_by_action(
    db: Database, repo: str, filters: Filters, *, with_held: bool
) -> dict[str, NDArray[np.int64]]:
    """The matching issues' numbers for each next action, newest first, from one query."""
    # Joined into one text a group, since a row for each issue costs several times the query.
    joined = sa.func.aggregate_strings(sa.cast(listings.c.number, sa.Text), ",")
    query = sa.select(*_GROUP, joined).group_by(*_GROUP)
    query = query.where(
        listings.c.repo == repo, visible(with_held), *_conditions(db, repo, filters)
    )
    texts = defaultdict(list)
    for held, action, text in db.rows(query):
        texts[HELD if held else action].append(text)
    return {
        action: np.sort(np.fromstring(",".join(parts), np.int64, sep=","))[::-1]
        for action, parts in texts.items()
    }


def rows(db: Database, repo: str, numbers: Sequence[int]) -> Iterator[Row]:
    """The inbox rows of these issues, in the order given."""
    query = sa.select(
        *issues.c["number", "title", "author", "state", "labels", "created_at"],
        *listings.c["next_action", "kind", "verdict", "held", "rejected"],
        _POSTED.label("posted"),
        *triages.c["finding", "version", "error"],
        triages.c.labels.label("suggested_labels"),
    )
    query = query.join_from(issues, listings, listing_of(issues))
    query = query.outerjoin(triages, listing_of(triages))
    for start in range(0, len(numbers), 500):
        batch = numbers[start : start + 500]
        unfinished = _unfinished(db, repo, batch)
        chosen = query.where(issues.c.repo == repo, issues.c.number.in_(batch))
        with db.begin() as connection:
            found = connection.execute(chosen).mappings()
            by_number = {row.number: _row(row, unfinished.get(row.number)) for row in found}
        yield from (by_number[number] for number in batch if number in by_number)


def open_counts(db: Database, repo: str, *, with_held: bool) -> dict[str, int]:
    """Open issues that are not dismissed, by next action."""
    groups = numbers_by_action(db, repo, Filters(), with_held=with_held)
    return {action: len(found) for action, found in groups.items()}


def owners(db: Database, repo: str, *, with_held: bool) -> list[str]:
    """Those that some issue has, in lower case."""
    query = sa.select(listings.c.owners).distinct().where(listings.c.repo == repo)
    texts = db.scalars(query.where(listings.c.owners > "", visible(with_held)))
    return sorted({owner for text in texts for owner in text.split()})


def has_issues(db: Database, repo: str) -> bool:
    return bool(db.scalar(sa.select(sa.exists().where(issues.c.repo == repo))))


def verdict_counts(
    db: Database, repo: str, *, with_held: bool
) -> dict[tuple[str, str | None], int]:
    """By verdict and obstacle. A sweep's approved results are left out: all of them reproduced."""
    kind = (listings.c.verdict, listings.c.obstacle)
    query = sa.select(*kind, sa.func.count()).group_by(*kind)
    query = query.where(listings.c.repo == repo, ~listings.c.swept, visible(with_held))
    found = db.rows(query.where(listings.c.verdict.is_not(None)))
    return {(verdict, obstacle): count for verdict, obstacle, count in found}


def latest_triaged(db: Database, repo: str, limit: int) -> dict[int, bool]:
    """Whether each of the newest triaged issues gets a comment, but for the held and the swept."""
    query = sa.select(triages.c.number, listings.c.commented).join(listings, listing_of(triages))
    query = query.where(triages.c.repo == repo, ~listings.c.swept, ~listings.c.held)
    latest = db.rows(query.order_by(triages.c.number.desc()).limit(limit))
    return {row.number: row.commented for row in latest}


def reply_times(db: Database, repo: str, limit: int) -> list[tuple[str, float]]:
    """When each of the latest issues that the bot answered unasked was opened, and answered."""
    same = (issues.c.repo == replies.c.repo) & (issues.c.number == replies.c.number)
    times = (issues.c.created_at, replies.c.first_posted_at)
    query = sa.select(*times).select_from(replies.join(issues, same))
    query = query.where(replies.c.repo == repo, replies.c.timed, *(t.is_not(None) for t in times))
    latest = db.rows(query.order_by(replies.c.number.desc()).limit(limit))
    return [(opened, answered) for opened, answered in latest]


def _unfinished(db: Database, repo: str, numbers: Sequence[int] | None = None) -> dict[int, str]:
    """For each issue with an action that has "failed", or else with one that is "pending"."""
    found = sorted(
        unfinished_actions(db, repo, numbers), key=lambda action: action.state == "failed"
    )
    return {action.number: action.state for action in found}


def _row(stored: sa.RowMapping, unfinished: str | None) -> Row:
    row = dict(stored)
    held, rejected = row.pop("held"), row.pop("rejected") or ""
    suggested = row["suggested_labels"] or ()
    row["suggested_labels"] = [name for name in suggested if label_text([name]) not in rejected]
    row["next_action"] = HELD if held else row["next_action"]
    return Row(**row, unfinished=unfinished)


def _conditions(db: Database, repo: str, filters: Filters) -> Iterator[sa.ColumnElement[bool]]:
    state = listings.c.state
    yield state == filters.state if filters.state in ("open", "closed") else state.is_not(None)
    if filters.state in ("open", "done"):
        yield listings.c.dismissed if filters.state == "done" else ~listings.c.dismissed
    if filters.kind:
        yield listings.c.kind == filters.kind
    if filters.verdict:
        yield listings.c.verdict == filters.verdict
    if filters.posting in ("posted", "unposted"):
        yield _POSTED if filters.posting == "posted" else ~_POSTED
    elif filters.posting in ("pending", "failed"):
        found = _unfinished(db, repo)
        yield listings.c.number.in_([n for n in found if found[n] == filters.posting])
    if filters.owner:
        yield listings.c.owners.contains(label_text([filters.owner]), autoescape=True)
    if filters.label:
        on, suggested, rejected = (
            sa.func.coalesce(column, "").contains(label_text([filters.label]), autoescape=True)
            for column in listings.c["labels", "suggested", "rejected"]
        )
        yield on | (suggested & ~rejected)
    yield from search.matching(db, filters.search)
