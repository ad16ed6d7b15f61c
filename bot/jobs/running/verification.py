"""Runs an issue's reproduction on a pull request, or on the default branch once it is closed.

Each step is a job on its own queue: notice, fetch, run, report. Each looks at what is true now,
so a repeated delivery changes nothing, and a push drops the run of the commit before it.
"""

import logging
from dataclasses import asdict, replace
from functools import partial

from pydantic import TypeAdapter

from bot.config import Config
from bot.github import checkouts, pulls
from bot.github.clones import CloneError
from bot.github.errors import NotFoundError, RefusedError
from bot.github.roles import at_least, role_of
from bot.history.sync_repository import refresh_project
from bot.jobs.context import Context, Postponed, RepoScope
from bot.jobs.deciding.action_jobs import catch_up
from bot.jobs.queue.cancellation import cancellation
from bot.jobs.running.clones import fetch_clone, local_clone
from bot.jobs.running.reproduction import evidence_of, pay_for_run, request_of
from bot.jobs.writing.notes import is_silenced, write_check, write_note
from bot.jobs.writing.writer import closed_to_writes
from bot.repro.evidence import Review
from bot.repro.sandbox.cache import digest
from bot.review.verify import Proposal, verify
from bot.store.core import Database
from bot.store.decisions import audit
from bot.store.decisions.replies import get_reply
from bot.store.queue.jobs import Job, Queue, add_job, set_progress
from bot.store.results import verifications as store
from bot.store.results.reproductions import Reproduction, get_reproduction
from bot.store.results.verifications import CLOSED, VerificationRequest
from bot.triage.comment.verification import check_name, check_run, still_fails
from bot.triage.records import load_triage, stored_project

log = logging.getLogger(__name__)

_QUEUES: dict[str, Queue] = {"verify-fetch": "downloads", "verify": "slow", "verify-report": "fast"}
_FETCH_RETRIES = 2


def pull_changed(context: Context, job: Job) -> None:
    stored = context.reachable(job.repo or "")
    if stored is None or job.number is None:
        return
    with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
        config = refresh_project(scope.db, scope.client, scope.repo)[0].config
        if not (config.verify.pull_requests and _can_run(context, config)):
            return
        try:
            pull = pulls.fetch_pull(scope.client, scope.repo, job.number)
        except NotFoundError:
            raise
        except RefusedError as refusal:
            log.warning("not checked; `reprobot doctor` says what to grant: %s", refusal)
            return
        for number in pull.fixes if pull.is_open else ():
            if reproduced := _reproduced(scope.db, scope.repo, number):
                _want(context, job, _on_pull(scope, config, pull, reproduced))
            elif get_reproduction(scope.db, scope.repo, number):  # its run may be under way
                store.save_wanted(
                    scope.db, VerificationRequest(scope.repo, number, pull.number, "", pull.head)
                )


def run_again(db: Database, job: Job, repo: str, commit: str, check: str | None) -> None:
    """Somebody pressed Re-run. The event names no pull request where that comes from a fork."""
    for wanted in store.wanted_on(db, repo, commit):
        if check in (None, check_name(wanted.number)):
            store.save_wanted(db, replace(wanted, ticket="", result=None))
            add_job(db, "pull", "fast", repo, wanted.pull, {"again": True}, delivery=job.delivery)


def issue_closed(context: Context, job: Job, scope: RepoScope, number: int) -> None:
    reproduced = _reproduced(scope.db, scope.repo, number)
    if reproduced is None:
        return
    config = refresh_project(scope.db, scope.client, scope.repo)[0].config
    if config.verify.closed_issues and _can_run(context, config):
        head = checkouts.head_commit(scope.client, scope.repo, scope.repository.default_branch)
        ticket = digest(number, head, reproduced.ticket)
        _want(context, job, VerificationRequest(scope.repo, number, CLOSED, ticket, head))


def fetch(context: Context, job: Job) -> None:
    wanted, stored = _wanted(context, job), context.reachable(job.repo or "")
    if wanted is None or stored is None:
        return
    more = [f"refs/pull/{wanted.pull}/head", f"refs/heads/{wanted.base}"] if wanted.pull else []
    try:
        with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
            refs = fetch_clone(context, scope, more)
        if more and refs.get(more[0]) != wanted.head:  # GitHub moves the ref a moment after a push
            raise CloneError("the pull request is no longer at that commit")
    except CloneError as error:
        if job.failures < _FETCH_RETRIES:
            raise
        _finish(context, job, wanted, Review("unknown", f"it can't be fetched ({error})"))
    else:
        _queue(context, job, wanted, "verify")


