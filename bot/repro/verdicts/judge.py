"""Gives a run its verdict, by looking for what it did in the post."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.repro.environments.spec import Environment
from bot.repro.reasons import Reason
from bot.repro.runs import Observation, Raised, Run, Trace
from bot.repro.verdicts.claim import Claim, Judgement, Symptom, no_verdict, reproduced
from bot.repro.verdicts.clearing import doubt_about_clean_run, unlike_theirs
from bot.repro.verdicts.dependencies import libraries_behind
from bot.repro.verdicts.errors import (
    failure_of,
    failure_raised,
    printed_failure,
    quoted_in,
    same_failure,
    same_warning,
    was_observed,
)
from bot.repro.verdicts.faking import fakes_failure, uses_a_library
from bot.repro.verdicts.obstacles import obstacle_in
from bot.repro.verdicts.results import judge_results, role_of
from bot.repro.verdicts.shown import is_command, stands_beside
from classifiers.reading.code.syntax import called_names, statements
from classifiers.reading.findings import Failure
from classifiers.reading.prose import own_prose
from classifiers.reading.tracebacks import read_failures

_WAITS_BY_DESIGN = re.compile(
    r"\b(sleep|input|serve|serve_forever|run_forever|mainloop|wait|pause)\(|\.(fit|repeat)\("
)
_WARNING = re.compile(r"\b[A-Z]\w{0,60}Warning: \s*\S.{7,400}")


@dataclass(frozen=True)
class Failed:
    """A statement's exception, or the crash that ended the run in it."""

    seen: Observation
    error: Failure
    raised: Raised | None = None

    def obstacle(self, claim: Claim, environment: Environment, reported: bool) -> Reason | None:
        message = self.raised.message if self.raised else self.error.message
        code = claim.workspace.sources
        return obstacle_in(self.error, message, code, environment.installed, reported)


def failures_in(run: Run) -> Iterator[Failed]:
    for seen in run.trace:
        if seen.raised:
            yield Failed(seen, failure_raised(seen.raised), seen.raised)
    stopped = next((seen for seen in run.trace if seen.reached and not seen.finished), None)
    never_began = run.raised and not any(seen.reached for seen in run.trace)
    if (run.signal or never_began) and (error := failure_of(run)):
        last = run.trace[-1 if run.signal else 0] if run.trace else Observation(0, "", 1)
        yield Failed(stopped or last, error, None if run.signal else run.raised)


def unshowable(run: Run) -> list[Failed]:
    """Statements whose value raised when it was shown, as it would have at a prompt."""
    return [
        Failed(seen, failure_raised(seen.display_error), seen.display_error)
        for seen in run.trace
        if seen.display_error and not all(seen.values[:1])
    ]


def judge(run: Run, claim: Claim, environment: Environment, again: Trace = ()) -> Judgement:
    """Judges a run against the post. `again`, a second trace, shows what varies by itself."""
    errors = _reported_errors(run, claim, environment)
    code, package = claim.workspace.code, claim.report.package
    ours = [each for each in errors if package in libraries_behind(code, each.index)]
    if ours:
        return reproduced(*ours)
    # An error that never passes through the library may be shown only for comparison.
    results = _results(run, claim, again, errors_seen=bool(errors) or _fails_on_purpose(claim))
    if results and results.verdict == "reproduced":
        return results
    if errors:
        return reproduced(*errors)
    if shown := _printed_error(run, claim, environment) or _warning(run, claim):
        return reproduced(shown)
    if run.outcome == "timed_out":
        return _judge_hang(run, claim)
    if run.outcome == "over_limit":
        return no_verdict("over_limit", run.limit or "")
    if results and results.why.code == "mismatch" and not again:
        return results  # a second run may settle it
    if failed := next(failures_in(run), None):
        return _judge_other_failure(failed, claim, environment)
    return _judge_clean_run(run, claim, environment, results)


def _reported_errors(run: Run, claim: Claim, environment: Environment) -> list[Symptom]:
    """Those with the report's main error first."""
    found = [
        Symptom("error", failed.seen.index, failed.seen.source, failed.error)
        for failed in (*failures_in(run), *unshowable(run))
        if _is_reported(failed, claim)
        and not failed.obstacle(claim, environment, reported=True)
        and not _is_staged(failed, claim)
    ]
    main = claim.report.error
    return sorted(found, key=lambda s: not (main and s.error and same_failure(main, s.error)))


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


def _fails_on_purpose(claim: Claim) -> bool:
    """A test with `assert False` is there for what the test runner then prints."""
    error = claim.report.error
    return error is not None and bool(re.fullmatch(r"assert (False|[\d =]+)", error.message))


def _results(run: Run, claim: Claim, again: Trace, errors_seen: bool) -> Judgement | None:
    """Beside an error that did not come, whatever was printed is only context."""
    report = claim.report
    error = None if errors_seen else report.error
    title = claim.text.partition("\n")[0]
    if error and (error.frames or error.type in title or error.type.startswith("SIG")):
        return None
    if {"performance", "install", "hang", "crash"} & set(report.topics) or claim.workspace.stand_in:
        return None
    found = judge_results(run.trace, claim, again)
    if error and found and found.symptoms:  # an error in passing; the results must be firm
        quotes = (symptom.quote for symptom in found.symptoms)
        return (
            found
            if any(q and q.form == "output" for q in quotes)
            and "rror" not in title
            and not _says_it_raises(claim)
            else None
        )
    return None if error else found


def _says_it_raises(claim: Claim) -> bool:
    said = own_prose(claim.text.partition("\n")[2])
    return bool(
        re.search(r"(?i)\b(errors?|exceptions?|raise[sd]?|throws?|fail\w*|crash\w*)\b", said)
    )


