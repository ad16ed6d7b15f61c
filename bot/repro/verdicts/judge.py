"""Gives one run its verdict."""

import re
from dataclasses import dataclass

from bot.repro.environments.spec import Environment
from bot.repro.evidence import Obstacle, Verdict
from bot.repro.runs import Run
from bot.repro.verdicts.clearing import doubt_about_clean_run, unlike_theirs
from bot.repro.verdicts.errors import failure_of, quoted_in, same_failure, was_observed
from bot.repro.verdicts.obstacles import obstacle_in
from bot.repro.verdicts.outputs import comparable, same_values, shows
from bot.repro.verdicts.printed import prints_failure, reported_warnings, warns
from bot.repro.verdicts.staging import stages_failure, stages_output, uses_a_library
from classifiers.reading.findings import Failure
from classifiers.reading.report import Report
from classifiers.reading.snippet import Snippet

_WAITS_BY_DESIGN = re.compile(
    r"while (True|1)\b|sleep\(|input\(|\.fit\(|\.repeat\(\)|serve|\.wait\(\)"
    r"|range\((\d{6}|10 ?\*\*)"
)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str = ""
    obstacle: Obstacle | None = None
    error: Failure | None = None


@dataclass(frozen=True)
class Claim:
    """What is said to go wrong when the snippet runs."""

    report: Report
    text: str
    snippet: Snippet
    baseline: Run | None = None  # a run that has shown it; later runs are compared with that


def judge(run: Run, claim: Claim, environment: Environment) -> Judgement:
    if run.outcome == "over_limit":
        return Judgement(
            "not_runnable", f"it went over the sandbox's limit on {run.limit}", "limit"
        )
    if run.outcome == "timed_out":
        return _judge_hang(run, claim)
    if seen := failure_of(run):
        return _judge_failure(run, seen, claim, environment)
    if warns(run, _warnings(claim)) and ".warn(" not in claim.snippet.code:
        return Judgement("reproduced", "it gave the reported warning")
    if prints_failure(run, failure_of(claim.baseline) if claim.baseline else claim.report.error):
        return Judgement("not_runnable", "it printed the error without raising it", "inconclusive")
    if run.outcome == "exited":
        return _judge_exit(run, claim)
    judgement = _judge_clean_run(run, claim)
    clears = judgement.verdict == "not_reproduced" and not claim.baseline
    if clears and (difference := unlike_theirs(claim.report, environment)):
        return Judgement(
            "not_runnable", f"it ran without the problem, but {difference}", "environment"
        )
    return judgement


def _warnings(claim: Claim) -> list[tuple[str, str]]:
    error = claim.report.error
    return reported_warnings(claim.text) if not error or error.type.endswith("Warning") else []


def _judge_hang(run: Run, claim: Claim) -> Judgement:
    reason = f"it had not finished after {run.seconds:.0f} seconds"
    reported = "hang" in claim.report.topics and not _WAITS_BY_DESIGN.search(claim.snippet.code)
    if claim.baseline:
        reported = claim.baseline.outcome == "timed_out"
    if reported and not claim.snippet.stand_in and uses_a_library(claim.snippet.code):
        return Judgement("reproduced", reason)
    return Judgement("not_runnable", reason, "limit")


def _judge_failure(run: Run, seen: Failure, claim: Claim, environment: Environment) -> Judgement:
    script = claim.snippet.code
    as_reported = _is_reported(seen, claim)
    if lack := obstacle_in(seen, script, environment.installed, as_reported):
        return Judgement("not_runnable", lack[1], lack[0], seen)
    if not as_reported and environment.import_error and not claim.baseline:
        reason = "the library does not import with the versions that the report gives"
        return Judgement("not_runnable", reason, "environment", seen)
    if not as_reported:
        if {"platform", "install"} & set(claim.report.topics) and not claim.baseline:
            reason = "it failed another way, and the report is about another machine's set-up"
            return Judgement("not_runnable", reason, "platform", seen)
        if claim.snippet.stand_in and not claim.baseline:
            reason = f"it failed another way, perhaps because of my {claim.snippet.stand_in}"
            return Judgement("not_runnable", reason, "files", seen)
        return Judgement(
            "different_error", "it failed in a way that the report does not show", None, seen
        )
    if stages_failure(script, run, seen) or not uses_a_library(script):
        return Judgement("not_runnable", "the code produces that error itself", "fragment", seen)
    return Judgement("reproduced", "it failed with the reported error", None, seen)


