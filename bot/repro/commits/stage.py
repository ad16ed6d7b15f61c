"""The steps of a reproduction that need the library's clone. Each fails alone."""

from dataclasses import replace
from typing import Literal

from bot.repro.bench import Attempt, Bench, OutOfTime
from bot.repro.commits.findings import Commit, Range
from bot.repro.commits.library import Library
from bot.repro.commits.running import import_failure, verdict_on
from bot.repro.commits.search import Changed, Search
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.evidence import Evidence
from bot.repro.versions.search import is_as_before


def on_default_branch(bench: Bench, start: Attempt, evidence: Evidence) -> tuple[Evidence, Attempt]:
    """Also gives the attempt that has the baseline: a bug may be on that branch alone."""
    library = bench.library
    if library is None:
        return evidence, start
    if library.problem:
        return _noting(evidence, f"I ran no commit. {library.problem}"), start
    try:
        return _on_head(bench, library, start, evidence)
    except EnvironmentUnavailable as trouble:
        return _noting(evidence, f"I ran no commit. {trouble}"), start


def _on_head(
    bench: Bench, library: Library, start: Attempt, evidence: Evidence
) -> tuple[Evidence, Attempt]:
    clone = library.clone
    main, attempt = verdict_on(bench, "main", start, clone.head, clone.branch)
    if main.verdict == "not_reproduced" and (evidence.flaky or evidence.stand_in):
        why = "a pass shows little, as it fails only sometimes or ran with made-up data"
        main = replace(main, verdict="not_runnable", reason=why, code="unsteady")
    newest = bench.lab.releases(library.package)[-1]
    released, next_release = library.releases_around(clone.head)
    day = bench.lab.release_date(library.package, newest)
    unfetched = released != newest and day is not None and day > clone.entry(clone.head).day
    main = replace(main, behind=bool(next_release) or unfetched)
    evidence = replace(evidence, main=main)
    if main.behind or attempt is None or not bench.request.bisect:
        return evidence, start if start.claim.baseline else attempt or start
    if evidence.latest == "reproduced" and main.verdict == "not_reproduced":
        if start.claim.baseline:
            evidence = _find(bench, start, evidence, "fix", released or newest, None, main.code)
    elif evidence.latest == "not_reproduced" and main.verdict == "reproduced":
        evidence = _find(bench, attempt, evidence, "break", released or newest, None)
    return evidence, start if start.claim.baseline else attempt


def with_fixing_commit(bench: Bench, start: Attempt, evidence: Evidence) -> Evidence:
    old, new = evidence.last_reproducing, evidence.fixed_in
    if not (old and new):
        return evidence
    codes = (run.code for run in bench.runs if run.version == new and run.purpose != "fix")
    return _find(bench, start, evidence, "fix", old, new, next(codes, ""))


def with_breaking_commit(bench: Bench, start: Attempt, evidence: Evidence) -> Evidence:
    old, new = evidence.last_working, evidence.broke_in
    if not (old and new) or evidence.broke_by:
        return evidence
    return _find(bench, start, evidence, "break", old, new)


def with_changing_commit(bench: Bench, start: Attempt, evidence: Evidence) -> Evidence:
    """For the first of the changes, whose old result `start` has."""
    old, new = evidence.changes[0].last_version, evidence.changes[0].version
    return _find(bench, start, evidence, "change", old, new) if old and new else evidence


def _find(
    bench: Bench,
    start: Attempt,
    evidence: Evidence,
    of: Literal["fix", "break", "change"],
    old: str,
    new: str | None,
    passing_code: str = "",
) -> Evidence:
    if bench.library is None or bench.library.problem:
        return evidence
    try:
        found = Search(bench, start, of, _test_for(of, start, passing_code)).between(old, new)
    except (EnvironmentUnavailable, OutOfTime) as trouble:
        where = f"between {old} and {new or 'the default branch'}"
        return _noting(evidence, f"I could not find the commit {where}. {trouble}")
    if isinstance(found, Range):
        return replace(evidence, ranges=(*evidence.ranges, found))
    if of == "break":
        return replace(evidence, broke_by=found)
    return replace(_with_change_by(evidence, found), fixed_by=found if of == "fix" else None)


def _test_for(of: str, start: Attempt, passing_code: str) -> Changed:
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


def _with_change_by(evidence: Evidence, commit: Commit) -> Evidence:
    first = [replace(change, commit=commit) for change in evidence.changes[:1]]
    return replace(evidence, changes=(*first, *evidence.changes[1:]))


def _noting(evidence: Evidence, sentence: str) -> Evidence:
    return replace(evidence, commit_notes=(*evidence.commit_notes, sentence))
