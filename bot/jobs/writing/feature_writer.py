"""The writer's issue type, label suggestions and assignee.

Each is written once at most, and never where a person has had a say.
"""

from bot.github import triage_features as github
from bot.github.issues import LiveIssue
from bot.jobs.context import RepoScope
from bot.jobs.writing.label_plan import folded
from bot.jobs.writing.label_writer import stored_label_state
from bot.jobs.writing.write_log import WriteLog
from bot.store.decisions.offers import get_offers, save_offers
from bot.store.tracker.issues import get_threads, newest_numbers
from bot.triage.values import Triage
from classifiers.labels.guess import LabelGuess
from classifiers.labels.vocabulary import family_of, kind_of, label_for_kind

_RECENT_ISSUES = 30  # one of which must have a type, as every organisation has some on offer
_LEAST_SCORE = 0.4
_MOST_SUGGESTIONS = 3
_LONGEST_RATIONALE = 250


def write_features(
    scope: RepoScope, issue: LiveIssue, triage: Triage, settled: bool, written: WriteLog
) -> None:
    config = triage.assessment.config
    if triage.held or issue.thread.state != "open":
        return
    if config.stages.labels and config.labels.type:
        with written.alone("type"):
            _write_type(scope, issue, triage, written)
    if config.stages.labels and config.labels.suggest and settled:
        with written.alone("suggestions"):
            _write_suggestions(scope, issue, triage, written)
    if config.owners.assign and settled:
        with written.alone("assignee"):
            _write_assignee(scope, issue, triage, written)


def _write_type(scope: RepoScope, issue: LiveIssue, triage: Triage, written: WriteLog) -> None:
    db, place = scope.db, (scope.repo, issue.number)
    if issue.thread.issue_type or not _is_sure_of_kind(triage) or get_offers(db, *place, "type"):
        return
    recent = get_threads(db, scope.repo, newest_numbers(db, scope.repo, _RECENT_ISSUES))
    if not any(thread.issue_type for thread in recent.values()):
        return
    types = github.fetch_issue_types(scope.client, scope.repo)
    name = label_for_kind(triage.assessment.kind, types)
    if name and not github.has_event(scope.client, *place, ("issue_type",)):
        written.check()
        save_offers(db, *place, "type", [name])  # first, so that it is never taken for a person's
        if github.set_issue_type(scope.client, *place, name):
            written.note(scope, issue.number, "set the type", name)


def _is_sure_of_kind(triage: Triage) -> bool:
    assessment, evidence = triage.assessment, triage.evidence
    return assessment.sure_of_kind or bool(evidence and evidence.verdict == "reproduced")


def _write_suggestions(
    scope: RepoScope, issue: LiveIssue, triage: Triage, written: WriteLog
) -> None:
    place = scope.repo, issue.number
    guesses = _worth_suggesting(scope, issue, triage)
    if not guesses or get_offers(scope.db, *place, "label"):
        return
    if github.has_label_suggestions(scope.client, *place) is False:
        written.check()
        github.suggest_labels(scope.client, *place, list(map(_as_suggestion, guesses)))
        for guess in guesses:
            written.note(scope, issue.number, "suggested the label", guess.name)
    save_offers(scope.db, *place, "label", [guess.name for guess in guesses])


def _worth_suggesting(scope: RepoScope, issue: LiveIssue, triage: Triage) -> list[LabelGuess]:
    """The best of each family that the issue has no label of."""
    state = stored_label_state(scope.db, issue.thread)
    wanted = folded(state.available) - state.removed_by_others - set(state.corrections)
    applied = [*state.present, *(guess.name for guess in triage.labels if guess.apply)]
    taken, chosen = set(map(_group, applied)), []
    for guess in sorted(triage.labels, key=lambda guess: -guess.score):
        # A score of 1 that is not applied is a rule's doing, such as a version on a question.
        likely = _LEAST_SCORE <= guess.score < 1 and guess.name.casefold() in wanted
        if likely and _group(guess.name) not in taken:
            taken.add(_group(guess.name))
            chosen.append(guess)
    return chosen[:_MOST_SUGGESTIONS]


def _group(label: str) -> str:
    return family_of(label) or ("(kind)" if kind_of(label) else label.casefold())


def _as_suggestion(guess: LabelGuess) -> dict[str, str]:
    confidence = "high" if guess.score >= 0.8 else "medium" if guess.score >= 0.6 else "low"
    rationale = guess.why.replace("@", "@\u200b")[:_LONGEST_RATIONALE]
    return {"name": guess.name, "rationale": rationale, "confidence": confidence}


def _write_assignee(scope: RepoScope, issue: LiveIssue, triage: Triage, written: WriteLog) -> None:
    """The first owner who is a person, since a team can't be assigned."""
    place, ownership = (scope.repo, issue.number), triage.assessment.ownership
    people = [
        o[1:] for o in (ownership.owners if ownership else ()) if o[0] == "@" and "/" not in o
    ]
    if not people or issue.assigned or get_offers(scope.db, *place, "assignee"):
        return
    if not github.has_event(scope.client, *place, ("assigned", "unassigned")):
        for login in people[:3]:
            written.check()
            if github.assign(scope.client, *place, login):
                written.note(scope, issue.number, "assigned", login)
                break
    save_offers(scope.db, *place, "assignee", people)
