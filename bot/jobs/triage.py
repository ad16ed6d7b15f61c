"""The fast queue's job: from an issue as it is now to the labels and comment that it should have.

It runs when an issue changes and again when its reproduction is done. It never asks what happened,
only what is, so a repeated or late run does no harm.
"""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.config import Config, skip_reason
from bot.github.errors import GitHubError, RefusedError
from bot.github.issues import LiveIssue
from bot.github.linked_code import MAX_LINKS, fetch_linked_code
from bot.github.roles import Role, at_least, role_of
from bot.history.sync_repository import refresh_codeowners, refresh_project
from bot.jobs.context import Context, RepoScope
from bot.jobs.deciding.commands import new_commands, obey_commands
from bot.jobs.deciding.decisions import settle_duplicates
from bot.jobs.reading.hold_causes import RoleOf
from bot.jobs.reading.issue_copy import read_issue
from bot.jobs.reading.thread_state import record_thread_state
from bot.jobs.running.diagnosing import want_diagnosis
from bot.jobs.running.minimising import answer_command, want_minimising
from bot.jobs.running.permission_to_run import approvals, permitted
from bot.jobs.running.reproduction import evidence_of, is_run_of, want_reproduction
from bot.jobs.writing.label_plan import folded
from bot.jobs.writing.reconcile import publish
from bot.jobs.writing.refusals import note_refusal
from bot.jobs.writing.writer import closed_to_writes
from bot.repro.request import Request
from bot.store.core import Database
from bot.store.decisions.actions import Action, State, latest_actions, move_action
from bot.store.decisions.corrections import get_bot_labels
from bot.store.decisions.holds import get_hold
from bot.store.decisions.offers import get_offers
from bot.store.decisions.replies import Reply, get_reply, save_reply
from bot.store.queue.jobs import Job, add_job
from bot.store.results.reproductions import cancel_reproduction, get_reproduction
from bot.store.results.verifications import pulls_naming
from bot.store.tracker.checkouts import get_checkout
from bot.store.tracker.issues import get_thread
from bot.store.tracker.listings import has_result
from bot.triage.assess import FetchCode, assess
from bot.triage.compose import compose
from bot.triage.holds import check_thread
from bot.triage.records import record_triage, stored_project
from bot.triage.values import Assessment, Problem, Project, Triage
from classifiers.reading.findings import CodeLink
from classifiers.thread import Thread

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    triage: Triage
    settled: bool = True  # no run is outstanding
    overdue: bool = False  # one is, but the comment has waited long enough


def run(context: Context, job: Job) -> None:
    assert job.repo is not None and job.number is not None
    if stored := context.reachable(job.repo):
        with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
            triage_issue(context, job, scope, read_issue(scope, job.number))
        for pull in pulls_naming(context.db, stored.repo, job.number):  # a run may have ended
            add_job(context.db, "pull", "fast", stored.repo, pull, delivery=job.delivery)
    elif thread := get_thread(context.db, job.repo, job.number):
        project, asked = stored_project(context.db, job.repo), _asked_for(context.db, thread)
        check_thread(context.db, thread)
        outcome = _work_out(context, job, thread, project, lambda login: "none", [])
        record_triage(context.db, outcome.triage)
        _finish(context.db, asked, outcome)
        if outcome.settled:
            want_diagnosis(context.db, job, outcome.triage)
            want_minimising(context.db, job, outcome.triage)
        save_reply(context.db, job.repo, job.number, asked_by=None)


