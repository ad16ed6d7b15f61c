"""Each stored issue's errors, read once and kept level with the store."""

import hashlib
import threading
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter, ValidationError

from bot.config import skip_reason
from bot.masking import masked
from bot.store.core import Database
from bot.store.results import models
from bot.store.tracker import issues
from bot.triage.records import stored_project
from bot.triage.rulebook import Rulebook, load_rulebook
from bot.triage.values import Project
from classifiers.duplicates.records import confirmed_fixes, day_of, resolution_of
from classifiers.reading.distributions import canonical
from classifiers.reading.findings import Failure
from classifiers.reading.package import infer_package
from classifiers.reading.report import Report
from classifiers.reading.tracebacks import reported_failures
from classifiers.reading.versions import read_versions
from classifiers.signatures.headline import headline_key
from classifiers.signatures.places import call_of
from classifiers.thread import Thread

_NAME = "errors"
_FORMAT = 2
_MOST_ERRORS = 3  # of one issue
_LONGEST_MESSAGE = 300
_WORTH_SAVING = 200  # issues read
_MOST_REPOSITORIES = 8


@dataclass(frozen=True)
class ShownError:
    type: str
    message: str
    signature: str
    place: str  # where a library raised it, if the report shows that

    @cached_property
    def key(self) -> str:
        return short_key(headline_key(self.signature))


@dataclass(frozen=True)
class ErrorReport:
    number: int
    errors: tuple[ShownError, ...]  # first the one that the report is about
    version: str
    resolution: str
    original: int | None  # that people marked it a duplicate of
    rule: str | None
    fix_support: int


@dataclass(frozen=True)
class History:
    basis: str  # a digest of the settings and rules that it was read with
    revision: int
    reports: dict[int, ErrorReport]
    days: dict[int, float | None]  # when each issue was opened, with or without an error


_HISTORY = TypeAdapter(History)
_kept: WeakKeyDictionary[Database, dict[str, History]] = WeakKeyDictionary()
_lock = threading.Lock()


def short_key(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def error_history(db: Database, repo: str) -> History:
    """The errors of every stored issue. After the first call, only changed issues are read."""
    project = stored_project(db, repo)
    rulebook = load_rulebook(project.rule_files)
    rules = sorted(project.rule_files.items()), [rule.id for rule in rulebook.shipped]
    basis = short_key(repr((_FORMAT, project.config.package, project.config.skip, rules)))
    with _lock:
        history = _kept.setdefault(db, {}).get(repo)
    history = history or _stored(db, repo)
    if history and history.basis == basis:
        history = _caught_up(db, repo, history, project, rulebook)
    if history is None or history.basis != basis or _has_strays(db, repo, history):
        history = _caught_up(db, repo, History(basis, 0, {}, {}), project, rulebook)
    with _lock:
        kept = _kept[db]
        kept.pop(repo, None)
        kept[repo] = history
        if len(kept) > _MOST_REPOSITORIES:
            del kept[next(iter(kept))]
    return history


def level_stored_history(db: Database, repo: str) -> None:
    """Brings the stored copy, if there is one, up to date: it quotes the issues' errors."""
    if _NAME not in models.freshness(db, repo).stamps:
        return
    stored = _stored(db, repo)
    if stored is None or stored.revision != issues.revision(db, repo):
        _save(db, repo, error_history(db, repo))


def _save(db: Database, repo: str, history: History) -> None:
    models.save_model(db, repo, _NAME, zlib.compress(_HISTORY.dump_json(history), 1))


def _has_strays(db: Database, repo: str, history: History) -> bool:
    """As when the repository was deleted and stored anew."""
    return len(history.days) > issues.count_issues(db, repo)


def _stored(db: Database, repo: str) -> History | None:
    try:
        return _HISTORY.validate_json(zlib.decompress(models.load_model(db, repo, _NAME)))
    except (zlib.error, ValidationError):  # none yet, or another release's: it is read again
        return None


def _caught_up(
    db: Database, repo: str, old: History, project: Project, rulebook: Rulebook
) -> History:
    revision = issues.revision(db, repo)
    if revision == old.revision:
        return old
    changes = issues.changed_since(db, repo, old.revision) if old.revision else None
    reports, days, read = dict(old.reports), dict(old.days), 0
    for number in changes.deleted if changes else ():
        reports.pop(number, None)
        days.pop(number, None)
    for thread in changes.threads if changes else issues.iter_threads(db, repo):
        if thread.number is not None:
            read += 1
            days[thread.number] = day_of(thread.created_at) if thread.created_at else None
            reports.pop(thread.number, None)
            if report := _read(thread, project, rulebook):
                reports[thread.number] = report
    history = replace(old, revision=revision, reports=reports, days=days)
    if read >= _WORTH_SAVING and not db.read_only:
        _save(db, repo, history)
    return history


def _read(thread: Thread, project: Project, rulebook: Rulebook) -> ErrorReport | None:
    config = project.config
    if skip_reason(config, thread):
        return None
    # A bare class or signal name says too little to group reports by.
    failures = [f for f in reported_failures(thread) if f.signature.partition(":")[2].strip()]
    if not failures:
        return None
    package = canonical(config.package) if config.package else infer_package(thread, failures[0])
    report = Report(package, error=failures[0], other_errors=tuple(failures[1:]))
    covered = any(map(rulebook.covers, failures[:_MOST_ERRORS]))
    rule = rulebook.match(thread, report) if covered else None
    return ErrorReport(
        thread.number or 0,
        tuple(map(_shown, failures[:_MOST_ERRORS])),
        read_versions(thread, package).failing.get(package or "", ""),
        resolution_of(thread),
        thread.duplicate_of,
        rule.id if rule else None,
        max((fix.support for fix in confirmed_fixes(thread, package)), default=0),
    )


def _shown(failure: Failure) -> ShownError:
    failure = masked(failure)
    call = call_of(failure)
    place = str(call.raised) if call else ""
    texts = failure.type, failure.message[:_LONGEST_MESSAGE], failure.signature, place
    return ShownError(*(text.encode(errors="replace").decode() for text in texts))
