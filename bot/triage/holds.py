"""When an issue is held as a possible vulnerability, and what a release covers.

Signs and findings are compared as digests, so that a stored hold quotes nothing.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import replace

from bot.store import audit
from bot.store.database import Database
from bot.store.holds import Cause, Hold, get_hold, place_hold
from bot.triage.compose import compose
from bot.triage.values import Triage
from classifiers.reading.prose import own_prose
from classifiers.reading.topics import read_topics, shows_memory_corruption
from classifiers.thread import Comment, Thread

IsMaintainer = Callable[[Comment], bool]


def seems_a_maintainer(comment: Comment) -> bool:
    """Whether the author may be a maintainer. It is no proof, but enough to hold an issue."""
    return comment.author_association in ("OWNER", "MEMBER", "COLLABORATOR")


def check_thread(
    db: Database, thread: Thread, is_maintainer: IsMaintainer = seems_a_maintainer
) -> None:
    """Holds the issue if its reporter or a maintainer speaks of a vulnerability anew."""
    assert thread.number is not None
    cleared = get_hold(db, thread.repo, thread.number).cleared or ()
    if any(_signs(post).difference(cleared) for post in (thread.title, *thread.reporter_posts)):
        _hold(db, thread.repo, thread.number, "report")
    elif any(_signs(c.body).difference(cleared) and is_maintainer(c) for c in _said(thread)):
        _hold(db, thread.repo, thread.number, "warning")


def check_triage(db: Database, triage: Triage) -> None:
    """Holds a suspected vulnerability, and a released one of which more has been found."""
    repo, number = triage.assessment.repo, triage.assessment.number
    assert number is not None
    cleared = get_hold(db, repo, number).cleared
    if cleared is None and "vulnerability" in triage.assessment.report.topics:
        _hold(db, repo, number, "report")
    elif cleared is not None and set(_findings(triage)).difference(cleared):
        _hold(db, repo, number, "findings")


def covered_by_release(thread: Thread, triage: Triage) -> set[str]:
    """The signs in this thread and the findings of this triage, which a maintainer has seen."""
    posts = (thread.title, thread.body, *(comment.body for comment in _said(thread)))
    return {*_findings(triage), *(sign for post in posts for sign in _signs(post))}


def under(hold: Hold, triage: Triage) -> Triage:
    """The triage as the stored hold leaves it, whatever its text says."""
    if hold.held:
        guesses = tuple(replace(guess, apply=False) for guess in triage.assessment.labels)
        return Triage(triage.assessment, triage.evidence, guesses, None, held=True)
    return triage if hold.cleared is None else unheld(triage)


def unheld(triage: Triage) -> Triage:
    return compose(triage.assessment, triage.evidence, release=True) if triage.held else triage


def _hold(db: Database, repo: str, number: int, cause: Cause) -> None:
    if place_hold(db, repo, number, cause, audit.BOT):
        audit.record(db, repo, number, audit.BOT, "held it")


def _said(thread: Thread) -> Iterator[Comment]:
    return (comment for comment in thread.comments if not comment.by_bot)


def _signs(post: str) -> set[str]:
    """The lines that speak of a vulnerability, so that mending a typo elsewhere changes none."""
    # Most posts have no such word, and finding their prose costs more than looking for one.
    if not (_speaks_of_one(post) and _speaks_of_one(own_prose(post), post)):
        return set()
    lines = [line.strip() for line in post.splitlines()]
    return set(map(_digest, [line for line in lines if _speaks_of_one(line)] or lines))


def _speaks_of_one(prose: str, post: str | None = None) -> bool:
    pieces = (prose[start : start + 10_000] for start in range(0, len(prose), 9_900))
    said = any("vulnerability" in read_topics("", piece, None, None) for piece in pieces)
    return said or shows_memory_corruption(post or prose)


def _findings(triage: Triage) -> Iterator[str]:
    assessment, evidence = triage.assessment, triage.evidence
    code = assessment.report.snippet.code if assessment.report.snippet else ""
    facts = [f"code {code}"] if code else []
    facts += [f"rule {assessment.known_error.id}"] if assessment.known_error else []
    if evidence:
        facts += [f"run {run.version} {run.verdict} {code}" for run in evidence.runs]
        facts += [f"fix {fix.brief}" for fix in evidence.fixes if fix.verified]
        facts += [f"change {change.statement}" for change in evidence.changes]
        facts += [f"commit {run.commit} {run.verdict}" for run in evidence.commit_runs]
    return map(_digest, facts)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