def _is_reported(seen: Failure, claim: Claim) -> bool:
    report = claim.report
    if claim.baseline:
        shown = failure_of(claim.baseline)
        return shown is not None and same_failure(shown, seen)
    if report.error is None:
        died = seen.type.startswith("SIG") and seen.type != "SIGKILL"
        named = seen.type == report.named_error and not claim.snippet.wrong_output
        raised_by_library = any(frame.library for frame in seen.frames)
        if died:
            return "crash" in report.topics
        return (
            quoted_in(seen, claim.text) or (named and raised_by_library) or _own_check(seen, claim)
        )
    shown_too = [error for error in report.other_errors if was_observed(error, claim.text)]
    if any(same_failure(error, seen) for error in (report.error, *shown_too)):
        return True
    return seen.type in {e.type for e in (report.error, *shown_too)} and quoted_in(seen, claim.text)


def _own_check(seen: Failure, claim: Claim) -> bool:
    """The reporter showed a wrong result with an assertion, and it failed."""
    lines = claim.snippet.code.split("\n")
    own = [f.line for f in seen.frames if f.library is None and f.line and f.line <= len(lines)]
    return seen.type == "AssertionError" and bool(own) and "assert" in lines[own[-1] - 1]


def _judge_exit(run: Run, claim: Claim) -> Judgement:
    wrong = claim.snippet.wrong_output
    if wrong and shows(run.stdout + run.stderr, wrong):
        return _judge_wrong_output(claim, wrong)
    if "usage:" in (run.stdout + run.stderr).lower() and not claim.baseline:
        return Judgement("not_runnable", "it needs command-line arguments", "fragment")
    return Judgement("different_error", f"it exited with status {run.exit_status}")


def _judge_wrong_output(claim: Claim, wrong: str) -> Judgement:
    script = claim.snippet.code
    if stages_output(script, wrong) or not uses_a_library(script):
        return Judgement("not_runnable", "the code prints that text itself", "fragment")
    if "performance" in claim.report.topics or claim.snippet.stand_in:
        return Judgement("not_runnable", "its output does not show the problem", "inconclusive")
    return Judgement("reproduced", "it printed the reported output")


def _judge_clean_run(run: Run, claim: Claim) -> Judgement:
    snippet = claim.snippet
    if snippet.wrong_output and shows(run.stdout, snippet.wrong_output):
        return _judge_wrong_output(claim, snippet.wrong_output)
    if unclear := unclear_output(run, claim):
        return Judgement("not_runnable", unclear, "inconclusive")
    if snippet.stand_in:
        return Judgement(
            "not_runnable", f"it passed, but with my {snippet.stand_in}", "inconclusive"
        )
    if not claim.baseline and (doubt := doubt_about_clean_run(claim.report, claim.text, snippet)):
        return Judgement("not_runnable", f"it ran without the problem, but {doubt[1]}", doubt[0])
    if _about_output(claim):
        return Judgement("not_reproduced", "it did not print the reported output")
    lacking = "the warning" if _warnings(claim) else "an error"
    return Judgement("not_reproduced", f"it ran to the end without {lacking}")


def _about_output(claim: Claim) -> bool:
    if _warnings(claim):
        return False
    if claim.baseline:
        return claim.baseline.outcome in ("passed", "exited")
    report = claim.report
    shown = claim.snippet.wrong_output or claim.snippet.expected_output
    return bool(shown) or not (
        report.error or report.named_error or {"crash", "hang"} & set(report.topics)
    )


def unclear_output(run: Run, claim: Claim) -> str | None:
    """Why a run that ended well cannot be said to have printed the right thing."""
    if not _about_output(claim):
        return None
    wrong, expected = claim.snippet.wrong_output, claim.snippet.expected_output
    if expected and shows(run.stdout, expected):
        return None
    if not wrong:
        return "it ran without an error, and the report shows no wrong output to compare"
    if expected and comparable(expected, wrong):
        return "it printed neither the reported output nor the expected one"
    before = claim.baseline.stdout if claim.baseline else wrong
    if same_values(run.stdout, wrong) or not comparable(run.stdout, before):
        return "its output cannot be compared with the report's"
    if not claim.baseline and any(shows(run.stdout, line) for line in wrong.split("\n")):
        return "it printed only part of the reported output"
    return None
