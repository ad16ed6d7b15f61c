"""The one writer: every label and comment that reprobot puts on GitHub goes through here.

It compares what should be there with what is, so writing the same triage twice changes nothing.
"""

import time
from dataclasses import dataclass, field, replace

from bot.github import issues
from bot.github.client import TIMEOUT_SECONDS
from bot.github.errors import GitHubError, RefusedError, UnavailableError
from bot.github.issues import LiveIssue
from bot.jobs.context import Later, Visit
from bot.jobs.label_plan import LabelState, folded, plan_labels, status_labels
from bot.store import audit, corrections
from bot.store.issues import save_threads
from bot.store.questions import record_question
from bot.store.replies import claim_posting, get_reply, save_reply
from bot.store.repositories import get_repository
from bot.triage.values import Problem, Triage
from classifiers.thread import Comment

# A comment whose answer was lost may still appear, so another is not sent before this has passed.
SETTLE_SECONDS = 2.0 * TIMEOUT_SECONDS


@dataclass
class Written:
    changes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def closed_to_writes(visit: Visit, issue: LiveIssue) -> str | None:
    if visit.repository.archived:
        return "the repository is archived"
    return "the issue is locked" if issue.thread.locked else None


def write_triage(
    visit: Visit, issue: LiveIssue, triage: Triage, *, settled: bool = True, comment: bool = True
) -> Written:
    """Labels and comment fail alone. What GitHub refuses is a problem; other errors are raised."""
    written, unavailable = Written(), None
    try:
        _write_labels(visit, issue, triage, settled, written)
    except RefusedError as refusal:
        written.problems.append(Problem("labels", str(refusal)))
    except UnavailableError as error:
        unavailable = error
    try:
        if issue.comments_problem:
            raise RefusedError(issue.comments_problem)
        if comment and triage.assessment.config.stages.comment:
            _write_comment(visit, issue, triage, settled, written)
            _note_question(visit, issue, triage, written)
    except RefusedError as refusal:
        written.problems.append(Problem("comment", str(refusal)))
    if unavailable:
        raise unavailable
    return written


def write_label(visit: Visit, issue: LiveIssue, label: str, *, present: bool) -> None:
    """Carries out a maintainer's own decision, so the label does not count as the bot's."""
    there = label.casefold() in folded(issue.thread.labels)
    if there and not present:
        issues.remove_label(visit.client, visit.repo, issue.number, label)
    elif present and not there:
        issues.add_labels(visit.client, visit.repo, issue.number, [label])
    corrections.remove_bot_labels(visit.db, visit.repo, issue.number, [label])


def _write_labels(
    visit: Visit, issue: LiveIssue, triage: Triage, settled: bool, written: Written
) -> None:
    db, repo, number = visit.db, visit.repo, issue.number
    state = _stored_state(visit, issue)
    if not plan_labels(triage, state.assuming(status_labels(triage)), settled=settled):
        return  # the usual case, at no further request
    state = _with_history(visit, issue, triage, state)
    plan = plan_labels(triage, state, settled=settled)
    placed = set(get_reply(db, repo, number).labels)
    if plan.add:
        # Noted before the write, so that training never takes them for a person's; and again
        # after it, so that a write that failed is not taken for a person's removal.
        corrections.add_bot_labels(db, repo, number, plan.add)
        issues.add_labels(visit.client, repo, number, plan.add)
        placed |= folded(plan.add)
        save_reply(db, repo, number, labels=sorted(placed))
        for label in plan.add:
            _note(visit, number, written, "added the label", label)
    for label in plan.remove:
        placed -= folded([label])
        save_reply(db, repo, number, labels=sorted(placed))
        issues.remove_label(visit.client, repo, number, label)
        corrections.remove_bot_labels(db, repo, number, [label])
        if label.casefold() in folded([triage.assessment.config.labels.clear]):
            save_reply(db, repo, number, cleared=True)
        _note(visit, number, written, "removed the label", label)
    now_on = [name for name in (*issue.thread.labels, *plan.add) if name not in plan.remove]
    save_threads(db, [replace(issue.thread, labels=tuple(now_on))])


def _stored_state(visit: Visit, issue: LiveIssue) -> LabelState:
    db, repo, number = visit.db, visit.repo, issue.number
    reply, stored = get_reply(db, repo, number), get_repository(db, repo)
    corrected = corrections.get_label_corrections(db, repo, number)
    return LabelState(
        present=issue.thread.labels,
        available=(stored.labels if stored else None) or (),
        own=folded(corrections.get_bot_labels(db, repo, number)),
        removed_by_others=folded(reply.labels) - folded(issue.thread.labels),
        corrections={correction.label.casefold(): correction.accepted for correction in corrected},
        cleared=reply.cleared,
    )


