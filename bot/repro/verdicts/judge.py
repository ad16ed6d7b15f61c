"""The first judgement: looks for what a run did in the post, and yields the symptom."""

import re

from bot.repro.environments.spec import Environment
from bot.repro.names import libraries_behind
from bot.repro.reasons import Reason
from bot.repro.runs import Observation, Run, Trace
from bot.repro.verdicts.acceptance import acceptance
from bot.repro.verdicts.claim import Claim, Judgement, Symptom, because, reproduced
from bot.repro.verdicts.clearing import doubt_about_clean_run, unlike_their_run
from bot.repro.verdicts.errors import (
    printed_failure,
    quoted_in,
    same_failure,
    same_warning,
    was_observed,
)
from bot.repro.verdicts.failures import Failed, failures_in, is_stuck, unshowable
from bot.repro.verdicts.faking import fakes_failure, uses_a_library
from bot.repro.verdicts.relevance import (
    enters_library,
    is_about_no_result,
    is_beside_the_point,
    is_only_the_contrast,
    later_beginning,
)
from bot.repro.verdicts.results import judge_results, role_of
from bot.repro.verdicts.shown import is_command, stands_beside
from bot.repro.verdicts.wishes import with_wishes
from bot.repro.verdicts.written import judge_written
from classifiers.reading.code.syntax import called_names, statements
from classifiers.reading.prose import own_prose
from classifiers.reading.tracebacks import read_failures

_WAITS_BY_DESIGN = re.compile(
    r"\b(sleep|input|serve|serve_forever|run_forever|mainloop|wait|pause)\(|\.fit\("
)
_COMPLAINT = re.compile(r"(?i)(errors?|exceptions?|\braise[sd]?|\bthrows?|\bfail\w*|\bcrash\w*)\b")
_WARNING = re.compile(r"\b[A-Z]\w{0,60}Warning: \s*\S.{7,400}")
_WITH_ITS_LINE = re.compile(r"(?m)^.*Warning: .*(\n.*)?")


def judge(run: Run, claim: Claim, environment: Environment, again: Trace = ()) -> Judgement:
    """Judges a run against the post. `again`, a second trace, shows what varies by itself.

    A statement that does as the post says is a symptom only if it goes through the library.
    """
    if began := later_beginning(claim, environment.version):
        return because("too_early", began)
    errors = _reported_errors(run, claim, environment)
    # An error that never passes through the library may be shown only for comparison.
    results = _results(run, claim, again, errors_seen=bool(errors))
    shown = _printed_error(run, claim, environment) or _warning(run, claim)
    wrong = results.symptoms if results else ()
    # In a session, an answer that is marked as wrong outweighs an error that is only shown.
    marked = [s for s in wrong if s.quote and s.quote.stressed and s.quote.form == "output"]
    groups = wrong if marked else (), errors, wrong, [shown] if shown else []
    for group in groups:
        ours = [each for each in group if enters_library(each, run, claim)]
        ours = [each for each in ours if not is_beside_the_point(each, claim)]
        if ours and is_only_the_contrast(ours[0], claim):
            return because("gpu_report")
        if ours:
            return reproduced(*(with_wishes(each, claim) for each in ours))
    if shown := next((each for group in groups for each in group), None):
        code = "context" if is_beside_the_point(shown, claim) else "elsewhere"
        return because(code, environment.package)
    if run.outcome == "timed_out":
        return _judge_hang(run, claim)
    if run.outcome == "over_limit":
        return because("over_limit", run.limit or "")
    if results and results.why.code == "mismatch" and not again:
        return results  # a second run may settle it
    if failed := next(failures_in(run), None):
        return _judge_other_failure(failed, claim, environment)
    return _judge_clean_run(run, claim, environment, results)


def _reported_errors(run: Run, claim: Claim, environment: Environment) -> list[Symptom]:
    """Those with the report's main error first."""
    found = [
        failed.as_symptom(claim.workspace.code)
        for failed in (*failures_in(run), *unshowable(run))
        if _is_reported(failed, claim)
        and not _lack(failed, claim, environment, reported=True)
        and not _is_staged(failed, claim)
    ]
    main = claim.report.error
    return sorted(found, key=lambda s: not (main and s.error and same_failure(main, s.error)))


