"""Copies a repository's history from GitHub: resumable after every page, and then incremental."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from bot.github.client import Client
from bot.github.errors import NotFoundError, RefusedError
from bot.github.history import Cursor, changed_items, duplicate_marks
from bot.github.issues import fetch_comments, read_comments, with_comments
from bot.github.repositories import fetch_forms
from bot.history.sync_deletions import is_roll_call_due, note_roll_call_done, roll_call_steps
from bot.history.sync_repository import refresh_codeowners, refresh_project
from bot.store.core import Database
from bot.store.tracker import issues
from bot.store.tracker.bookmarks import get_bookmark, save_bookmark
from bot.store.tracker.repositories import save_repository
from bot.store.tracker.roll_calls import doubt_issues
from classifiers.issue_format import IssueFormatError, thread_from_json
from classifiers.thread import Thread

Stage = Literal["issues", "comments", "changes", "deletions"]

# Renamed when stored issues must all be read again, as they were for their duplicate marks.
_BOOKMARK = "sync 2"


@dataclass(frozen=True)
class Step:
    """One page, which is stored by the time that this is yielded."""

    stage: Stage
    count: int
    notes: tuple[str, ...] = ()


def start_over(db: Database, repo: str) -> None:
    save_bookmark(db, repo, _BOOKMARK, None)
    doubt_issues(db, repo)


def sync_steps(db: Database, client: Client, repo: str) -> Iterator[Step]:
    """Fetches and stores a page at each step. Calling it again resumes where it stopped.

    The first sync reads all issues and then all comments, a hundred to a request. Later ones read
    each changed issue's comments by themselves, which also finds those that were deleted. Last,
    it drops the stored issues that GitHub says are gone.
    """
    if first := not (get_bookmark(db, repo, _BOOKMARK) or issues.count_issues(db, repo)):
        note_roll_call_done(db, repo)  # nothing is stored, so nothing is gone
    yield from _copying_steps(db, client, repo)
    if not first and is_roll_call_due(db, client, repo):
        yield from (Step("deletions", count) for count in roll_call_steps(db, client, repo))


def _copying_steps(db: Database, client: Client, repo: str) -> Iterator[Step]:
    _, problems = refresh_project(db, client, repo)
    refresh_codeowners(db, client, repo)
    save_repository(db, repo, forms=fetch_forms(client, repo))
    mark = get_bookmark(db, repo, _BOOKMARK) or {"stage": "issues", "issues": {}, "comments": {}}
    yield Step(mark["stage"], 0, tuple(problem.reason for problem in problems))

    def advance(**changes: object) -> None:
        mark.update(changes)
        save_bookmark(db, repo, _BOOKMARK, mark)

    if (stage := mark["stage"]) != "comments":
        start, path = Cursor(**mark["issues"]), f"/repos/{repo}/issues"
        for page, place, last in changed_items(client, path, start, by_cursor=True, state="all"):
            step = _store_issues(db, client, repo, page, stage)
            advance(issues=asdict(place), stage="comments" if last and stage == "issues" else stage)
            yield step
        if stage == "changes":
            return
        yield Step("comments", 0)
    start, path = Cursor(**mark["comments"]), f"/repos/{repo}/issues/comments"
    try:
        for page, place, last in changed_items(client, path, start, by_cursor=False):
            count = _store_comments(db, repo, page)
            advance(comments=asdict(place), stage="changes" if last else "comments")
            yield Step("comments", count)
    except NotFoundError:  # a server without that listing: go over the issues one by one
        advance(stage="changes", issues={})
        yield from _copying_steps(db, client, repo)


def with_marks(
    client: Client, repo: str, threads: dict[str, Thread]
) -> tuple[list[Thread], tuple[str, ...]]:
    """Threads, given by node id, with the original of each duplicate; and what went wrong."""
    closed = [node for node, thread in threads.items() if thread.state == "closed"]
    try:
        marks = duplicate_marks(client, repo, closed)
    except RefusedError as error:
        return list(threads.values()), (f"duplicate marks can't be read: {error}",)
    marks |= {t.number or 0: None for t in threads.values() if t.state_reason == "reopened"}
    return [
        replace(t, duplicate_of=marks[t.number], unstated=t.unstated - {"duplicate_of"})
        if t.number in marks
        else t
        for t in threads.values()
    ], ()


def _store_issues(
    db: Database, client: Client, repo: str, page: Sequence[Any], stage: Stage
) -> Step:
    listed = [issue for issue in page if not issue.get("pull_request")]
    stored = issues.get_threads(db, repo, [issue["number"] for issue in listed])
    threads, notes = {}, []
    for issue in listed:
        old = stored.get(issue["number"])
        if old and (old.updated_at or "") > issue["updated_at"]:
            continue  # a webhook got there first
        try:
            thread = thread_from_json(issue, repo)
            if not issue["comments"]:
                thread = with_comments(thread, ())
            elif stage == "changes":
                thread = with_comments(thread, fetch_comments(client, repo, issue["number"]))
            threads[issue["node_id"]] = thread
        except (IssueFormatError, NotFoundError) as error:
            notes.append(f"#{issue['number']} was left out: {error}")
    marked, failed = with_marks(client, repo, threads)
    saved = issues.save_threads(db, marked)
    count = len(listed) if stage == "issues" else saved.added + saved.updated
    return Step(stage, count, (*notes, *failed))


def _store_comments(db: Database, repo: str, page: Sequence[Any]) -> int:
    arrived = defaultdict(list)
    for raw, comment in zip(page, read_comments(page), strict=True):
        arrived[int(raw["issue_url"].rpartition("/")[2])].append(comment)
    merged, count = [], 0
    for number, thread in issues.get_threads(db, repo, arrived).items():  # so no pull requests
        known = {c.id: c for c in thread.comments if c.id is not None}
        count += sum(comment.id not in known for comment in arrived[number])
        known |= {c.id: c for c in arrived[number] if c.id is not None}
        in_order = sorted(known.values(), key=lambda c: (c.created_at or "", c.id or 0))
        merged.append(with_comments(thread, in_order))
    issues.save_threads(db, merged)
    return count