def triage_issue(
    context: Context,
    job: Job,
    scope: RepoScope,
    issue: LiveIssue,
    *,
    new: bool = False,
    comment_id: int | None = None,
) -> None:
    """Triages an issue. One from before the bot's time waits until it is reopened or asked for."""
    db, repo, number = context.db, scope.repo, issue.number
    reply, asked = get_reply(db, repo, number), _asked_for(db, issue.thread)
    followed = reply.followed or bool(issue.own_comments)
    roles = functools.cache(lambda login: role_of(scope.client, repo, login))
    if followed or has_result(db, repo, number):
        record_thread_state(scope, issue, roles)
    if not (new or followed or asked or reply.asked_by or new_commands(issue, reply)):
        return
    if new or asked:
        refresh_codeowners(db, scope.client, repo)
    project, problems = refresh_project(db, scope.client, repo)
    obey_commands(scope, issue, project.config, comment_id)
    reply = get_reply(db, repo, number)
    owed = bool(reply.asked_by or job.arguments.get("owed") or any(a.begun for a in asked))
    owed = owed or (reply.owed and not reply.muted)
    by_maintainer = reply.asked_by in ("triage", "write")
    exempt = followed or by_maintainer or asked
    skipped = None if exempt else skip_reason(project.config, issue.thread)
    speaks = owed or (
        (new or followed)
        and not (reply.muted or issue.thread.state == "closed" or closed_to_writes(scope, issue))
    )
    if skipped or not (speaks or asked):
        log.info("left alone: %s", skipped or "it is switched off, closed or older than the bot")
        save_reply(db, repo, number, asked_by=None, owed=False)
        return
    if speaks:
        restored = {"comment_id": None} if by_maintainer and not issue.own_comments else {}
        first = {} if followed else {"timed": new and issue.thread.state_reason != "reopened"}
        save_reply(db, repo, number, followed=True, **restored, **first)

    record_thread_state(scope, issue, roles)
    outcome = _work_out(context, job, issue.thread, project, roles, problems)
    record_triage(db, outcome.triage)
    writes = speaks and not (project.config.shadow or reply.muted or closed_to_writes(scope, issue))
    if writes:
        _publish(scope, issue, outcome)
    diagnosed = outcome.settled and not want_diagnosis(db, job, outcome.triage)
    minimised = outcome.settled and not want_minimising(db, job, outcome.triage)
    if minimised:
        answer_command(scope, issue, outcome.triage, may_write=writes)
    if owed or reply.owed:  # else the results would find a closed issue, and leave it alone
        save_reply(db, repo, number, owed=owed and not (diagnosed and minimised))
    _finish(db, asked, outcome)
    if reply.asked_by:
        save_reply(db, repo, number, asked_by=None)


def triage_quietly(context: Context, thread: Thread, roles: RoleOf) -> None:
    """Stores a triage of the thread for the dashboard. It runs, fetches and writes nothing."""
    assert thread.number is not None
    db, issue = context.db, (thread.repo, thread.number)
    reply, project = get_reply(db, *issue), stored_project(db, thread.repo)

    def kept_code(links: Sequence[CodeLink]) -> tuple[str, ...]:
        return tuple(code for link in links for code in reply.linked_code.get(link.url, ()))

    assessment = _assess(context, thread, project, roles, kept_code)
    request, stored = assessment.request, get_reproduction(db, *issue)
    same = request and stored and is_run_of(stored, request)
    evidence = evidence_of(stored) if stored and same else None
    if request and not same:
        problem = Problem(
            "run", "its run quoted text that has left the thread; /triage runs it anew"
        )
        assessment = with_problems(assessment, [problem])
    assessment = context.knowledge.after_run(assessment, evidence, project)
    release = not get_hold(db, *issue).held
    record_triage(db, compose(assessment, evidence, release=release, requested=reply.requested))


def for_author(config: Config, author: str, roles: RoleOf) -> Config:
    """The settings for this author: by default, those with the triage role are asked nothing."""
    if config.stages.ask and not config.ask.maintainers and at_least(roles(author), "triage"):
        return _with_stages(config, ask=False)
    return config


def with_problems(assessment: Assessment, problems: Sequence[Problem]) -> Assessment:
    return replace(assessment, problems=tuple(dict.fromkeys((*assessment.problems, *problems))))


def _asked_for(db: Database, thread: Thread) -> list[Action]:
    """The actions that this triage will complete."""
    assert thread.number is not None
    return [
        action
        for action in latest_actions(db, thread.repo, thread.number).values()
        if (action.kind == "triage" and action.begun) or action.kind == "duplicate"
        if action.state in ("pending", "failed")
    ]


def _finish(db: Database, asked: Sequence[Action], outcome: Outcome) -> None:
    for action in asked:
        state: State = "done" if outcome.settled else "pending"
        state = "deferred" if action.kind == "duplicate" else state
        move_action(db, action, state, among=("pending", "failed"))
    assessment = outcome.triage.assessment
    assert assessment.number is not None
    settle_duplicates(db, assessment.repo, assessment.number)


def _publish(scope: RepoScope, issue: LiveIssue, outcome: Outcome) -> None:
    triage, settled = outcome.triage, outcome.settled
    # One notification with the whole answer is worth a short wait; labels don't wait.
    written = publish(scope, issue, triage, settled=settled, comment=settled or outcome.overdue)
    note_refusal(scope.db, scope.repo, issue.number, written.forbidden)
    if written.changes:
        log.info("%s", "; ".join(written.changes))
    if written.problems:
        log.warning("%s", "; ".join(problem.reason for problem in written.problems))
        assessment = with_problems(triage.assessment, written.problems)
        record_triage(scope.db, replace(triage, assessment=assessment))


