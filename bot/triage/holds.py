"""When an issue is held as a possible vulnerability, and what a release covers.

Signs and findings are compared as digests, so that a stored hold quotes nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from bot.store.core import Database
from bot.store.decisions import audit
from bot.store.decisions.holds import FIRMNESS, Cause, Hold, get_hold, place_hold
from bot.triage.compose import compose
from bot.triage.values import Triage
from classifiers.reading.vulnerability import digest, post_signs, reported_signs
from classifiers.thread import Comment, Thread

IsMaintainer = Callable[[Comment], bool]


def seems_a_maintainer(comment: Comment) -> bool:
    """Whether the author may be a maintainer. It is no proof, but enough to hold an issue."""
    return comment.author_association in ("OWNER", "MEMBER", "COLLABORATOR")


def check_thread(
    db: Database, thread: Thread, is_maintainer: IsMaintainer = seems_a_maintainer
) -> None:
    """Holds the issue if its reporter or a maintainer speaks of a vulnerability anew.

    A cause that was noted from the thread's past holds it too, until a person has dealt with it.
    """
    assert thread.number is not None
    hold = get_hold(db, thread.repo, thread.number)
    present = signs_in(thread, is_maintainer)
    causes = [cause for sign, cause in present.items() if sign not in (hold.cleared or ())]
    causes += filter(None, (hold.signs or {}).values())
    if causes:
        _hold(db, thread.repo, thread.number, max(causes, key=FIRMNESS.__getitem__))


def signs_in(thread: Thread, is_maintainer: IsMaintainer) -> dict[str, Cause]:
    """The cause for each sign that the reporter or a maintainer gave, the reporter's first."""
    signs: dict[str, Cause] = dict.fromkeys(reported_signs(thread), "report")
    for comment in _said(thread):
        if (new := post_signs(comment.body).difference(signs)) and is_maintainer(comment):
            signs.update(dict.fromkeys(new, "warning"))
    return signs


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
    return {*_findings(triage), *signs_in(thread, lambda comment: True)}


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
    return map(digest, facts)
