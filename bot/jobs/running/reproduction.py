"""The slow queue's job, which needs no access to GitHub, and the download that comes before it."""

import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pydantic import TypeAdapter, ValidationError

from bot.errors import ReprobotError
from bot.github import checkouts as archives
from bot.github.clones import CloneError
from bot.github.errors import GitHubError, RefusedError
from bot.jobs.context import Context, Postponed, RepoScope
from bot.jobs.queue.cancellation import cancellation
from bot.jobs.running.clones import keeps_clone, local_clone, try_fetching_clone
from bot.repro.checkout import read_checkout
from bot.repro.commits.opening import is_library
from bot.repro.commits.snapshots import of_folder
from bot.repro.environments.spec import TemporaryFailure
from bot.repro.evidence import Evidence
from bot.repro.reproduce import reproduce
from bot.repro.request import Request, asked_pulls
from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.settings import Settings
from bot.store.core import Database
from bot.store.queue.budgets import Budget, spend
from bot.store.queue.jobs import Job, add_job, cancel_jobs, set_progress
from bot.store.results import reproductions as store
from bot.store.results.reproductions import Reproduction
from bot.store.tracker.checkouts import StoredCheckout, get_archive, get_checkout, save_checkout

FRESH_SECONDS = 3600  # asking again within this time reuses the result

_OUR_TROUBLE = ("sandbox", "environment")
_REQUEST, _EVIDENCE = TypeAdapter(Request), TypeAdapter(Evidence)


def evidence_of(reproduction: Reproduction) -> Evidence | None:
    """The stored evidence; while a repeat of the run is delayed, that of the earlier run."""
    document = reproduction.evidence or (reproduction.earlier if reproduction.overdue else None)
    try:
        return _EVIDENCE.validate_python(document) if document else None
    except ValidationError:  # another version of reprobot stored it
        return None


def is_run_of(reproduction: Reproduction, request: Request) -> bool:
    if reproduction.digest == request.digest:
        return True
    # An earlier release's digest was of fewer fields.
    return _REQUEST.validate_python(reproduction.request).digest == request.digest


def save_evidence(
    db: Database, reproduction: Reproduction, evidence: Evidence, commit: str | None
) -> None:
    document = _EVIDENCE.dump_python(evidence, mode="json")
    store.save_evidence(db, reproduction.ticket, document, commit)


def want_reproduction(
    context: Context,
    job: Job,
    issue: tuple[str, int],
    request: Request,
    payer: str | None,
    *,
    again: bool,
) -> Reproduction:
    """Returns the stored run of this request, or queues one if there is none."""
    repo, number = issue
    wanted = store.get_reproduction(context.db, repo, number)
    old = wanted if wanted and is_run_of(wanted, request) else None
    if wanted is None or old is None or _worth_repeating(context, old, payer, again):
        document = _REQUEST.dump_python(request, mode="json")
        ticket = uuid.uuid4().hex
        wanted = Reproduction(repo, number, ticket, request.digest, document, time.time(), payer)
        if old:
            wanted = replace(wanted, earlier=old.evidence or old.earlier, commit=old.commit)
        store.save_reproduction(context.db, wanted)
        cancel_jobs(context.db, repo, number, ("checkout", "reproduce", "diagnose", "minimise"))
    if wanted.evidence is None:
        download = context.reachable(repo) and (
            _needs_archive(repo, request) or _may_need_clone(context, repo, request)
        )
        _queue(context, job, wanted, "checkout" if download else "reproduce")
    return wanted


def fetch_checkout(context: Context, job: Job) -> None:
    wanted = store.reproduction_with(context.db, job.arguments["ticket"])
    if wanted is None:
        return
    if stored := context.reachable(wanted.repo):
        commit, request = None, request_of(context, wanted)
        try:
            with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
                client, repo = scope.client, scope.repo
                commit = archives.head_commit(client, repo, scope.repository.default_branch)
                is_new = commit != get_checkout(context.db, repo).commit
                if is_new and _needs_archive(repo, request):
                    archive = archives.download_checkout(context.settings, client, repo, commit)
                    save_checkout(context.db, repo, StoredCheckout(commit), archive)
                _fetch_history(context, scope, request)
        except GitHubError as error:
            if not isinstance(error, RefusedError) and job.failures < 2:
                raise
            for_good = commit if isinstance(error, RefusedError) else None
            problem = f"the default branch can't be downloaded: {error}"
            save_checkout(context.db, wanted.repo, StoredCheckout(for_good, problem), None)
    _queue(context, job, wanted, "reproduce")


def _fetch_history(context: Context, scope: RepoScope, request: Request) -> None:
    repo = scope.repo
    with _unpacked_archive(context, repo, request) as folder:
        if not _is_the_library(context, repo, request, folder):
            return
    try_fetching_clone(context, scope, [f"refs/pull/{n}/head" for n, _ in asked_pulls(request)])


def run(context: Context, job: Job) -> None:
    db, ticket = context.db, job.arguments["ticket"]
    wanted = store.reproduction_with(db, ticket)
    if wanted and wanted.evidence is None:
        pay_for_run(context, wanted.repo, wanted.author, ticket)
        request = request_of(context, wanted)
        commit = get_checkout(db, wanted.repo).commit
        progress = partial(set_progress, db, job.id)

        def dropped() -> bool:  # the issue is deleted, or has nothing left to run
            return store.reproduction_with(db, ticket) is None

        with unpacked_checkout(context, wanted.repo, request) as checkout:
            cancelled = cancellation(context, job, dropped)
            evidence = reproduce(request, context.lab, checkout, progress, cancelled)
        if context.stopping.is_set():
            raise Postponed(0)  # the signal that stops us may have ended a run too
        if _says_nothing(evidence, wanted):
            raise TemporaryFailure(evidence.reason)
        save_evidence(db, wanted, evidence, commit)
    if wanted := store.reproduction_with(db, ticket):  # else the thread has changed since
        report_back(context, wanted, job.delivery)