def run(context: Context, job: Job) -> None:
    wanted = _wanted(context, job)
    reproduced = _reproduced(context.db, wanted.repo, wanted.number) if wanted else None
    evidence = evidence_of(reproduced) if reproduced else None
    if wanted is None or reproduced is None or evidence is None:
        return
    if wanted.result is not None:
        _queue(context, job, wanted, "verify-report")
        return
    pay_for_run(context, wanted.repo, wanted.author, wanted.ticket)
    result = Review("unknown", "this worker has no clone of the repository")
    if clone := local_clone(context, wanted.repo):
        config = context.settings.cap(stored_project(context.db, wanted.repo).config)
        proposal = Proposal(
            wanted.head,
            f"refs/heads/{wanted.base}" if wanted.base else None,
            trusted=not wanted.from_fork,
            test_seconds=config.verify.test_seconds,
        )
        progress = partial(set_progress, context.db, job.id)
        cancelled = cancellation(context, job, lambda: _wanted(context, job) is None)
        request = request_of(context, reproduced)
        result = verify(request, context.lab, clone, proposal, evidence, progress, cancelled)
    if context.stopping.is_set():
        raise Postponed(0)  # the signal that stops us may have ended a run too
    _finish(context, job, wanted, result)


def report(context: Context, job: Job) -> None:
    wanted, stored = _wanted(context, job), context.reachable(job.repo or "")
    if wanted is None or wanted.result is None or stored is None:
        return
    result = TypeAdapter(Review).validate_python(wanted.result)
    with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
        issue = catch_up(scope, wanted.number)  # much may have been decided during the run
        config = stored_project(scope.db, scope.repo).config
        still_on = config.verify.pull_requests if wanted.pull else config.verify.closed_issues
        if config.shadow or not still_on or not _reproduced(scope.db, scope.repo, wanted.number):
            return
        if wanted.pull != CLOSED:
            _write_check(scope, wanted, result, job.arguments.get("again", False))
            return
        thread = issue.thread
        completed = thread.state == "closed" and thread.state_reason in ("completed", None)
        speaks = config.stages.comment and not closed_to_writes(scope, issue)
        if result.state == "fails" and completed and speaks:
            text = still_fails(scope.repository.default_branch, result)
            write_note(scope, issue, "still-fails", text, "said that it still fails")


def _can_run(context: Context, config: Config) -> bool:
    return context.settings.cap(config).stages.run and config.stages.commits


def _reproduced(db: Database, repo: str, number: int) -> Reproduction | None:
    """The issue's stored run, if it showed the problem and the bot may speak of it."""
    stored = get_reproduction(db, repo, number)
    evidence = evidence_of(stored) if stored else None
    if evidence is None or evidence.reproduction is None:
        return None
    triage = load_triage(db, repo, number)
    if triage is None or triage.evidence is None:
        return None  # whether the result calls for a hold is not decided yet
    shown = evidence.status or (evidence.main and evidence.main.status == "present")
    return stored if shown and not is_silenced(db, repo, number) else None


def _on_pull(
    scope: RepoScope, config: Config, pull: pulls.Pull, reproduced: Reproduction
) -> VerificationRequest:
    repo, number, who = scope.repo, reproduced.number, config.run.who
    approved = f"#{pull.number}@{pull.head}" in get_reply(scope.db, repo, number).also_on
    waits = (
        pull.from_fork
        and not approved
        and who != "everyone"
        and not at_least(role_of(scope.client, repo, pull.author), who)
    )
    why = (
        f"a fork's code runs once someone with the {who} role says "
        f"/triage repro #{pull.number} on the issue"
    )
    return VerificationRequest(
        repo,
        number,
        pull.number,
        digest(number, pull.number, pull.head, pull.base, waits, reproduced.digest),
        pull.head,
        pull.base,
        pull.from_fork,
        author=None if approved else pull.author,
        result=asdict(Review("unknown", why)) if waits else None,
    )


def _want(context: Context, job: Job, wanted: VerificationRequest) -> None:
    known = store.get_wanted(context.db, wanted.repo, wanted.number, wanted.ticket)
    wanted = replace(wanted, result=known.result) if known else wanted
    if known is None:
        store.save_wanted(context.db, wanted)
    _queue(context, job, wanted, "verify-report" if wanted.result else "verify-fetch")


def _wanted(context: Context, job: Job) -> VerificationRequest | None:
    return store.get_wanted(context.db, job.repo or "", job.number or 0, job.arguments["ticket"])


def _finish(context: Context, job: Job, wanted: VerificationRequest, result: Review) -> None:
    store.save_result(context.db, wanted, asdict(result))
    _queue(context, job, wanted, "verify-report")


def _queue(context: Context, job: Job, wanted: VerificationRequest, kind: str) -> None:
    add_job(
        context.db,
        kind,
        _QUEUES[kind],
        wanted.repo,
        wanted.number,
        {"ticket": wanted.ticket, "again": job.arguments.get("again", False)},
        key=f"{kind}:{wanted.repo}:{wanted.ticket}",
        delivery=job.delivery,
        author=wanted.author,
    )


def _write_check(
    scope: RepoScope, wanted: VerificationRequest, result: Review, again: bool
) -> None:
    check, place = check_run(wanted.number, result), (scope.db, scope.repo, wanted.number)
    try:
        if write_check(scope, wanted.number, wanted.head, check, again):
            audit.record(*place, audit.BOT, f"checked #{wanted.pull}", check.title)
    except RefusedError as refusal:
        log.warning("no check run; `reprobot doctor` says what to grant: %s", refusal)
        audit.record(*place, audit.BOT, f"could not post its check on #{wanted.pull}", check.title)
