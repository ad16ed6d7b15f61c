"""Makes the claim that a run is judged against."""

from dataclasses import replace
from pathlib import Path

from bot.repro.environments.source_tree import modules_in
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.evidence import Evidence, Reproduction
from bot.repro.repository_code import module_name, sources_under
from bot.repro.request import Request
from bot.repro.runner import Runner
from bot.repro.verdicts.claim import Claim
from bot.repro.verdicts.faking import is_on_purpose
from bot.repro.verdicts.values import Reader
from classifiers.reading.code.steps import RUN_COMMAND
from classifiers.reading.quotes import read_quotes
from classifiers.reading.workspace import Workspace


def claim_for(runner: Runner, stored: Reproduction, evidence: Evidence) -> Claim:
    """The claim of a report whose symptom is already known."""
    package, script = stored.spec.package, stored.program.script
    reader = Reader.of(runner.profiles.all(package), package, script)
    baseline = replace(stored.baseline, doubt=evidence.doubt_about_a_pass)
    return Claim(runner.request.report, "", Workspace(script), (), reader, baseline)


def modules_under_test(
    runner: Runner, spec: EnvironmentSpec, checkout: Path | None
) -> frozenset[str]:
    """The top-level modules of the library, and of the checkout that uses it."""
    own = (
        module_name(path).partition(".")[0]
        for path in (sources_under(checkout) if checkout else ())
    )
    return frozenset({*modules_in(runner.environment(spec)), *own})


def claim_of(runner: Runner, workspace: Workspace, package: str) -> Claim:
    request: Request = runner.request
    title, _, body = request.text.partition("\n")
    given = workspace.sources if RUN_COMMAND in workspace.code else None
    quotes, error = tuple(read_quotes(title, (body, *request.replies), given)), request.report.error
    shown = [q for q in quotes if error and q.form == "output" and error.type in q.text]
    fine = [quote.text for quote in shown if quote.role == "context"]
    # It may be another library's way of failing, or be there for what a test runner then prints.
    is_context = error and (
        len(fine) == len(shown) > 0
        or any(error.message in text for text in fine if error.message)
        or is_on_purpose(error, workspace)
    )
    return Claim(
        replace(request.report, package=package, error=None if is_context else error),
        request.text,
        workspace,
        quotes,
        Reader.of(runner.profiles.all(package), package, workspace.code),
    )
