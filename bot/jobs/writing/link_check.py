"""The last check before a comment is written: that the issues which it cites are still there."""

from collections import defaultdict

from bot.github.absence import gone_issues
from bot.history.erasure import cited_issues, forget_issues
from bot.jobs.context import Postponed, RepoScope
from bot.store.tracker.issues import deleted_since
from bot.store.tracker.roll_calls import get_roll_call
from bot.triage.values import Triage


def check_links(scope: RepoScope, number: int, triage: Triage) -> None:
    """Forgets each cited issue that is gone, and then has the job start again without it.

    GitHub is asked only between a restore and the end of its sync; else the store knows.
    """
    cited, stale = defaultdict(set), False
    for repo, other in cited_issues(triage):
        cited[repo].add(other)
    for repo, numbers in cited.items():
        gone = numbers & deleted_since(scope.db, repo, 0).keys()
        if get_roll_call(scope.db, repo).in_doubt:
            witness = number if repo == scope.repo else None
            gone.update(gone_issues(scope.client, repo, numbers - gone, witness))
        if gone:
            forget_issues(scope.db, repo, gone)
            stale = True
    if stale:
        raise Postponed(0, "an issue that it links is gone")
