"""The second step: runs a request, and returns what was seen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bot.repro.commits import stage as commits
from bot.repro.commits.opening import open_library
from bot.repro.commits.reached import files_of_fault
from bot.repro.environments.spec import EnvironmentUnavailable, IndexUnavailable
from bot.repro.evidence import Evidence
from bot.repro.examples import with_example
from bot.repro.first_judgement import first_judgement, reproduction_of
from bot.repro.fixes.testing import fixes_for_report, with_upgrade
from bot.repro.inquiry import Inquiry, with_runs
from bot.repro.lab import BadProgram, Lab, SandboxUnavailable
from bot.repro.reasons import Reason
from bot.repro.request import Request, asks_for_commits
from bot.repro.runner import NO_RUN, Attempt, Cancelled, Runner
from bot.repro.runs import Progress
from bot.repro.versions import newest
from bot.repro.versions.boundaries import search_change, search_earlier, search_later
from bot.repro.versions.changes import observed_changes
from bot.repro.versions.pictures import pictures_of

__all__ = ["Cancelled", "reproduce"]

# The run went through, so that its trace can be compared with another release's.
_COMPARABLE = (
    "unquoted",
    "mismatch",
    "other_error",
    "no_error",
    "expected",
    "elsewhere",
    "context",
)


def reproduce(
    request: Request,
    lab: Lab,
    checkout: Path | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Evidence:
    """Runs a request. Sandbox or environment failures are a `not_runnable` verdict, not errors.

    `cancelled` is asked during runs. Once it says so, this raises Cancelled.
    """
    with Runner(lab, request, progress, cancelled) as runner:
        try:
            evidence = _run_report(runner, checkout)
        except SandboxUnavailable as trouble:
            return _without_run("no_sandbox", trouble)
        except IndexUnavailable as trouble:
            return _without_run("no_index", trouble)
        except EnvironmentUnavailable as trouble:
            evidence = _without_run("no_environment", trouble)
        except BadProgram as trouble:
            evidence = _without_run("bad_program", trouble)
        if request.only_if_gone and not _is_gone(evidence):
            evidence = _without_run("no_bug")
        with suppress(SandboxUnavailable, *NO_RUN):
            evidence = with_example(runner, evidence)
    if runner.outage:  # half a result would be taken for the whole, and never tried again
        return _without_run("no_index", runner.outage)
    return with_runs(evidence, runner)


def _without_run(code: str, detail: object = "") -> Evidence:
    why = Reason(code, str(detail))
    return Evidence(why.verdict, str(why), why.obstacle, code=code)


def _is_gone(evidence: Evidence) -> bool:
    return evidence.status is not None and evidence.latest == "not_reproduced"


def _run_report(runner: Runner, checkout: Path | None) -> Evidence:
    pasted = runner.request.report.snippet
    nothing = (
        _without_run("invalid", pasted.flaw) if pasted and pasted.flaw else _without_run("no_code")
    )
    if not runner.request.has_code:
        return nothing
    try:
        runner.lab.check()
        inquiry = first_judgement(runner, open_library(runner, checkout))
    except (SandboxUnavailable, EnvironmentUnavailable):
        if pasted and not pasted.flaw:
            raise
        return nothing  # there were only guesses to lose
    if inquiry is None:
        return nothing
    if inquiry.judged.verdict == "reproduced":
        return _follow_symptom(inquiry)
    return inquiry.judged if runner.request.only_if_gone else _look_elsewhere(inquiry)


def _follow_symptom(inquiry: Inquiry) -> Evidence:
    """The runs come in the order of what they tell, since the deadline may end them."""
    request, start, judged = inquiry.runner.request, inquiry.start, inquiry.judged
    latest = newest.on_newest(inquiry)
    judged = replace(judged, renamed=_renames(start, latest or start), root=_root(inquiry))
    inquiry = replace(inquiry, judged=judged)
    if request.only_if_gone and not _is_gone(inquiry.so_far):
        return inquiry.so_far
    newest.on_requested(inquiry)
    if judged.flaky:
        commits.on_default_branch(inquiry)
        return inquiry.so_far
    status = inquiry.so_far.status
    fixes = fixes_for_report(inquiry) if request.try_fixes else ()
    if status in ("fixed", "changed"):
        newest.without_pins(inquiry)
    is_broken = inquiry.so_far.latest == "different_error" and status != "present"
    legacy = newest.in_legacy_mode(inquiry) if is_broken else None
    if status != "fixed":
        newest.on_nightly(inquiry)
    files = files_of_fault(inquiry.runner, start)
    inquiry = replace(inquiry, judged=replace(judged, fixes=fixes, legacy=legacy, files=files))
    _date_it(inquiry)
    return with_upgrade(inquiry.so_far) if request.try_fixes else inquiry.so_far


def _date_it(inquiry: Inquiry) -> None:
    """Looks for the releases and commits that bound the symptom."""
    request = inquiry.runner.request
    is_comparable = inquiry.so_far.pins_cleared and not inquiry.judged.stand_in
    searching = request.bisect and is_comparable
    if searching:
        search_later(inquiry)
    if request.try_fixes and is_comparable:
        commits.try_related_commits(inquiry)
    if searching:
        commits.locate_later(inquiry)
    on_main = commits.on_default_branch(inquiry)
    if searching:
        commits.locate_unreleased(inquiry, on_main)
        search_earlier(inquiry)
        commits.locate_earlier(inquiry)


def _look_elsewhere(inquiry: Inquiry) -> Evidence:
    """The reported release does not show it. Another build may, or its results may differ."""
    runner, start, judged = inquiry.runner, inquiry.start, inquiry.judged
    can_compare = start.judgement.why.code in _COMPARABLE and not judged.stand_in
    has_run = judged.verdict != "not_runnable"
    latest = newest.on_newest(inquiry) if has_run or can_compare else None
    changes = observed_changes(runner, start, latest) if latest and can_compare else []
    for change, _ in changes:
        runner.log.add(change)
    if has_run:
        newest.on_requested(inquiry)
    shown = changes[0][1] if changes else None
    if inquiry.so_far.latest or asks_for_commits(runner.request):
        on_main = commits.on_default_branch(inquiry)
        shown = on_main if on_main and on_main.verdict == "reproduced" else shown
        if runner.request.bisect:
            commits.locate_unreleased(inquiry, on_main)
    for change, old in changes if runner.request.bisect else ():
        dated = search_change(runner, old, change, inquiry.history.later)
        commits.locate_change(replace(inquiry, start=old), dated)
    pictures = pictures_of(inquiry) if can_compare and not changes else None
    reproduction = reproduction_of(shown) if shown else None
    return replace(inquiry.so_far, reproduction=reproduction, pictures=pictures)


def _renames(old: Attempt, new: Attempt) -> tuple[tuple[str, str], ...]:
    pairs = zip(old.program.script.split("\n"), new.program.script.split("\n"), strict=False)
    return tuple(dict.fromkeys((a.strip(), b.strip()) for a, b in pairs if a != b))


def _root(inquiry: Inquiry) -> str | None:
    with suppress(*NO_RUN):
        if library := inquiry.runner.library:
            return library.snapshot(library.clone.head).root_of(inquiry.start.claim.modules)
    return None