def _lack(failed: Failed, claim: Claim, environment: Environment, reported: bool) -> Reason | None:
    return failed.obstacle(claim.workspace.sources, environment.installed, reported)


def _is_staged(failed: Failed, claim: Claim) -> bool:
    workspace = claim.workspace
    return fakes_failure(workspace, failed.raised, failed.error) or not uses_a_library(workspace)


def _is_reported(failed: Failed, claim: Claim) -> bool:
    report, seen = claim.report, failed.error
    beside = [role_of(q, claim) for q in claim.quotes if stands_beside(q, failed.seen)]
    roles = {quote.role for quote in beside if seen.type in quote.text}
    if roles and roles <= {"expected", "context"}:
        return False
    if seen.type.startswith("SIG") and report.error is None:
        return "crash" in report.topics and seen.type != "SIGKILL"
    shown = [error for error in report.other_errors if was_observed(error, claim.text)]
    shown = [report.error, *shown] if report.error else []
    if any(same_failure(error, seen) for error in shown):
        return True
    if report.error:
        return seen.type in {error.type for error in shown} and quoted_in(seen, claim.text)
    named = seen.type == report.named_error and any(frame.library for frame in seen.frames)
    is_own_check = seen.type == "AssertionError" and _is_own_check(failed, claim)
    return quoted_in(seen, claim.text) or named or is_own_check


def _is_own_check(failed: Failed, claim: Claim) -> bool:
    """The reporter showed a wrong result with an assertion, and it failed."""
    lines = claim.workspace.code.split("\n")
    frames = failed.raised.frames if failed.raised else ()
    own = [lines[f.line - 1] for f in frames if f.origin == "script" and 0 < f.line <= len(lines)]
    return bool(own) and "assert" in own[-1] and not re.search(r"(?i)gpu|cuda|version", own[-1])


def _results(run: Run, claim: Claim, again: Trace, errors_seen: bool) -> Judgement | None:
    """Beside an error that is complained of and did not come, whatever was printed is context."""
    error = None if errors_seen else claim.report.error
    said = f"{claim.title}\n{own_prose(claim.body)}"
    if error and (error.frames or error.type.startswith("SIG") or _COMPLAINT.search(said)):
        return None
    if is_about_no_result(claim) or claim.workspace.stand_in:
        return None
    found = judge_written(run.trace, claim) or judge_results(run.trace, claim, again)
    is_firm = found and any(each.quote and each.quote.form == "output" for each in found.symptoms)
    return found if is_firm or not error else None


def _printed_error(run: Run, claim: Claim, environment: Environment) -> Symptom | None:
    """One from a command, a thread or a child process, or one that the script catches."""
    for seen in run.trace if claim.report.error else ():
        error = None if seen.raised else printed_failure(seen, claim.report.error)
        if error and not _prints_own_text(seen, claim):
            failed = Failed(seen, error)
            if not _lack(failed, claim, environment, True) and not _is_staged(failed, claim):
                status = next(iter(seen.values), None) if is_command(seen) else None
                return Symptom("printed_error", seen.index, seen.source, error, status=status)
    return None


def _prints_own_text(seen: Observation, claim: Claim) -> bool:
    """What it writes came through no library, so an error in it may be made up."""
    writes = any({"print", "write"} & called_names(node) for node in statements(seen.source))
    return writes and not libraries_behind(claim.workspace.code, seen.index)


def reported_warnings(claim: Claim) -> list[str]:
    """Every log has some, so the reporter must speak of one, or show no other output."""
    error, (title, _, body) = claim.report.error, claim.text.partition("\n")
    if error and not error.type.endswith("Warning"):
        return []
    is_said = "warn" in title.lower() or re.search(r"(?i)\b(a|this|the) warning", own_prose(body))
    outputs = (quote.text for quote in claim.quotes if quote.form == "output")
    rest = "".join(_WITH_ITS_LINE.sub("", output) for output in outputs)
    is_all = not rest.strip() and not is_about_no_result(claim) and not claim.report.named_error
    return _WARNING.findall(claim.text)[:10] if is_said or is_all else []


