"""The sweep as a job: from the dashboard's button, or by itself when a release appears."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from packaging.utils import canonicalize_name

from bot.history.sweep import RunsOffError, Sweeper, start_sweep
from bot.jobs.context import Context, Postponed
from bot.jobs.queue.cancellation import cancellation
from bot.jobs.running.clones import local_clone, try_fetching_clone
from bot.jobs.running.reproduction import unpacked_checkout
from bot.repro.lab import EnvironmentUnavailable
from bot.store.core import Database
from bot.store.decisions import audit
from bot.store.queue.jobs import LOW, UNFINISHED, Job, add_job, open_jobs, set_progress
from bot.store.results import sweeps
from bot.store.tracker.repositories import list_repositories
from bot.triage.records import stored_project

TURN_SECONDS = 60  # then new issues get the sandbox
CLONE_WAIT_SECONDS = 3
INDEX_RETRIES = 8  # then it goes on, since the index may lack only what one issue needs


def request_sweep(db: Database, repo: str, by: str, minutes: float | None = None) -> None:
    config = stored_project(db, repo).config
    if not config.stages.run:
        raise RunsOffError(repo)
    before = sweeps.get_sweep(db, repo)
    package = before.package_override if before and not config.package else None
    bisect = bool(before and before.bisect)
    start_sweep(db, repo, minutes or config.sweep.minutes, by, package, bisect)
    if config.stages.commits:
        add_job(db, "sweep-clone", "downloads", repo=repo, key=f"sweep-clone:{repo}")
    add_job(db, "sweep", "slow", repo=repo, key=f"sweep:{repo}", priority=LOW)


def update_clone(context: Context, job: Job) -> None:
    """A backlog may be swept before any new issue has brought the clone, or long after."""
    stored, sweep = context.reachable(job.repo or ""), sweeps.get_sweep(context.db, job.repo or "")
    if stored is None or sweep is None:
        return
    package = sweep.package_override or stored_project(context.db, stored.repo).config.package
    name = canonicalize_name(stored.repo.rpartition("/")[2])
    if canonicalize_name(package or name) == name or local_clone(context, stored.repo):
        with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
            try_fetching_clone(context, scope)


def run(context: Context, job: Job) -> None:
    assert job.repo is not None
    db = context.db
    pending = open_jobs(db, [job.repo], states=UNFINISHED)
    if any(each.kind == "sweep-clone" and not each.failures for each in pending):
        raise Postponed(CLONE_WAIT_SECONDS)
    project = stored_project(db, job.repo)
    project = replace(project, config=context.settings.cap(project.config))
    sweeper = Sweeper(
        db,
        project,
        context.knowledge,
        context.lab,
        progress=partial(set_progress, db, job.id),
        checkout=partial(unpacked_checkout, context, job.repo),
        interrupted=context.stopping.is_set,
        cancelled=cancellation(context, job),
        wait_for_index=job.failures < INDEX_RETRIES,
    )
    with suppress(RunsOffError):  # switched off since it began; the page says so
        if sweeper.advance(job.repo, TURN_SECONDS):
            raise Postponed(0)


def schedule(context: Context) -> None:
    """Starts a sweep for each repository that asks for one and has a release not yet swept."""
    for repository in list_repositories(context.db):
        with suppress(EnvironmentUnavailable):  # asked again within the hour
            if _is_due(context, repository.repo):
                request_sweep(context.db, repository.repo, audit.BOT)


def _is_due(context: Context, repo: str) -> bool:
    config = stored_project(context.db, repo).config
    # Under `run.who`, strangers' code runs only when a maintainer asks.
    if not config.sweep.on_release or not config.stages.run or config.run.who != "everyone":
        return False
    last = sweeps.get_sweep(context.db, repo)
    if last is None:
        return True
    package = config.package or last.package
    unfinished = open_jobs(context.db, [repo], states=UNFINISHED)
    if package is None or any(job.kind == "sweep" for job in unfinished):
        return False
    return context.lab.releases(package)[-1:] not in ([], [last.release])
