"""Stores what the command line found, where the dashboard has that issue."""

from bot.store.core import Database
from bot.store.decisions.holds import get_hold
from bot.store.tracker.issues import get_thread, save_threads
from bot.triage.holds import check_thread, under
from bot.triage.records import load_triage, record_triage
from bot.triage.values import Triage
from classifiers.thread import Thread


def keep_triage(db: Database, thread: Thread, triage: Triage, *, live: bool) -> Triage:
    """Stores a stored issue's triage for the dashboard, and returns it with any hold applied.

    A `live` thread is fresh from GitHub. One from a file counts only if it is the stored one.
    """
    repo, number = thread.repo, thread.number
    stored = get_thread(db, repo, number) if number is not None else None
    if number is None or stored is None or not (live or stored.digest == thread.digest):
        return triage
    if live:
        save_threads(db, [thread])
    check_thread(db, thread)
    earlier = load_triage(db, repo, number)
    same = earlier and earlier.assessment.thread_digest == thread.digest
    # A look without a run takes the place neither of a run nor of one that is on its way.
    if not (earlier and same and earlier.assessment.request and not triage.assessment.request):
        record_triage(db, triage)
    return under(get_hold(db, repo, number), triage)
