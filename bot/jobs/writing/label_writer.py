"""The writer's labels: the bot's own, and those that a maintainer decided on."""

from collections.abc import Iterable
from dataclasses import replace

from bot.github import issues
from bot.github.issues import LiveIssue
from bot.jobs.context import RepoScope
from bot.jobs.writing.label_plan import LabelPlan, LabelState, folded, plan_labels, status_labels
from bot.jobs.writing.write_log import WriteLog
from bot.store.core import Database
from bot.store.decisions import corrections
from bot.store.decisions.replies import get_reply, save_reply
from bot.store.tracker.issues import save_threads
from bot.store.tracker.repositories import get_repository
from bot.triage.values import Triage
from classifiers.thread import Thread


def write_labels(
    scope: RepoScope, issue: LiveIssue, triage: Triage, settled: bool, written: WriteLog
) -> None:
    state = stored_label_state(scope.db, issue.thread)
    if not plan_labels(triage, state.assuming(status_labels(triage)), settled=settled):
        return  # the usual case, at no further request
    state = _with_history(scope, issue, status_labels(triage), state)
    plan = plan_labels(triage, state, settled=settled)
    _carry_out(scope, issue, plan, written, triage.assessment.config.labels.clear)


def retract_labels(
    scope: RepoScope, issue: LiveIssue, names: Iterable[str], written: WriteLog
) -> None:
    """Takes off those of them that are the bot's own. It may set them again later."""
    state, unwanted = stored_label_state(scope.db, issue.thread), folded(names)
    if unwanted & state.own & folded(state.present):
        state = _with_history(scope, issue, frozenset(), state)
        own = {name for name in unwanted & state.own if not state.corrections.get(name)}
        remove = tuple(name for name in state.present if name.casefold() in own)
        _carry_out(scope, issue, LabelPlan(remove=remove), written)


def write_label(
    scope: RepoScope, issue: LiveIssue, label: str, written: WriteLog, *, present: bool, own: bool
) -> None:
    """Carries out a maintainer's decision. Only an undone one leaves the label the bot's `own`."""
    db, repo, number = scope.db, scope.repo, issue.number
    others = tuple(name for name in issue.thread.labels if name.casefold() != label.casefold())
    if present != (others != issue.thread.labels):
        written.check()
        if present:
            issues.add_labels(scope.client, repo, number, [label])
        else:
            issues.remove_label(scope.client, repo, number, label)
        written.changes.append(f"{'added' if present else 'removed'} the label {label}")
        save_threads(db, [replace(issue.thread, labels=(*others, label) if present else others)])
    corrections.remove_bot_labels(db, repo, number, [label])
    placed = set(get_reply(db, repo, number).labels) - folded([label])
    if own and present:
        corrections.add_bot_labels(db, repo, number, [label])
        placed |= folded([label])
    save_reply(db, repo, number, labels=sorted(placed))


def stored_label_state(db: Database, thread: Thread) -> LabelState:
    assert thread.number is not None
    repo, number = thread.repo, thread.number
    reply, stored = get_reply(db, repo, number), get_repository(db, repo)
    corrected = corrections.get_label_corrections(db, repo, number)
    return LabelState(
        present=thread.labels,
        available=(stored.labels if stored else None) or (),
        own=folded(corrections.get_bot_labels(db, repo, number)),
        removed_by_others=folded(reply.labels) - folded(thread.labels),
        corrections={correction.label.casefold(): correction.accepted for correction in corrected},
        cleared=reply.cleared,
    )


def _carry_out(
    scope: RepoScope, issue: LiveIssue, plan: LabelPlan, written: WriteLog, clear: str | None = None
) -> None:
    db, repo, number = scope.db, scope.repo, issue.number
    placed = set(get_reply(db, repo, number).labels)
    if plan.add:
        written.check()
        # Noted before the write, so that training never takes them for a person's; and again
        # after it, so that a write that failed is not taken for a person's removal.
        corrections.add_bot_labels(db, repo, number, plan.add)
        issues.add_labels(scope.client, repo, number, plan.add)
        placed |= folded(plan.add)
        save_reply(db, repo, number, labels=sorted(placed))
        for label in plan.add:
            written.note(scope, number, "added the label", label)
    for label in plan.remove:
        written.check()
        placed -= folded([label])
        save_reply(db, repo, number, labels=sorted(placed))
        issues.remove_label(scope.client, repo, number, label)
        corrections.remove_bot_labels(db, repo, number, [label])
        if label.casefold() in folded([clear]):
            save_reply(db, repo, number, cleared=True)
        written.note(scope, number, "removed the label", label)
    now_on = [name for name in (*issue.thread.labels, *plan.add) if name not in plan.remove]
    save_threads(db, [replace(issue.thread, labels=tuple(now_on))])


def _with_history(
    scope: RepoScope, issue: LiveIssue, statuses: frozenset[str], state: LabelState
) -> LabelState:
    """GitHub's own record knows what people did before their webhook came, or if it never did."""
    me, own, removed = scope.me, set(state.own), set(state.removed_by_others)
    # Other workflows share the Actions login, and a person shares their token's.
    surely_mine = statuses if issue.own_comments and me.login.endswith("[bot]") else ()
    for name, event in issues.fetch_label_history(scope.client, scope.repo, issue.number).items():
        if event.actor != me.login:
            own.discard(name)
            removed |= set() if event.added else {name}
        elif event.added and (me.exclusive or name in surely_mine):
            own.add(name)
        elif not event.added and not me.login.endswith("[bot]"):
            removed.add(name)
    return replace(state, own=frozenset(own), removed_by_others=frozenset(removed))
