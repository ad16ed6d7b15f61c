"""Finds triages and sweep results that quote text which their thread lost unnoticed.

The store notices each loss as it happens, so a repository's records are gone over only once.
"""

from dataclasses import replace

from bot.history.sweep_approval import swept_triage
from bot.store.core import Database
from bot.store.results.triages import numbers_with_results
from bot.store.tracker.bookmarks import get_bookmark, save_bookmark
from bot.store.tracker.issues import get_thread
from bot.store.tracker.removals import note_earlier_text
from bot.triage.records import load_triage
from bot.triage.values import Assessment
from classifiers.removal import strings_in
from classifiers.thread import Comment, Thread

_CHECKED = "records match their threads"


def erase_outdated_records(db: Database, repo: str) -> None:
    if get_bookmark(db, repo, _CHECKED):
        return
    for number in numbers_with_results(db, repo):
        thread = get_thread(db, repo, number)
        for triage in (load_triage(db, repo, number), swept_triage(db, repo, number)):
            if thread and triage and not _has_only_grown(thread, triage.assessment):
                note_earlier_text(db, _as_assessed(thread, triage.assessment), thread)
    save_bookmark(db, repo, _CHECKED, True)


def _has_only_grown(thread: Thread, assessment: Assessment) -> bool:
    earlier = (thread.comments[:count] for count in range(len(thread.comments), -1, -1))
    return any(replace(thread, comments=c).digest == assessment.thread_digest for c in earlier)


def _as_assessed(thread: Thread, assessment: Assessment) -> Thread:
    """As much of the earlier thread as the assessment kept, all as the reporter's."""
    report, request = assessment.report, assessment.request
    texts = [report.error.line if report.error else "", report.error_output or ""]
    texts += strings_in([(fix.code, fix.diff, fix.replace) for fix in report.suggestions])
    if request:
        texts += [request.text, *request.replies]
    elif report.snippet:
        texts.append(report.snippet.code)
    author = thread.author or "reporter"
    comments = tuple(Comment(text, author) for text in texts)
    return replace(thread, title=assessment.title, author=author, comments=comments)