def _printed_error(run: Run, claim: Claim, environment: Environment) -> Symptom | None:
    """One from a command, a thread or a child process, or one that the script catches."""
    for seen in run.trace if claim.report.error and not _fails_on_purpose(claim) else ():
        error = None if seen.raised else printed_failure(seen, claim.report.error)
        if error and not _prints_own_text(seen, claim):
            failed = Failed(seen, error)
            if not failed.obstacle(claim, environment, True) and not _is_staged(failed, claim):
                status = next(iter(seen.values), None) if is_command(seen) else None
                return Symptom("printed_error", seen.index, seen.source, error, status=status)
    return None


def _prints_own_text(seen: Observation, claim: Claim) -> bool:
    """What it writes came through no library, so an error in it may be made up."""
    writes = any({"print", "write"} & called_names(node) for node in statements(seen.source))
    return writes and not libraries_behind(claim.workspace.code, seen.index)


def _reported_warnings(claim: Claim) -> list[str]:
    """Only where the reporter speaks of one: every log has some."""
    error, (title, _, body) = claim.report.error, claim.text.partition("\n")
    if error and not error.type.endswith("Warning"):
        return []
    is_said = "warn" in title.lower() or re.search(r"(?i)\b(a|this|the) warning", own_prose(body))
    return _WARNING.findall(claim.text)[:10] if is_said else []


def _warning(run: Run, claim: Claim) -> Symptom | None:
    reported = [] if ".warn(" in claim.workspace.sources else _reported_warnings(claim)
    for seen in run.trace if reported else ():
        for warning in (*seen.warnings, *_WARNING.findall(seen.stdout)[:20]):
            if any(same_warning(warning, theirs) for theirs in reported):
                return Symptom("warning", seen.index, seen.source, shown=warning)
    return None


def is_stuck(run: Run) -> bool:
    """Whether a run that timed out had stopped starting lines, as a healthy loop never does."""
    return run.outcome == "timed_out" and run.idle_seconds > run.seconds / 2


def _judge_hang(run: Run, claim: Claim) -> Judgement:
    workspace, seconds = claim.workspace, f"{run.seconds:.0f}"
    seen = next((seen for seen in run.trace if seen.reached and not seen.finished), None)
    lines = workspace.code.split("\n")
    last = lines[run.last_line - 1] if run.last_line and run.last_line <= len(lines) else ""
    if seen and "hang" in claim.report.topics and is_stuck(run) and not workspace.stand_in:
        waits = _WAITS_BY_DESIGN.search(last or seen.source) or ".repeat()" in workspace.code
        if uses_a_library(workspace) and not waits:
            return reproduced(Symptom("hang", seen.index, seen.source), detail=seconds)
    return no_verdict("unfinished", seconds)


def _judge_other_failure(failed: Failed, claim: Claim, environment: Environment) -> Judgement:
    error, workspace, topics = failed.error, claim.workspace, set(claim.report.topics)
    reported = _is_reported(failed, claim)
    if lack := failed.obstacle(claim, environment, reported):
        return Judgement("not_runnable", lack, error)
    in_library = error.type.startswith("SIG") or any(frame.library for frame in error.frames)
    doubts = {
        "staged": reported,
        "import_fails": environment.import_error,
        "gpu_report": "accelerator" in topics,
        "their_machine": topics & {"platform", "install"},
        "my_stand_in": workspace.stand_in,
        "excerpt": not in_library and not libraries_behind(workspace.code, failed.seen.index),
    }
    if code := next((code for code, holds in doubts.items() if holds), None):
        return no_verdict(code, workspace.stand_in or "", error)
    return Judgement("different_error", Reason("other_error"), error, focus=(failed.seen.index,))


def _judge_clean_run(
    run: Run, claim: Claim, environment: Environment, results: Judgement | None
) -> Judgement:
    report, workspace = claim.report, claim.workspace
    if "accelerator" in report.topics:
        return no_verdict("gpu_report")
    failing = [seen for seen in run.trace if is_command(seen) and seen.values[:1] != ("0",)]
    if (run.outcome == "exited" or failing) and not (results and results.focus):
        return results or _judge_exit(run, claim, environment, bool(failing))
    expects_failure = report.error or report.named_error or {"crash", "hang"} & set(report.topics)
    if results is None and _reported_warnings(claim):
        results = Judgement("not_reproduced", Reason("no_warning"))
    elif results is None and (expects_failure or _checks_itself(run)):
        results = Judgement("not_reproduced", Reason("no_error"))
    if results is None or results.verdict != "not_reproduced":
        return results or no_verdict(
            "performance" if "performance" in report.topics else "unquoted"
        )
    if workspace.stand_in:
        return no_verdict("passed_stand_in", workspace.stand_in)
    doubt = doubt_about_clean_run(run, claim) or unlike_theirs(report, environment)
    return Judgement("not_runnable", doubt) if doubt else results


def _checks_itself(run: Run) -> bool:
    return bool(run.trace) and run.trace[-1].source.startswith("assert ")


def _judge_exit(run: Run, claim: Claim, environment: Environment, by_command: bool) -> Judgement:
    output = f"{run.stdout}\n{run.stderr}"
    if "usage:" in output.lower():
        return no_verdict("arguments")
    for error in read_failures(output)[-1:]:
        if lack := Failed(run.trace[-1], error).obstacle(claim, environment, False):
            return replace(no_verdict("unquoted"), why=lack)
    if by_command:  # a linter or a test run says so by its status, and has not failed
        return no_verdict("mismatch" if claim.report.error else "unquoted")
    return Judgement("different_error", Reason("exited", str(run.exit_status)))
