"""Reads a repository's issues, comments and duplicate marks in bulk."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from bot.github.client import Client
from bot.github.errors import GitHubError, RefusedError, UnavailableError

_MARKS_BATCH = 50  # larger pages silently lose timeline items
_LARGEST_PAGE, _SMALLEST_PAGE = 100, 6
_PAGES_TO_GROW = 10

MARKS_QUERY = """
query($ids: [ID!]!) {
  nodes(ids: $ids) {
    ... on Issue {
      number
      duplicateOf { ...place }
      timelineItems(last: 9, itemTypes: [MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT]) {
        nodes {
          __typename
          ... on MarkedAsDuplicateEvent { canonical { ...place } duplicate { ...place } }
          ... on UnmarkedAsDuplicateEvent { canonical { ...place } duplicate { ...place } }
        }
      }
    }
  }
}
fragment place on Issue { number repository { nameWithOwner } }
"""
COUNT_QUERY = """
query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { issues { totalCount } }
}
"""


@dataclass(frozen=True)
class Cursor:
    """Where a listing by time of update carries on."""

    since: str | None = None
    link: str | None = None
    size: int = _LARGEST_PAGE


def changed_items(
    client: Client, path: str, start: Cursor, *, by_cursor: bool, **query: str
) -> Iterator[tuple[list[Any], Cursor, bool]]:
    """Pages in order of update, each with the place after it and whether it is the last.

    A listing by page number shifts when an item is updated, and stops at 30,000. So it is started
    again from the last time seen, and its link is followed only among items of the same second.
    Neighbouring pages may overlap. GitHub times out on large pages of a long listing, so a page
    that fails is asked for smaller.
    """
    place, served = start, 0
    while True:
        try:
            answer = (
                client.page(place.link)
                if place.link
                else client.page(
                    path,
                    sort="updated",
                    direction="asc",
                    per_page=place.size,
                    since=place.since,
                    **query,
                )
            )
        except UnavailableError:
            if place.size <= _SMALLEST_PAGE:
                raise
            place, served = Cursor(place.since, size=max(place.size // 4, _SMALLEST_PAGE)), 0
            continue
        except RefusedError as error:
            if not place.link or place is not start or error.status not in (400, 422):
                raise
            place = Cursor(place.since)  # the saved cursor has expired
            continue
        items = answer.data
        since = max(_just_before(items[-1]["updated_at"]), place.since or "") if items else None
        stuck = since is None or since == place.since
        served += 1
        grows = served % _PAGES_TO_GROW == 0 and place.size < _LARGEST_PAGE and not stuck
        link = answer.next if (by_cursor or stuck) and not grows else None
        place = Cursor(since or place.since, link, min(place.size * (1 + grows), _LARGEST_PAGE))
        yield items, place, answer.next is None
        if answer.next is None:
            return


def count_issues(client: Client, repo: str) -> int | None:
    owner, _, name = repo.partition("/")
    try:
        found = client.graphql(COUNT_QUERY, owner=owner, name=name)["repository"]
    except GitHubError:
        return None
    return int(found["issues"]["totalCount"]) if found else None


def duplicate_marks(client: Client, repo: str, node_ids: Sequence[str]) -> dict[int, int | None]:
    """Fetches the issue that each one was marked a duplicate of, or None. It needs GraphQL."""
    marks = {}
    for start in range(0, len(node_ids), _MARKS_BATCH):
        nodes = client.graphql(MARKS_QUERY, ids=list(node_ids[start : start + _MARKS_BATCH]))
        for issue in filter(None, nodes["nodes"]):
            if issue["duplicateOf"]:
                marks[issue["number"]] = _number_in(repo, issue["duplicateOf"])
            else:
                marks[issue["number"]] = _marked_by_comment(client, repo, issue)
    return marks


def _marked_by_comment(client: Client, repo: str, issue: Any) -> int | None:
    """A "Duplicate of #N" comment sets no `duplicateOf`, and leaves only an event.

    The original gets such an event too, and its two sides have been seen swapped. So the event says
    which issues are meant, and only the comment says which of them is the duplicate.
    """
    paired: set[int | None] = set()
    for event in filter(None, issue["timelineItems"]["nodes"]):
        sides = {_number_in(repo, event.get(side)) for side in ("canonical", "duplicate")}
        paired = (
            paired | sides if event["__typename"] == "MarkedAsDuplicateEvent" else paired - sides
        )
    if not (paired := paired - {None, issue["number"]}):
        return None
    named = re.compile(
        rf"(?i)\bduplicate of\s+(?:\S*{re.escape(repo)})?(?:#|/issues/)(\d{{1,9}})\b"
    )
    comments = client.items(f"/repos/{repo}/issues/{issue['number']}/comments")
    said = [int(n) for comment in comments for n in named.findall(comment["body"] or "")]
    return next((number for number in reversed(said) if number in paired), None)


def _number_in(repo: str, issue: Any) -> int | None:
    return issue["number"] if issue and issue["repository"]["nameWithOwner"] == repo else None


def _just_before(moment: str) -> str:
    return (datetime.fromisoformat(moment) - timedelta(seconds=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
