"""Removes an issue or a repository that is gone from GitHub, with all that was copied from it.

Each can be repeated, and removes the thing itself last, so that a crash leaves work to be found.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from bot.history.error_reports import level_stored_history
from bot.store.core import Database
from bot.store.decisions.error_groups import delete_moves
from bot.store.decisions.replies import get_reply
from bot.store.queue import jobs
from bot.store.queue.budgets import forget_old_spending
from bot.store.results.triages import get_triage
from bot.store.sessions import end_sessions_within
from bot.store.tracker import issues, repositories
from bot.store.tracker.bookmarks import get_bookmark, save_bookmark
from bot.store.tracker.mentions import Document, restate_triage, rewrite_mentions, rewrite_samples
from bot.store.tracker.removals import note_earlier_text, pending_issues
from bot.store.tracker.search import compact_index
from bot.triage.compose import compose
from bot.triage.holds import unheld
from bot.triage.records import from_document, summarise, to_document
from bot.triage.values import Triage
from classifiers.thread import Thread

_ERASED = "erased until"  # a revision: the issues deleted by then have been gone over again


def forget_issues(db: Database, repo: str, numbers: Collection[int]) -> None:
    """Deletes the issues, their jobs, and their titles and fixes from other issues' records."""
    _erase(db, repo, numbers)
    level_stored_history(db, repo)
    compact_index(db)


def forget_repository(db: Database, repo: str) -> None:
    """Deletes its data, its jobs, the links to it, and the sessions that served only for it."""
    stored = repositories.get_repository(db, repo)
    github_id = stored.github_id if stored else None
    _drop_mentions(db, repo, None)
    jobs.drop_idle_jobs(db, repo, github_id)
    if github_id:
        others = {r.github_id for r in repositories.list_repositories(db) if r.repo != repo}
        end_sessions_within(db, github_id, others)
    repositories.delete_repository(db, repo)
    jobs.blank_finished_jobs(db)
    forget_old_spending(db)
    compact_index(db)


def forget_leftovers(db: Database) -> None:
    """Removes what a job stored about an issue while it was being deleted, and edited-out text."""
    for repo in (repository.repo for repository in repositories.list_repositories(db)):
        if deleted := issues.deleted_since(db, repo, get_bookmark(db, repo, _ERASED) or 0):
            _erase(db, repo, deleted)
            save_bookmark(db, repo, _ERASED, max(deleted.values()))
        level_stored_history(db, repo)
    jobs.blank_finished_jobs(db)
    compact_index(db)


@contextmanager
def undone_if_uninstalled(db: Database, repo: str | None) -> Iterator[None]:
    """Deletes what the block stores for a repository that is forgotten while it runs."""
    before = repositories.get_repository(db, repo) if repo else None
    try:
        yield
    finally:
        if before and before.github_id:
            after = repositories.get_repository(db, before.repo)
            if after is None or after.github_id is None:  # saving an issue makes a bare row
                repositories.delete_repository(db, before.repo)


def cited_issues(triage: Triage) -> set[tuple[str, int]]:
    """The other issues that its comment may link or take a fix from."""
    cited = {(k.repo, k.number) for k in triage.assessment.related if k.relation != "candidate"}
    sources = (fix.suggestion for fix in (triage.evidence.fixes if triage.evidence else ()))
    return cited | {(each.repo, each.number) for each in sources if each.repo and each.number}


def _erase(db: Database, repo: str, numbers: Collection[int]) -> None:
    _erase_borrowed_text(db, repo, numbers)
    _drop_mentions(db, repo, numbers)
    rewrite_samples(db, repo, numbers, lambda sample: None)
    delete_moves(db, repo, [f"issue-{number}" for number in numbers])
    jobs.drop_issue_jobs(db, repo, numbers)
    for number in numbers:
        issues.delete_issue(db, repo, number)


def _erase_borrowed_text(db: Database, repo: str, numbers: Collection[int]) -> None:
    """As if it had all been edited out, so that posts which quote its fixes lose them too."""
    known = {*pending_issues(db), *((repo, number) for number in numbers)}
    for thread in issues.get_threads(db, repo, numbers).values():
        note_earlier_text(db, thread, Thread(repo, thread.number, ""))
    for borrower in set(pending_issues(db)) - known:
        jobs.add_job(db, "triage", "fast", *borrower)  # which has its posts scrubbed


def _drop_mentions(db: Database, repo: str, numbers: Collection[int] | None) -> None:
    for issue in rewrite_mentions(db, repo, numbers, lambda mention: None, _recomposed):
        if triage := from_document(get_triage(db, *issue)):
            restate_triage(db, *issue, summarise(unheld(triage)))
            if (reply := get_reply(db, *issue)).posted and reply.comment != triage.comment:
                jobs.add_job(db, "triage", "fast", *issue)  # which edits the comment


def _recomposed(old: Document, new: Document) -> Document:
    """A triage with the comment that is left; any other document as it is."""
    before, after = from_document(old), from_document(new)
    if not before or not after or cited_issues(before) == cited_issues(after):
        return new
    release = not before.held
    unasked = compose(before.assessment, before.evidence, release=release)
    requested = before.comment is not None and unasked.comment is None
    return to_document(
        compose(after.assessment, after.evidence, release=release, requested=requested)
    )
