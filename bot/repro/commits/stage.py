"""The steps of a reproduction that need the library's clone. Each fails alone."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from bot.repro.commits.findings import Commit, CommitRun, Kind, Range
from bot.repro.commits.library import Library
from bot.repro.commits.nightlies import search_nightlies
from bot.repro.commits.running import import_failure, verdict_on
from bot.repro.commits.search import Changed, Search
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.minimise import quicker
from bot.repro.request import asked_pulls, asks_for_commits
from bot.repro.runner import NO_RUN, Attempt, OutOfTime, Runner
from bot.repro.versions.search import is_as_before

_USUAL_PROBES = 10


def on_default_branch(
    runner: Runner, start: Attempt, evidence: Evidence
) -> tuple[Evidence, Attempt]:
    """Also gives the attempt that has the baseline: a bug may be on that branch alone."""
    library = runner.library
    if library is None and asks_for_commits(runner.request):
        evidence = _noting(evidence, "I ran no commit: I have no clone of the library under test.")
    elif library and library.problem:
        evidence = _noting(evidence, f"I ran no commit. {library.problem}")
    elif library:
        try:
            evidence = replace(evidence, pull_requests=tuple(_on_pulls(runner, library, start)))
            evidence, start = _on_head(runner, library, start, evidence)
        except EnvironmentUnavailable as trouble:
            evidence = _noting(evidence, f"I ran no commit. {trouble}")
    return _after_the_newest(runner, start, evidence), start


def _on_pulls(runner: Runner, library: Library, start: Attempt) -> Iterator[CommitRun]:
    for number, commit in asked_pulls(runner.request):
        library.untrusted.add(commit)
        yield verdict_on(runner, "requested", start, commit, f"#{number}")[0]


def _after_the_newest(runner: Runner, start: Attempt, evidence: Evidence) -> Evidence:
    """A compiled library's default branch can't be run, but its nightly may show a fix."""
    nightly = next((run for run in runner.runs if run.purpose == "nightly"), None)
    tried = evidence.main and evidence.main.verdict == "not_reproduced"
    if tried or not nightly or nightly.verdict != "not_reproduced" or not evidence.latest_version:
        return evidence
    if not runner.request.bisect or evidence.latest != "reproduced" or evidence.stand_in:
        return evidence
    found = _find(
        runner,
        start,
        replace(evidence, main=None),
        "fix",
        evidence.latest_version,
        None,
        nightly.code,
    )
    return replace(found, main=evidence.main)


def _on_head(
    runner: Runner, library: Library, start: Attempt, evidence: Evidence
) -> tuple[Evidence, Attempt]:
    clone = library.clone
    main, attempt = verdict_on(runner, "main", start, clone.head, clone.branch)
    if main.verdict == "not_reproduced" and (evidence.flaky or evidence.stand_in):
        why = "a pass shows little, as it fails only sometimes or ran with made-up data"
        main = replace(main, verdict="not_runnable", reason=why, code="unsteady")
    newest = runner.lab.releases(library.package)[-1]
    released, next_release = library.releases_around(clone.head)
    day = runner.lab.release_date(library.package, newest)
    unfetched = released != newest and day is not None and day > clone.entry(clone.head).day
    main = replace(main, behind=bool(next_release) or unfetched)
    evidence = replace(evidence, main=main)
    if main.behind or attempt is None or evidence.flaky or not runner.request.bisect:
        return evidence, start if start.claim.baseline else attempt or start
    if evidence.latest == "reproduced" and main.verdict == "not_reproduced":
        if start.claim.baseline:
            evidence = _find(runner, start, evidence, "fix", released or newest, None, main.code)
    elif evidence.latest == "not_reproduced" and main.verdict == "reproduced":
        evidence = _find(runner, attempt, evidence, "break", released or newest, None)
    return evidence, start if start.claim.baseline else attempt


def with_fixing_commit(runner: Runner, start: Attempt, evidence: Evidence) -> Evidence:
    if evidence.fixed_by:  # a related issue's
        return _with_fix(evidence, evidence.fixed_by)
    old, new = evidence.last_reproducing, evidence.fixed_in
    if not (old and new):
        return evidence
    codes = (run.code for run in runner.runs if run.version == new and run.purpose != "fix")
    return _find(runner, start, evidence, "fix", old, new, next(codes, ""))


def with_breaking_commit(runner: Runner, start: Attempt, evidence: Evidence) -> Evidence:
    old, new = evidence.last_working, evidence.broke_in
    if not (old and new) or evidence.broke_by:
        return evidence
    return _find(runner, start, evidence, "break", old, new)


def with_changing_commit(
    runner: Runner, start: Attempt, evidence: Evidence, place: int
) -> Evidence:
    """For one of the changes, whose old result `start` has."""
    old, new = evidence.changes[place].last_version, evidence.changes[place].version
    if not (old and new):
        return evidence
    known = [each.commit for each in evidence.changes[:place] if each.version == new]
    if None in known:  # what hid that commit would hide this one
        return evidence
    found = _search(runner, start, evidence, "change", old, new, likely=[*filter(None, known)])
    if isinstance(found, Commit):
        return evidence.with_change(place, commit=found)
    return _without_commit(evidence, found)


def _find(
    runner: Runner,
    start: Attempt,
    evidence: Evidence,
    of: Kind,
    old: str,
    new: str | None,
    passing_code: str = "",
) -> Evidence:
    found = _search(runner, start, evidence, of, old, new, passing_code)
    if not isinstance(found, Commit):
        return _without_commit(evidence, found)
    return replace(evidence, broke_by=found) if of == "break" else _with_fix(evidence, found)


def _search(
    runner: Runner,
    start: Attempt,
    evidence: Evidence,
    of: Kind,
    old: str,
    new: str | None,
    passing_code: str = "",
    likely: Sequence[Commit] = (),
) -> Commit | Range | str | None:
    """A sentence says why it found nothing. None means that there was nothing to search."""
    changed = _test_for(of, start, passing_code)
    quick = cache(partial(_with_quicker_script, runner, start, evidence))
    found: Commit | Range | str | None = None
    if runner.library and not runner.library.problem and (new or evidence.main):
        try:
            found = Search(runner, start, of, changed, quick).between(old, new, likely)
        except (EnvironmentUnavailable, OutOfTime) as trouble:
            where = f"between {old} and {new or 'the default branch'}"
            found = f"I could not find the commit {where}. {trouble}"
    if not isinstance(found, Commit) and runner.request.nightly:
        with suppress(*NO_RUN):
            found = search_nightlies(runner, start, of, changed, old, new) or found
    return found


def _without_commit(evidence: Evidence, found: Range | str | None) -> Evidence:
    if isinstance(found, Range):
        return replace(evidence, ranges=(*evidence.ranges, found))
    return _noting(evidence, found) if found else evidence


def _with_quicker_script(runner: Runner, start: Attempt, evidence: Evidence) -> Attempt | None:
    assert start.claim.baseline
    original = Reproduction(start.spec, start.program, start.claim.baseline)
    so_far = replace(evidence, runs=tuple(runner.runs), reproduction=original)
    found = quicker(runner, so_far, _USUAL_PROBES)
    if found is None:
        return None
    return replace(
        start, program=found.program, claim=replace(start.claim, baseline=found.baseline)
    )


def _test_for(of: Kind, start: Attempt, passing_code: str) -> Changed:
    def changed(attempt: Attempt) -> bool | None:
        code = attempt.judgement.why.code
        if of == "change":
            same = None if import_failure(attempt) else is_as_before(start, attempt)
            return None if same is None else not same
        if attempt.verdict == "reproduced" or code == "reworded":
            return of == "break"
        if attempt.verdict != "not_reproduced":
            return None
        # On the way to the expected result, another wrong one is no fix.
        return of == "fix" and (passing_code != "expected" or code == "expected")

    return changed


def _with_fix(evidence: Evidence, commit: Commit) -> Evidence:
    """A report that reproduced has one change at most, that of its symptom."""
    changes = tuple(replace(change, commit=commit) for change in evidence.changes)
    return replace(evidence, fixed_by=commit, changes=changes)


def _noting(evidence: Evidence, sentence: str) -> Evidence:
    return replace(evidence, commit_notes=(*evidence.commit_notes, sentence))
