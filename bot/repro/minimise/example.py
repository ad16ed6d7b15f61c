"""Turns the smallest program found into an example, and confirms it in fresh sandboxes."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.repro.evidence import Minimal, Reproduction
from bot.repro.minimise.builds import Build
from bot.repro.minimise.search import BY_CHANCE, STEP_HELPERS, Search
from bot.repro.minimise.source import count_lines, formatted
from bot.repro.minimise.standalone import standalone
from bot.repro.minimise.subject import NotMinimised, Subject, output_of
from bot.repro.runs import Observation, Program, Run
from bot.repro.verdicts.claim import Baseline
from bot.repro.verdicts.errors import failure_of
from bot.repro.verdicts.failures import failures_in
from classifiers.reading.code.syntax import statement_sources

_RUNS_IF_RANDOM = 3


@dataclass(frozen=True)
class Confirmed:
    example: Minimal
    wrong: Observation  # its last statement, on the reported release
    right: list[Observation]  # and on each build that passes


def confirmed_example(subject: Subject, search: Search, posted: int) -> Confirmed:
    """The smallest script that also fails in fresh sandboxes, where a fork may have misled."""
    for program in _fallbacks(search.accepted or [subject.program]):
        whole = standalone(replace(program, variables=_variables(subject, program)))
        whole = replace(whole, script=formatted(whole.script))
        if runs := _confirmed(subject, whole):
            run = runs[0][1]
            needs = " ".join(f"{name}={shlex.quote(value)}" for name, value in whole.variables)
            script = (f"# Run with {needs!r}\n" if needs else "") + whole.script
            example = Minimal(
                script,
                count_lines(script),
                posted,
                _reproduction(subject, program, run),
                round(run.seconds, 2),
                tuple(build.name for build in subject.builds),
                search.tried,
                search.out_of_time,
            )
            right = [each.trace[-1] for build, each in runs if build.passes]
            return Confirmed(example, run.trace[-1], right)
    if search.out_of_time and not search.accepted:
        raise NotMinimised("the time ran out before a smaller script was found")
    raise NotMinimised("no smaller script behaved as the original does on every release")


def own_lines(program: Program) -> int:
    files = (text for name, text in program.helpers.items() if name not in STEP_HELPERS)
    return count_lines(program.script, *files)


def _fallbacks(accepted: list[Program]) -> Iterator[Program]:
    """The smallest with its files formatted, then as it is, then ever earlier ones."""
    best = accepted[-1]
    files = {
        name: formatted(text) if name.endswith(".py") and name not in STEP_HELPERS else text
        for name, text in best.helpers.items()
    }
    if files != best.helpers:
        yield replace(best, helpers=files)
    last = len(accepted) - 1
    yield from (accepted[place] for place in dict.fromkeys((last, 2 * last // 3, last // 3, 0)))


def _variables(subject: Subject, program: Program) -> tuple[tuple[str, str], ...]:
    """With those that the sandbox sets by itself, such as the backend of Keras."""
    usual = subject.tester.runner.environment(subject.reported.spec).variables
    return tuple((dict(usual) | dict(program.variables)).items())


def _confirmed(subject: Subject, program: Program) -> list[tuple[Build, Run]]:
    repeats = _RUNS_IF_RANDOM - 1 if BY_CHANCE.search(program.script) else 0
    runs = []
    for build in (*subject.builds, *[subject.reported] * repeats):
        if (run := subject.try_on(build, program, fresh=True)) is None:
            return []
        runs.append((build, run))
    return runs


def _reproduction(subject: Subject, program: Program, run: Run) -> Reproduction:
    """`run` is of the stand-alone script, which has more statements at its top."""
    sources, symptom = statement_sources(program.script), subject.symptom
    seen = next(failures_in(run)).seen if subject.is_raised else run.trace[-1]
    index = len(sources) - (len(run.trace) - seen.index)
    symptom = replace(symptom, index=index, statement=sources[index])
    if subject.is_raised:
        symptom = replace(symptom, error=failure_of(run), expected=())
    elif symptom.kind == "result":
        quoted = set(subject.tester.reader.lines(symptom.shown))
        lines = output_of(seen, subject.tester.reader).split("\n")
        kept = [line for line in lines if subject.tester.reader.tokens(line) in quoted]
        symptom = replace(symptom, shown="\n".join(kept or lines))
    return Reproduction(subject.reported.spec, program, Baseline((symptom,), tuple(sources)))