def report_back(context: Context, wanted: Reproduction, delivery: str | None = None) -> None:
    arguments = {"owed": wanted.author is None}
    add_job(context.db, "triage", "fast", wanted.repo, wanted.number, arguments, delivery=delivery)


def _says_nothing(evidence: Evidence, wanted: Reproduction) -> bool:
    """An outage is no verdict. Nor is this machine's failure to run what it has run before."""
    ran_before = wanted.earlier and wanted.earlier.get("obstacle") not in _OUR_TROUBLE
    return evidence.obstacle == "index" or bool(ran_before and evidence.obstacle in _OUR_TROUBLE)


def _worth_repeating(
    context: Context, stored: Reproduction, payer: str | None, again: bool
) -> bool:
    if stored.evidence is None:
        return stored.author is not None and payer is None  # it may be waiting on their budget
    if (evidence := evidence_of(stored)) is None:
        return True
    return again and (
        evidence.obstacle in _OUR_TROUBLE
        or abs(time.time() - stored.requested_at) > FRESH_SECONDS
        or (evidence.used_checkout and _head(context, stored.repo) != stored.commit)
        or bool(evidence.main and _head(context, stored.repo) != evidence.main.commit)
    )


def _head(context: Context, repo: str) -> str | None:
    if stored := context.reachable(repo):
        place = stored.installation_id, stored.github_id
        with suppress(RefusedError), context.scope(repo, *place) as scope:
            return archives.head_commit(scope.client, repo, scope.repository.default_branch)
    return get_checkout(context.db, repo).commit


def _named_like_library(repo: str, request: Request) -> bool:
    return canonicalize_name(repo.rpartition("/")[2]) == request.report.package


def _needs_archive(repo: str, request: Request) -> bool:
    return request.has_code and not _named_like_library(repo, request)


def _may_need_clone(context: Context, repo: str, request: Request) -> bool:
    has_locks = sys.platform != "win32"
    return has_locks and request.has_code and keeps_clone(context, repo)


def _is_the_library(context: Context, repo: str, request: Request, archive: Path | None) -> bool:
    if not request.report.package or not _may_need_clone(context, repo, request):
        return False
    if archive is None:
        return _named_like_library(repo, request)
    return is_library(of_folder(archive), request.report.package)


def _queue(context: Context, job: Job, wanted: Reproduction, kind: str) -> None:
    add_job(
        context.db,
        kind,
        "downloads" if kind == "checkout" else "slow",
        wanted.repo,
        wanted.number,
        {"ticket": wanted.ticket},
        key=f"{kind}:{wanted.ticket}",
        delivery=job.delivery,
        author=wanted.author,
    )


def pay_for_run(context: Context, repo: str, author: str | None, ticket: str) -> None:
    limits = context.settings.limits
    budgets = [Budget(f"runs:{repo}", limits.repository_runs_per_hour)]
    if author is not None:
        budgets.append(Budget(f"runs:{repo}:{author}", limits.author_runs_per_hour))
    if wait := spend(context.db, budgets, ticket):
        raise Postponed(wait, "over the hourly budget of runs")


def request_of(context: Context, wanted: Reproduction) -> Request:
    """The stored request, within this machine's limits, which may be lower than the asker's."""
    request = _REQUEST.validate_python(wanted.request)
    asked, most = request.limits, context.settings.limits
    limits = replace(
        asked,
        seconds=min(asked.seconds, most.max_seconds),
        memory_mb=min(asked.memory_mb, most.max_memory_mb),
    )
    return replace(request, limits=limits)


@contextmanager
def unpacked_checkout(context: Context, repo: str, request: Request) -> Iterator[Path | None]:
    """The clone where the repository is the library under test, else the default branch's files."""
    with _unpacked_archive(context, repo, request) as folder:
        clone = None
        if _is_the_library(context, repo, request, folder):
            with suppress(CloneError):
                clone = local_clone(context, repo)
        yield clone or folder


@contextmanager
def _unpacked_archive(context: Context, repo: str, request: Request) -> Iterator[Path | None]:
    archive = get_archive(context.db, repo) if _needs_archive(repo, request) else None
    if archive is None or sys.platform == "win32":  # which has neither the locks nor a sandbox
        yield None
        return
    with Cache(default_cache_folder()).scratch() as private:  # cleared up if the worker is killed
        # Others may pass through but not list, so only the sandbox's user learns the inner name.
        private.chmod(0o711)
        folder = private / uuid.uuid4().hex
        folder.mkdir()
        try:
            archives.unpack_checkout(archive, folder)
            _check_packaging(context.settings, folder)
        except ReprobotError as error:
            commit = get_checkout(context.db, repo).commit
            save_checkout(context.db, repo, StoredCheckout(commit, str(error)), None)
            yield None
        else:
            yield folder


def _check_packaging(settings: Settings, folder: Path) -> None:
    """What a checkout's packaging files name gets installed, so the operator must allow it."""
    packaging = read_checkout(folder)
    names = [packaging.name, *(Requirement(line).name for line in packaging.requirements)]
    if barred := [name for name in names if name and not settings.permits(name)]:
        raise ReprobotError(f"it needs {barred[0]}, which REPROBOT_ALLOWED_PACKAGES leaves out")
