"""Proves that each rule's example fails as worded, and passes with its fix, where it claims to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby

from packaging.requirements import Requirement
from packaging.version import Version

from bot.repro.environments.spec import Environment, EnvironmentSpec, EnvironmentUnavailable
from bot.repro.lab import Lab
from bot.repro.profiles import Profiles
from bot.repro.runs import Limits, Program, Run
from bot.repro.verdicts.errors import failure_of
from bot.repro.workspace.preparing import companions_of
from classifiers.reading.distributions import canonical
from classifiers.reading.report import Report, read_report
from classifiers.signatures.known_error import Example
from classifiers.signatures.matching import example_of, text_to_match
from classifiers.signatures.patterns import found_in
from classifiers.signatures.rule import Rule
from classifiers.signatures.rulebook import Rulebook
from classifiers.thread import Thread

Runner = Callable[[Program], Run]

_LIMITS = Limits(seconds=120)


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
    claims = []
    for rule in rules:
        if example := example_of(rule):
            for version in example.versions:
                spec = EnvironmentSpec(
                    example.package, version, requirements=example.requirements, allow=tuple(allow)
                )
                spec = replace(spec, companions=companions_of(example.code, spec))
                claims.append(Claim(rule, example, spec))
    return sorted(claims, key=lambda c: (c.spec.package, Version(c.spec.version), repr(c.spec)))


def prove(
    claims: Sequence[Claim],
    rulebook: Rulebook,
    lab: Lab,
    progress: Callable[[str], None] | None = None,
) -> Iterator[Proof]:
    for spec, group in groupby(claims, key=lambda claim: claim.spec):
        together = list(group)
        problems = _problems(together, rulebook, lab, progress)
        for claim, problem in zip(together, problems, strict=True):
            yield Proof(claim.rule.id, spec.package, spec.version, problem)


def _problems(
    claims: Sequence[Claim], rulebook: Rulebook, lab: Lab, progress: Callable[[str], None] | None
) -> Iterator[str | None]:
    """One answer for each of the claims that share an environment."""
    try:
        environment = lab.environment(claims[0].spec, progress)
    except EnvironmentUnavailable as error:
        yield from (f"no environment could be built: {error.reason}" for _ in claims)
        return

    def fresh(program: Program) -> Run:
        return lab.run(environment, program, _LIMITS)

    with ExitStack() as stack:
        runners: list[Runner] = [fresh]
        if Profiles().of(environment.package).slow_import and len(claims) > 1:
            warm = lab.warm(environment, _LIMITS, preload=(environment.package,))
            runners.insert(0, stack.enter_context(warm).run)
        for claim in claims:
            # Forks share files and state, so only a fresh sandbox may fail a claim.
            for run in runners:
                problem = _example_problem(claim, environment, run, rulebook)
                if not (problem := problem or _fix_problem(claim, run, lab)):
                    break
            yield problem


def _example_problem(
    claim: Claim, environment: Environment, run: Runner, rulebook: Rulebook
) -> str | None:
    result = run(Program(claim.example.code))
    failure = failure_of(result)
    wordings = (w.pattern for w in claim.rule.errors if w.is_used_by(claim.spec.version))
    if failure is None or not found_in(wordings, text_to_match(failure)):
        return f"the example should fail as worded for this version, but {_ending(result)}"
    known = rulebook.match(*_as_reported(claim, environment, result))
    if known is None or known.id != claim.rule.id:
        return f"a report of the example would match {known.id if known else 'no rule'}"
    return None


def _as_reported(claim: Claim, environment: Environment, result: Run) -> tuple[Thread, Report]:
    """The issue that somebody would write after running the example."""
    named = (environment.package, *map(_name_of, claim.example.requirements))
    versions = "\n".join(f"{name}=={environment.installed.get(name)}" for name in named)
    body = f"{versions}\n\n```python\n{claim.example.code}```\n\n````\n{result.stderr}\n````"
    thread = Thread("", None, "", body)
    return thread, read_report(thread, environment.package)


def _fix_problem(claim: Claim, run: Runner, lab: Lab) -> str | None:
    example = claim.example
    program = Program(example.fixed_code or example.code, variables=example.fixed_variables)
    if example.fixed_requirements or example.fixed_variables:
        changed = set(map(_name_of, example.fixed_requirements))
        kept = (pin for pin in example.requirements if _name_of(pin) not in changed)
        try:
            fixed = replace(claim.spec, requirements=(*kept, *example.fixed_requirements))
            result = lab.run(lab.environment(fixed), program, _LIMITS)
        except EnvironmentUnavailable as error:
            return f"the fix's environment could not be built: {error.reason}"
    else:
        result = run(program)
    return None if result.outcome == "passed" else f"the fix should pass, but {_ending(result)}"


def _name_of(requirement: str) -> str:
    return canonical(Requirement(requirement).name)


def _ending(result: Run) -> str:
    failure = failure_of(result)
    return (
        f"it raised {text_to_match(failure)}"
        if failure
        else f"it {result.outcome.replace('_', ' ')}"
    )
