"""Brings an issue on GitHub to the state last decided.

It is told nothing but the issue, and reads what to do from the store as it goes. So a late or
repeated turn carries out the latest decision, and never an earlier one.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot.errors import ReprobotError
from bot.github import issues, triage_features
from bot.github.errors import RefusedError, UnavailableError
from bot.github.issues import IssueGoneError, LiveIssue
from bot.history.sweep_approval import records_mark
from bot.jobs.context import Postponed, RepoScope
from bot.jobs.deciding.decisions import settle_duplicates
from bot.jobs.deciding.drafts import Draft, is_settled, load_draft
from bot.jobs.deciding.label_decisions import note_label_decision
from bot.jobs.reading.issue_copy import read_issue
from bot.jobs.writing import notes, writer
from bot.jobs.writing.feature_writer import write_features
from bot.jobs.writing.label_plan import folded, status_labels
from bot.jobs.writing.label_writer import retract_labels, write_label, write_labels
from bot.jobs.writing.write_log import Superseded, WriteLog
from bot.masking import masked
from bot.store.decisions import actions, corrections
from bot.store.decisions.actions import APPROVALS, Action
from bot.store.decisions.holds import get_hold, release_hold
from bot.store.decisions.replies import get_reply, save_reply
from bot.store.results import sweeps
from bot.triage.holds import covered_by_release
from bot.triage.records import load_triage, record_triage, stored_project
from bot.triage.values import Triage


class ActionFailedError(ReprobotError):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


def carry_out_actions(scope: RepoScope, issue: LiveIssue) -> list[str]:
    """Carries out the issue's due actions, each failing alone, and returns what was changed."""
    tried: set[int] = set()
    changes: list[str] = []
    passing: Exception | None = None
    while action := _next_action(scope, issue.number, tried):
        if changes or passing:
            issue = read_issue(scope, issue.number)
            writer.observe(scope, issue)
        tried.add(action.id)
        written = WriteLog(stands=partial(actions.begin_action, scope.db, action))
        try:
            _attempt(scope, issue, action, written)
        except (UnavailableError, Postponed) as error:
            passing = error
        changes += written.changes
        settle_duplicates(scope.db, scope.repo, issue.number)
    if passing:
        raise passing
    return changes


def publish(
    scope: RepoScope, issue: LiveIssue, triage: Triage, *, settled: bool, comment: bool
) -> WriteLog:
    """Writes the bot's automatic labels and comment, unless a hold or a take-down stops it."""
    place = scope.db, scope.repo, issue.number
    written = WriteLog(stands=lambda: not get_hold(*place).held and not get_reply(*place).withdrawn)
    if get_hold(*place).held:
        written = WriteLog()
        with written.alone("labels"):
            retract_labels(scope, issue, status_labels(triage), written)
    elif written.stands():
        with suppress(Superseded):
            writer.write_triage(scope, issue, triage, written, settled=settled, comment=comment)
            write_features(scope, issue, triage, settled, written)
    return written


def _next_action(scope: RepoScope, number: int, tried: set[int]) -> Action | None:
    latest = actions.latest_actions(scope.db, scope.repo, number).values()
    due = [a for a in latest if a.kind in _STEPS and a.id not in tried]
    if any(a.state == "deferred" for a in due) and not _in_shadow(scope):
        return next(a for a in due if a.state in ("pending", "deferred"))
    return next((a for a in due if a.state == "pending"), None)


def _attempt(scope: RepoScope, issue: LiveIssue, action: Action, written: WriteLog) -> None:
    db = scope.db
    try:
        _STEPS[action.kind](scope, issue, action, written)
        if written.problems:
            raise RefusedError("; ".join(problem.reason for problem in written.problems))
    except Superseded:
        pass
    except ActionFailedError as failure:
        actions.move_action(db, action, "failed", failure.code)
    except IssueGoneError:
        raise
    except RefusedError as refusal:
        actions.move_action(db, action, "failed", "refused", str(refusal))
    else:
        if not actions.move_action(db, action, "done") and written.changes:
            _redo_successor(scope, action)


def _redo_successor(scope: RepoScope, action: Action) -> None:
    """Another process may have carried out a later decision before this write arrived."""
    later = actions.latest_actions(scope.db, scope.repo, action.number).get(action.subject)
    if later and later.id != action.id and later.kind in ("label", "take_down"):
        actions.move_action(scope.db, later, "pending", among=["done"])


def _post(scope: RepoScope, issue: LiveIssue, action: Action, written: WriteLog) -> None:
    place = scope.db, scope.repo, issue.number
    draft, triage = _as_approved(scope, issue, action)
    stands = written.stands
    written.stands = lambda: get_hold(*place).version == draft.hold.version and stands()
    if not action.begun:
        if not issue.own_comments:  # a maintainer's word brings back one that somebody deleted
            save_reply(*place, comment_id=None)
        if draft.reply.first_posted_at is None:
            save_reply(*place, timed=False)
    try:
        if action.kind == "release":  # if the comment is refused, no label gives the result away
            writer.write_comment(scope, issue, triage, is_settled(triage), written)
            write_labels(scope, issue, triage, is_settled(triage), written)
        else:
            writer.write_triage(scope, issue, triage, written, settled=is_settled(triage))
        if written.problems:
            return
        written.check()
    except Superseded:
        raise ActionFailedError("held") from None
    save_reply(*place, withdrawn=False, requested=draft.reply.requested or bool(triage.comment))
    if action.kind == "release":
        covered = covered_by_release(issue.thread, triage)
        release_hold(*place, draft.hold.version, action.actor, covered)
        actions.supersede(*place, ["hold"])
    if action.kind == "approve":
        record_triage(scope.db, triage, swept=True)
        sweeps.mark_approved(*place, action.actor)


