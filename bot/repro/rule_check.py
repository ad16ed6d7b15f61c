"""Proves that each rule's example fails as worded, and passes with its fix, where it claims to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from packaging.requirements import Requirement
from packaging.version import Version

from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.examples import example_build, run_example
from bot.repro.lab import Lab
from bot.repro.probe import probe
from bot.repro.request import Request
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Limits, Program, Progress
from bot.repro.verdicts.claim import Baseline
from bot.repro.verdicts.errors import failure_of
from classifiers.reading.distributions import canonical
from classifiers.reading.report import Report, read_report
from classifiers.signatures.known_error import Example
from classifiers.signatures.matching import example_of, text_to_match
from classifiers.signatures.rule import Rule
from classifiers.signatures.rulebook import Rulebook
from classifiers.thread import Thread

_REQUEST = Request(Report(), limits=Limits(seconds=120))


@dataclass(frozen=True)
class Claim:
    """That a rule's example fails, and its fix passes, on one release."""

    rule: Rule
    example: Example
    spec: EnvironmentSpec


@dataclass(frozen=True)
class Proof:
    rule: str
    package: str
    version: str
    problem: str | None  # None when the claim held


def claims_of(rules: Sequence[Rule], allow: Sequence[str] = ()) -> list[Claim]:
    """In an order that keeps those of one environment together."""
    claims = [
        Claim(rule, example, example_build(example, version, allow))
        for rule in rules
        if (example := example_of(rule))
        for version in example.versions
    ]
    return sorted(claims, key=lambda c: (c.spec.package, Version(c.spec.version), repr(c.spec)))


def prove(
    claims: Sequence[Claim], rulebook: Rulebook, lab: Lab, progress: Progress | None = None
) -> Iterator[Proof]:
    for spec, group in groupby(claims, key=lambda claim: claim.spec):
        with Runner(lab, _REQUEST, progress) as runner, runner.whatever_the_time():
            for claim in group:
                # Forks share files and state, so only a fresh sandbox may fail a claim.
                holds = runner.is_slow(spec) and not _problem(runner, claim, rulebook, False)
                problem = None if holds else _problem(runner, claim, rulebook, True)
                yield Proof(claim.rule.id, spec.package, spec.version, problem)


def _problem(runner: Runner, claim: Claim, rulebook: Rulebook, fresh: bool) -> str | None:
    wordings = [w.pattern for w in claim.rule.errors if w.is_used_by(claim.spec.version)]
    try:
        shown = run_example(runner, claim.example.code, claim.spec, wordings, fresh)
        if shown.status != "present":
            return f"the example should fail as worded for this version, but {_ending(shown)}"
        known = rulebook.match(*_as_reported(claim, shown))
        if known is None or known.id != claim.rule.id:
            return f"a report of the example would match {known.id if known else 'no rule'}"
        mended = _with_fix(runner, claim, shown, fresh)
    except EnvironmentUnavailable as error:
        return f"no environment could be built: {error.reason}"
    passes = mended.status == "fixed" and mended.run.outcome == "passed"
    return None if passes else f"the fix should pass, but {_ending(mended)}"


def _as_reported(claim: Claim, shown: Attempt) -> tuple[Thread, Report]:
    """The issue that somebody would write after running the example."""
    environment = shown.environment
    named = (environment.package, *map(_name_of, claim.example.requirements))
    versions = "\n".join(f"{name}=={environment.installed.get(name)}" for name in named)
    body = f"{versions}\n\n```python\n{claim.example.code}```\n\n````\n{shown.run.stderr}\n````"
    thread = Thread("", None, "", body)
    return thread, read_report(thread, environment.package)


def _with_fix(runner: Runner, claim: Claim, shown: Attempt, fresh: bool) -> Attempt:
    example = claim.example
    program = Program(example.fixed_code or example.code, variables=example.fixed_variables)
    changed = set(map(_name_of, example.fixed_requirements))
    kept = (pin for pin in example.requirements if _name_of(pin) not in changed)
    spec = replace(claim.spec, requirements=(*kept, *example.fixed_requirements))
    baseline = Baseline.at_end_of(program.script, shown.judgement.symptoms[0])
    asked = replace(shown.claim, baseline=baseline)
    return probe(runner, "fix", program, spec, asked, fresh=fresh or spec != claim.spec)


def _name_of(requirement: str) -> str:
    return canonical(Requirement(requirement).name)


def _ending(attempt: Attempt) -> str:
    failure, outcome = failure_of(attempt.run), attempt.run.outcome.replace("_", " ")
    return f"it raised {text_to_match(failure)}" if failure else f"it {outcome}"