def _with_history(visit: Visit, issue: LiveIssue, triage: Triage, state: LabelState) -> LabelState:
    """GitHub's own record knows what people did before their webhook came, or if it never did."""
    me, own, removed = visit.me, set(state.own), set(state.removed_by_others)
    # Other workflows share the Actions login, and a person shares their token's.
    surely_mine = status_labels(triage) if issue.own_comments and me.login.endswith("[bot]") else ()
    for name, event in issues.fetch_label_history(visit.client, visit.repo, issue.number).items():
        if event.actor != me.login:
            own.discard(name)
            removed |= set() if event.added else {name}
        elif event.added and (me.exclusive or name in surely_mine):
            own.add(name)
        elif not event.added and not me.login.endswith("[bot]"):
            removed.add(name)
    return replace(state, own=frozenset(own), removed_by_others=frozenset(removed))


def _write_comment(
    visit: Visit, issue: LiveIssue, triage: Triage, settled: bool, written: Written
) -> None:
    db, repo, number = visit.db, visit.repo, issue.number
    existing = _adopt(visit, number, issue.own_comments, written)
    reply = get_reply(db, repo, number)
    if triage.comment is None:
        broken = triage.evidence and triage.evidence.obstacle in ("sandbox", "environment")
        if existing and settled and not broken:  # all that it said is answered or outdated
            save_reply(db, repo, number, comment_id=None, comment=None)
            issues.delete_comment(visit.client, repo, existing.id)
            _note(visit, number, written, "deleted its comment")
    elif existing is None:
        if reply.comment_id is None:  # else a person deleted it
            _create(visit, number, triage.comment, written)
    elif triage.comment != reply.comment:
        body = issues.signed(triage.comment)
        if existing.body.replace("\r\n", "\n") != body.replace("\r\n", "\n"):
            save_reply(db, repo, number, comment=None)  # unknown, should the answer be lost
            issues.edit_comment(visit.client, repo, existing.id, body)
            _note(visit, number, written, "edited its comment")
        save_reply(db, repo, number, comment=triage.comment)


def _note_question(visit: Visit, issue: LiveIssue, triage: Triage, written: Written) -> None:
    """A comment that a person deleted asks nothing."""
    shown = issue.own_comments or "posted its comment" in written.changes
    record_question(visit.db, issue.thread, triage.asked if shown else ())


def _adopt(visit: Visit, number: int, own: tuple[Comment, ...], written: Written) -> Comment | None:
    """The bot's comment, even if the write that made it was never heard of again."""
    if not own:
        return None
    if get_reply(visit.db, visit.repo, number).comment_id != own[0].id:
        _remember(visit, number, own[0].id, None)
    for extra in own[1:]:
        if extra.body.rstrip().endswith(issues.MARKER):
            issues.delete_comment(visit.client, visit.repo, extra.id)
            _note(visit, number, written, "deleted a second comment of its own")
    return own[0]


def _create(visit: Visit, number: int, comment: str, written: Written) -> None:
    db, repo = visit.db, visit.repo
    if not claim_posting(db, repo, number, SETTLE_SECONDS):
        raise Later(SETTLE_SECONDS / 3, "checking whether an earlier comment arrived")
    sent = False
    try:
        # Another process may have posted between our reading the thread and taking the claim.
        if issues.own_comments(issues.fetch_comments(visit.client, repo, number), visit.me):
            raise Later(0)
        sent = True
        comment_id = issues.create_comment(visit.client, repo, number, issues.signed(comment))
    except (GitHubError, Later) as error:
        if not (sent and isinstance(error, UnavailableError)):
            save_reply(db, repo, number, posting_since=None)
        raise
    _remember(visit, number, comment_id, comment)
    _note(visit, number, written, "posted its comment")


def _remember(visit: Visit, number: int, comment_id: int | None, comment: str | None) -> None:
    db, repo = visit.db, visit.repo
    first = get_reply(db, repo, number).first_posted_at or time.time()
    changes = {"comment_id": comment_id, "comment": comment, "first_posted_at": first}
    save_reply(db, repo, number, **changes, posting_since=None)


def _note(visit: Visit, number: int, written: Written, action: str, detail: str = "") -> None:
    audit.record(visit.db, visit.repo, number, audit.BOT, action, detail)
    written.changes.append(f"{action} {detail}".strip())
