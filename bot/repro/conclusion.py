"""Derives all that may be claimed from the log. No page, label or command does so for itself."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, NamedTuple, TypeVar

from packaging.version import Version

from bot.repro.findings import (
    Change,
    Commit,
    CommitRun,
    Kind,
    Located,
    Log,
    OnCommit,
    Purpose,
    Range,
    RunRecord,
)
from bot.repro.reasons import Obstacle, Status, Verdict, status_of
from bot.repro.verdicts.claim import Symptom
from bot.repro.verdicts.errors import is_missing_api

Standing = Literal["present", "fixed", "fixed_on_main", "changed", "pins", "unknown"]


@dataclass(frozen=True)
class Conclusion:
    """The first judgement, and what the later runs make of it."""

    verdict: Verdict
    reason: str = ""
    obstacle: Obstacle | None = None  # set with not_runnable
    package: str | None = None
    version: str | None = None
    _: KW_ONLY
    code: str = ""  # of the reason
    symptom: Symptom | None = None
    doubt: str = ""  # why another failure may be the bot's own doing, and so is not posted
    flaky: tuple[int, int] | None = None  # failures, and runs
    pins: tuple[str, ...] = ()  # the reporter's versions of other packages, as installed
    latest: Verdict | None = None
    latest_code: str = ""  # of the reason for `latest`
    latest_version: str | None = None
    pins_at_fault: bool = False  # it passes on the same release without the reporter's pins
    pins_cleared: bool = True  # False if it was not seen to fail without them
    fixed_in: str | None = None
    last_failing: str | None = None  # the release before `fixed_in`, however it fails
    last_reproducing: str | None = None  # before it was fixed, changed or lost its API
    broke_in: str | None = None  # the first that fails, in any way, after one that passes
    last_working: str | None = None  # the release before `broke_in`
    first_reproducing: str | None = None  # the oldest that was seen to, if earlier ones were tried
    before_first: str | None = None  # the release before that, if it does something else
    api_added: bool = False  # the reported release lacks something that the script uses
    changes: tuple[Change, ...] = ()  # the most telling first
    main: CommitRun | None = None  # on the default branch
    pull_requests: tuple[CommitRun, ...] = ()  # that a maintainer asked for
    broke_by: Commit | None = None
    fixed_by: Commit | None = None
    not_fixed_by: tuple[str, ...] = ()  # commits that fixed related issues, and that it fails on
    ranges: tuple[Range, ...] = ()  # where no single commit could be named
    commit_notes: tuple[str, ...] = ()  # why a commit was not run or not found

    @property
    def on_newest(self) -> Status:
        """What the newest release gave, whatever the reported one did."""
        return status_of(self.latest or "not_runnable", self.latest_code)

    @property
    def status(self) -> Status | None:
        """The symptom's, on the newest release. None unless the report was reproduced."""
        return self.on_newest if self.verdict == "reproduced" else None

    @property
    def on_main(self) -> Status:
        return self.main.status if self.main and not self.main.behind else "unknown"

    @property
    def api_removed(self) -> bool:
        """The newest release lacks something that the script uses."""
        return self.verdict == "reproduced" and self.latest_code == "api_missing"

    @property
    def standing(self) -> Standing | None:
        """Where a reproduced report stands today: what lists and labels go by."""
        if self.status and self.pins_at_fault:
            return "pins"
        if self.status in ("present", "changed") and self.on_main == "fixed":
            return "fixed_on_main"
        return self.status


class Edge(NamedTuple):
    """Two releases that were both run, with none between them that gave an answer."""

    near: str  # on the side of the reported release
    far: str
    exact: bool  # there is none between them at all


class History:
    """The symptom's status on each release, by the last word that the log has on it."""

    def __init__(self, reported: str, log: Log, releases: Sequence[str]) -> None:
        self.later = [reported, *(v for v in releases if Version(v) > Version(reported))]
        self.earlier = [reported, *(v for v in releases[::-1] if Version(v) < Version(reported))]
        purposes = ("latest", "search", "requested")
        runs = (run for run in log.all(RunRecord) if run.purpose in purposes and not run.commit)
        self.runs = {run.version: run for run in runs if run.version != reported}

    def status(self, version: str) -> Status:
        run = self.runs.get(version)
        return "present" if version == self.later[0] else run.status if run else "unknown"

    def edge(self, line: Sequence[str], beyond: tuple[Status, ...]) -> Edge | None:
        """Where `later` or `earlier` first comes to one of these statuses."""
        known = [version for version in line if self.status(version) != "unknown"]
        place = next((n for n, version in enumerate(known) if self.status(version) in beyond), None)
        if place is None:
            return None
        near, far = known[place - 1], known[place]
        return Edge(near, far, line.index(far) - line.index(near) == 1)

    def reach(self, line: Sequence[str]) -> str:
        """The furthest release that shows the symptom, before any gives another answer."""
        edge = self.edge(line, ("fixed", "changed"))
        return edge.near if edge else [v for v in line if self.status(v) == "present"][-1]