def _as_approved(scope: RepoScope, issue: LiveIssue, action: Action) -> tuple[Draft, Triage]:
    """What the maintainer saw, if it is still what there is to say."""
    seen = action.content
    draft = load_draft(scope.db, scope.repo, issue.number, from_sweep=action.kind == "approve")
    assert draft is not None
    if writer.closed_to_writes(scope, issue):
        raise ActionFailedError("archived" if scope.repository.archived else "locked")
    if issue.comments_problem:
        raise RefusedError(issue.comments_problem)
    if draft.hold.version != seen["hold"]:
        raise ActionFailedError("held")
    if draft.reply.muted:
        raise ActionFailedError("muted")
    if draft.obstacle in ("newer", "not_fixed"):
        raise ActionFailedError(draft.obstacle)
    triage = draft.triage
    # An upgrade may reword a draft. Its migration notes the records that the approved words fit.
    if triage and seen.get("records") == records_mark(scope.db, scope.repo, issue.number):
        triage = replace(triage, comment=masked(seen["comment"]))
        seen = seen | {"comment": triage.comment}
    comment = triage.comment if triage else None
    now = {"thread": issue.thread.digest, "state": issue.thread.state, "comment": comment}
    if not triage or triage.assessment.thread_digest != seen["thread"] or seen != seen | now:
        raise ActionFailedError("changed")
    labels = tuple(
        replace(guess, apply=guess.apply and guess.name.casefold() in seen["labels"])
        for guess in triage.labels
    )
    return draft, replace(triage, labels=labels)


def _take_down(scope: RepoScope, issue: LiveIssue, action: Action, written: WriteLog) -> None:
    """Back to the comment and labels that the action names, which are usually none."""
    place = scope.db, scope.repo, issue.number
    held = get_hold(*place).held
    earlier = None if held else action.content["comment"]
    with written.alone("comment"):
        writer.withdraw_comment(scope, issue, earlier, written)
        if not earlier:
            sweeps.mark_approved(*place, None)
    if held or action.content.get("whole"):  # undoing a post leaves what that post did not write
        with written.alone("replies"):
            notes.withdraw_notes(scope, issue, written)
        with written.alone("checks"):
            notes.withdraw_checks(scope, issue.number, written)
    own = folded(corrections.get_bot_labels(*place))
    with written.alone("labels"):
        retract_labels(scope, issue, own - folded(action.content["labels"]), written)


def _hold(scope: RepoScope, issue: LiveIssue, action: Action, written: WriteLog) -> None:
    """A label that confirms the report comes off, and so does one that would get it closed."""
    triage = load_triage(scope.db, scope.repo, issue.number)
    if triage and triage.held:
        retract_labels(scope, issue, status_labels(triage), written)


def _label(scope: RepoScope, issue: LiveIssue, action: Action, written: WriteLog) -> None:
    db, repo, number = scope.db, scope.repo, issue.number
    label, present = action.content["label"], action.content["present"]
    if present != (label.casefold() in folded(issue.thread.labels)):
        project = stored_project(db, repo)
        if project.config.shadow and not action.content.get("public"):
            actions.move_action(db, action, "deferred")
            raise Superseded
        creates = present and label.casefold() not in folded(project.labels or ())
        if creates and not project.config.labels.create:
            raise ActionFailedError("no_label")
        event = issues.fetch_label_history(scope.client, repo, number).get(label.casefold())
        if event and event.actor != scope.me.login and event.at > action.at:
            note_label_decision(db, repo, number, label, event.added, event.actor)
            raise Superseded
    write_label(scope, issue, label, written, present=present, own=bool(action.content.get("own")))


def _close(scope: RepoScope, issue: LiveIssue, action: Action, written: WriteLog) -> None:
    reopens = bool(action.content.get("reopen"))
    if issue.thread.state == ("open" if reopens else "closed"):
        return
    if scope.repository.archived:
        raise ActionFailedError("archived")
    written.check()
    if reopens:
        triage_features.reopen(scope.client, scope.repo, issue.number)
        written.note(scope, issue.number, "reopened it")
    else:
        original = action.content["repo"], action.content["number"]
        triage_features.close_as_duplicate(scope.client, scope.repo, issue.number, original)
        written.note(scope, issue.number, "closed it as a duplicate of", action.content["name"])
    read_issue(scope, issue.number)


def _in_shadow(scope: RepoScope) -> bool:
    return stored_project(scope.db, scope.repo).config.shadow


_STEPS: dict[str, Callable[[RepoScope, LiveIssue, Action, WriteLog], None]] = {
    **dict.fromkeys(APPROVALS, _post),
    "take_down": _take_down,
    "hold": _hold,
    "label": _label,
    "close": _close,
}