def _work_out(
    context: Context,
    job: Job,
    thread: Thread,
    project: Project,
    roles: RoleOf,
    problems: list[Problem],
) -> Outcome:
    assert thread.number is not None
    db, issue = context.db, (thread.repo, thread.number)
    reply = get_reply(db, *issue)
    fetch_code = functools.partial(_linked_code, context, issue, reply, problems=problems)
    assessment = _assess(context, thread, project, roles, fetch_code)
    request, config = assessment.request, assessment.config
    finish = functools.partial(
        compose, release=not get_hold(db, *issue).held, requested=reply.requested
    )
    if request and config.run.who != "everyone":
        request = _permitted(context, issue, thread, request, config.run.who, roles)
        if request is None:
            problems.append(Problem("run", "its code waits for a maintainer's /triage (run.who)"))
    if request is None:
        cancel_reproduction(db, *issue)
        return Outcome(finish(with_problems(assessment, problems), None))
    payer = None if reply.asked_by in ("triage", "write") else thread.author
    wanted = want_reproduction(context, job, issue, request, payer, again=bool(reply.asked_by))
    evidence = evidence_of(wanted)
    if evidence and (
        evidence.verdict != "reproduced" or not (evidence.main or evidence.used_checkout)
    ):
        problems += [Problem("checkout", p) for p in [get_checkout(db, thread.repo).problem] if p]
    assessment = context.knowledge.after_run(assessment, evidence, project)
    triage = finish(with_problems(assessment, problems), evidence)
    return Outcome(triage, settled=evidence is not None, overdue=wanted.overdue)


def _assess(
    context: Context, thread: Thread, project: Project, roles: RoleOf, fetch_code: FetchCode
) -> Assessment:
    assert thread.number is not None
    db, issue = context.db, (thread.repo, thread.number)
    reply = get_reply(db, *issue)
    config = for_author(context.settings.cap(project.config), thread.author, roles)
    config = _with_stages(config, bisect=True) if reply.bisect else config
    # The bot's own labels and type are no evidence of anything.
    own = folded(get_bot_labels(db, *issue))
    labels = tuple(name for name in thread.labels if name.casefold() not in own)
    own_type = thread.issue_type and thread.issue_type in get_offers(db, *issue, "type")
    return assess(
        replace(thread, labels=labels, issue_type=None if own_type else thread.issue_type),
        replace(project, config=config),
        context.knowledge,
        fetch_code=fetch_code,
        also_on=tuple(reply.also_on),
        published=context.lab.published,
    )


def _permitted(
    context: Context,
    issue: tuple[str, int],
    thread: Thread,
    request: Request,
    needed: Role,
    roles: RoleOf,
) -> Request | None:
    reply = get_reply(context.db, *issue)
    approved = reply.approved
    if reply.asked_by in (needed, "write"):
        approved = approvals(request)
        save_reply(context.db, *issue, approved=approved)
    return permitted(request, thread, lambda login: at_least(roles(login), needed), approved)


def _linked_code(
    context: Context,
    issue: tuple[str, int],
    reply: Reply,
    links: Sequence[CodeLink],
    problems: list[Problem],
) -> tuple[str, ...]:
    """Kept until someone asks again, so that a passing failure can't change the verdict."""
    known = {}

    def failed(link: CodeLink, error: GitHubError) -> None:
        problems.append(Problem("linked code", f"{link.url} can't be fetched: {error}"))
        if not isinstance(error, RefusedError):
            passing.add(link.url)

    passing: set[str] = set()
    for link in [link for link in links if link.kind != "drive"][:MAX_LINKS]:
        kept = reply.linked_code.get(link.url)
        if kept is None or reply.asked_by:
            fetched = list(fetch_linked_code(context.settings, [link], failed))
            kept = kept if link.url in passing else fetched
        if kept is not None:
            known[link.url] = kept
    if known != reply.linked_code:
        save_reply(context.db, *issue, linked_code=known)
    return tuple(source for sources in known.values() for source in sources)


def _with_stages(config: Config, **stages: bool) -> Config:
    return config.model_copy(update={"stages": config.stages.model_copy(update=stages)})