def _warning(run: Run, claim: Claim) -> Symptom | None:
    reported = [] if ".warn(" in claim.workspace.sources else reported_warnings(claim)
    for seen in run.trace if reported else ():
        for warning in (*seen.warnings, *_WARNING.findall(seen.stdout)[:20]):
            if any(same_warning(warning, theirs) for theirs in reported):
                return Symptom("warning", seen.index, seen.source, shown=warning)
    return None


def _judge_hang(run: Run, claim: Claim) -> Judgement:
    workspace, seconds = claim.workspace, f"{run.seconds:.0f}"
    seen = next((seen for seen in run.trace if seen.reached and not seen.finished), None)
    lines = workspace.code.split("\n")
    last = lines[run.last_line - 1] if run.last_line and run.last_line <= len(lines) else ""
    if seen and "hang" in claim.report.topics and is_stuck(run) and not workspace.stand_in:
        waits = _WAITS_BY_DESIGN.search(last or seen.source)
        if uses_a_library(workspace) and not waits:
            return reproduced(Symptom("hang", seen.index, seen.source), detail=seconds)
    return because("unfinished", seconds)


def _judge_other_failure(failed: Failed, claim: Claim, environment: Environment) -> Judgement:
    error, workspace, topics = failed.error, claim.workspace, set(claim.report.topics)
    reported = _is_reported(failed, claim)
    if lack := _lack(failed, claim, environment, reported):
        return Judgement(lack, error)
    in_library = error.type.startswith("SIG") or any(frame.library for frame in error.frames)
    doubts = {
        "staged": reported,
        "asked_for": in_library and fakes_failure(workspace, failed.raised, error),
        "import_fails": environment.import_error,
        "gpu_report": "accelerator" in topics,
        "their_machine": topics & {"platform", "install"},
        "my_stand_in": workspace.stand_in,
        "excerpt": not in_library and not libraries_behind(workspace.code, failed.seen.index),
    }
    if code := next((code for code, holds in doubts.items() if holds), None):
        return because(code, workspace.stand_in or "", error)
    return Judgement(Reason("other_error"), error, focus=(failed.seen.index,))


def _judge_clean_run(
    run: Run, claim: Claim, environment: Environment, results: Judgement | None
) -> Judgement:
    report, workspace = claim.report, claim.workspace
    if "accelerator" in report.topics:
        return because("gpu_report")
    failing = [seen for seen in run.trace if is_command(seen) and seen.values[:1] != ("0",)]
    if (run.outcome == "exited" or failing) and not (results and results.focus):
        return results or _judge_exit(run, claim, environment, bool(failing))
    if results is None and (symptom := acceptance(run, claim)):
        return reproduced(symptom)
    expects_failure = report.error or report.named_error or {"crash", "hang"} & set(report.topics)
    if results is None and reported_warnings(claim):
        results = Judgement(Reason("no_warning"))
    elif results is None and (expects_failure or _checks_itself(run)):
        results = Judgement(Reason("no_error"))
    if results is None or results.verdict != "not_reproduced":
        return results or because("performance" if "performance" in report.topics else "unquoted")
    if workspace.stand_in:
        return because("passed_stand_in", workspace.stand_in)
    doubt = doubt_about_clean_run(run, claim) or unlike_their_run(claim, environment)
    if not any(enters_library(Symptom("result", s.index, s.source), run, claim) for s in run.trace):
        doubt = doubt or Reason("elsewhere", environment.package)
    return Judgement(doubt) if doubt else results


def _checks_itself(run: Run) -> bool:
    return bool(run.trace) and run.trace[-1].source.startswith("assert ")


def _judge_exit(run: Run, claim: Claim, environment: Environment, by_command: bool) -> Judgement:
    output = f"{run.stdout}\n{run.stderr}"
    if "usage:" in output.lower():
        return because("arguments")
    for error in read_failures(output)[-1:]:
        if lack := _lack(Failed(run.trace[-1], error), claim, environment, False):
            return Judgement(lack)
    if by_command:  # a linter or a test run says so by its status, and has not failed
        return because("mismatch" if claim.report.error else "unquoted")
    return Judgement(Reason("exited", str(run.exit_status)))