_Judged = TypeVar("_Judged", bound=Conclusion)


def conclude(judged: _Judged, log: Log, releases: Sequence[str]) -> _Judged:
    """The first judgement, completed from the log. `releases` are the library's, oldest first."""
    changes = {change.statement: change for change in log.all(Change)}
    found = _with_newest(replace(judged, changes=tuple(changes.values())), log, releases)
    if found.symptom and found.version and found.verdict == "reproduced":
        history = History(found.version, log, releases)
        found = _with_later(_with_earlier(found, history, log), history, log)
    return _with_commits(found, log)


def _last(log: Log, purpose: Purpose) -> RunRecord | None:
    return next((r for r in [*log.all(RunRecord)][::-1] if r.purpose == purpose), None)


def _with_newest(found: _Judged, log: Log, releases: Sequence[str]) -> _Judged:
    run = _last(log, "latest")
    latest, code = (run.verdict, run.code) if run else ("not_runnable", "")
    if found.version in releases[-1:]:
        latest, code = found.verdict, found.code
    is_news = found.verdict != "not_runnable" or found.changes or latest == "reproduced"
    if not releases or not is_news:
        return found
    return replace(found, latest=latest, latest_code=code, latest_version=releases[-1])


def _with_earlier(found: _Judged, history: History, log: Log) -> _Judged:
    if not history.runs.keys() & set(history.earlier):
        return found
    found = replace(found, first_reproducing=history.reach(history.earlier))
    edge = history.edge(history.earlier, ("fixed", "changed"))
    if edge and edge.exact and history.status(edge.far) == "changed":
        found = replace(found, before_first=edge.far)
    edge = history.edge(history.earlier, ("fixed",))
    # Earlier releases ran without the reporter's pins, which may be all that differs.
    if edge and edge.exact and (edge.near != found.version or _fails_unpinned(found, log)):
        return replace(found, broke_in=edge.near, last_working=edge.far)
    return found


def _fails_unpinned(found: Conclusion, log: Log) -> bool:
    run = _last(log, "unpinned")
    return not found.pins or (run is not None and run.status == "present")


def _with_later(found: _Judged, history: History, log: Log) -> _Judged:
    assert found.symptom
    symptom, status = found.symptom, found.status
    run = history.runs.get(found.latest_version or "")
    if run and found.latest == "not_reproduced":
        found = replace(found, changes=(change_in(symptom, run),))
    if status in ("fixed", "changed") and not _fails_unpinned(found, log):
        unpinned = _last(log, "unpinned")
        at_fault = unpinned is not None and unpinned.status == status == "fixed"
        return replace(found, pins_at_fault=at_fault, pins_cleared=False)
    edge = history.edge(history.later, ("fixed", "changed"))
    reach = history.reach(history.later)
    is_last = (edge and edge.exact) or history.runs.keys() & history.later[1:-1]
    found = replace(found, last_reproducing=reach if is_last and status != "present" else None)
    if status == "fixed":
        edge = history.edge(history.later, ("fixed",))
        lacked = symptom.error is not None and is_missing_api(symptom.error, symptom.statement)
        found = replace(found, api_added=lacked and not history.edge(history.earlier, ("fixed",)))
        if edge and edge.exact:
            found = replace(found, fixed_in=edge.far, last_failing=edge.near)
    if edge and edge.exact and found.changes and status in ("fixed", "changed"):
        change = replace(found.changes[0], version=edge.far, last_version=edge.near)
        return replace(found, changes=(change,))
    return found


def change_in(symptom: Symptom, run: RunRecord | CommitRun) -> Change:
    silence = "no error" if symptom.is_acceptance else "no end"
    before = symptom.error.line if symptom.error else symptom.shown or silence
    nothing = {"warning": "no warning", "result": "no output"}.get(symptom.kind, "no error")
    return Change(*(run.was or (symptom.statement, before)), run.gave or nothing)


def _with_commits(found: _Judged, log: Log) -> _Judged:
    roles = [(each.role, each.run) for each in log.all(OnCommit)]
    located = [each.found for each in log.all(Located)]
    named: dict[Kind, Commit] = {
        each.of: each.found for each in log.all(Located) if isinstance(each.found, Commit)
    }
    ranges = {each.of: each for each in located if isinstance(each, Range)}
    changes = found.changes
    if found.verdict == "reproduced" and (commit := named.get("fix") or named.get("change")):
        changes = tuple(replace(change, commit=commit) for change in changes)
    return replace(
        found,
        main=next((run for role, run in roles if role == "main"), None),
        pull_requests=tuple(run for role, run in roles if role == "pull"),
        not_fixed_by=tuple(
            r.commit for as_, r in roles if (as_, r.status) == ("related", "present")
        ),
        broke_by=named.get("break"),
        fixed_by=named.get("fix"),
        changes=changes,
        ranges=tuple(each for of, each in ranges.items() if of not in named),
        commit_notes=tuple(dict.fromkeys(each for each in located if isinstance(each, str))),
    )
