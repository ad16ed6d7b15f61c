"""Confirms an answer on the plain script, in a fresh sandbox, before it is claimed."""

from collections.abc import Collection
from dataclasses import replace

from bot.repro.probe import probe
from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Watch
from bot.repro.verdicts.answer import answer
from bot.repro.verdicts.claim import Baseline, Symptom, because
from bot.repro.verdicts.plain import PlainScript, plain_script, worth_showing
from classifiers.reading.code.syntax import statement_sources

Flakiness = tuple[int, int]  # how many runs failed, of how many

_MORE_RUNS_WHEN_UNSTEADY = 3


def confirmed(runner: Runner, attempt: Attempt) -> tuple[Attempt, Flakiness | None]:
    """The attempt as its plain script made it. One that reproduced has become the baseline.

    If the runs leave another answer than the attempt's, the log gains that as its last word.
    """
    settled, flaky = _settled(runner, attempt)
    if flaky and attempt.claim.baseline and settled.judgement.why.code == "result":
        settled = replace(settled, judgement=because("unsteady"))  # it may be the same by chance
    if attempt.record and settled.judgement.why != attempt.judgement.why:
        settled = runner.note(attempt.record.purpose, settled, attempt.record.change)
    return settled, flaky


def _settled(runner: Runner, attempt: Attempt) -> tuple[Attempt, Flakiness | None]:
    suspected = "flaky" in attempt.claim.report.topics and attempt.run.outcome != "timed_out"
    if attempt.verdict == "reproduced":
        return _confirmed_failure(runner, attempt, suspected, earlier_passes=0)
    is_gone = attempt.verdict == "not_reproduced"
    if not is_gone and not (suspected and attempt.run.outcome == "passed"):
        return attempt, None
    plain, agrees = _second_opinion(runner, attempt) if is_gone else (attempt, True)
    if agrees and not suspected:
        return plain, None
    with runner.whatever_the_time():
        for passes in range(1, _MORE_RUNS_WHEN_UNSTEADY + 1):
            more = probe(runner, "repeat", attempt.program, attempt.spec, attempt.claim)
            if more.verdict == "reproduced":
                return _confirmed_failure(runner, more, True, passes)
    return (plain if agrees else replace(attempt, judgement=because("unsteady"))), None


def _confirmed_failure(
    runner: Runner, attempt: Attempt, suspected: bool, earlier_passes: int
) -> tuple[Attempt, Flakiness | None]:
    repeats = [_second_opinion(runner, attempt)]
    if suspected or not repeats[0][1]:
        repeats += [_second_opinion(runner, attempt) for _ in range(_MORE_RUNS_WHEN_UNSTEADY)]
    failing = [plain for plain, agrees in repeats if agrees]
    if not failing:
        return replace(attempt, judgement=because("unsteady")), None
    failures, runs = len(failing) + 1, len(repeats) + 1 + earlier_passes
    return failing[0], None if failures == runs else (failures, runs)


def _second_opinion(runner: Runner, attempt: Attempt) -> tuple[Attempt, bool]:
    judgement = attempt.judgement
    show = () if attempt.claim.baseline else worth_showing(attempt.run.trace, judgement)
    plain = as_plain(runner, attempt, show)
    printed = judgement.focus and (judgement.focus[0] in show or _prints(attempt))
    instead = Symptom("result", 0, "", shown=judgement.gave if printed else "")
    instead = Symptom("error", 0, "", judgement.error) if judgement.error else instead
    agrees = shows(plain, next(iter(judgement.symptoms), instead))
    runner.note("repeat", plain if agrees else replace(plain, judgement=because("unsteady")))
    return plain, agrees


def _prints(attempt: Attempt) -> bool:
    return bool(attempt.run.trace[attempt.judgement.focus[0]].stdout.strip())


def shows(plain: Attempt, seen: Symptom) -> bool:
    """Whether a plain run did what a statement was seen to do when it was watched."""
    if seen.kind == "hang":  # only a watched run tells whether it was stuck
        return plain.run.outcome == "timed_out"
    reached = [each for each in plain.run.trace if each.reached][-1:]
    there = replace(seen, index=reached[0].index if reached else 0)
    baseline = Baseline((there,), tuple(each.source for each in plain.run.trace))
    found = answer(
        plain.run, plain.program, baseline, plain.claim.reader, plain.environment.installed
    )
    return found.verdict == "reproduced"


def as_plain(runner: Runner, attempt: Attempt, show: Collection[int]) -> Attempt:
    """Runs the plain script, which prints the values of the statements in `show`."""
    watch, judgement, claim = attempt.program.watch or Watch(), attempt.judgement, attempt.claim
    script = plain_script(
        attempt.program.script, attempt.run.trace, judgement, watch.displays, show
    )
    program = replace(attempt.program, script=script.code, watch=None)
    with runner.whatever_the_time():
        run = runner.run(attempt.spec, program)[1]
    symptoms = tuple(
        replace(symptom, index=script.places[symptom.index], display=None)
        for symptom in judgement.symptoms
        if symptom.index in script.places
    )
    focus = tuple(script.places[index] for index in judgement.focus if index in script.places)
    sources, transcript = tuple(statement_sources(script.code)), claim.workspace.transcript
    baseline = Baseline(symptoms, sources, transcript) if symptoms else None
    workspace = replace(
        claim.workspace,
        code=script.code,
        repairs=(*claim.workspace.repairs, *_repairs(script)),
        guessed=claim.workspace.guessed or (bool(script.left_out) and not transcript),
    )
    return replace(
        attempt,
        program=program,
        run=run,
        claim=replace(claim, workspace=workspace, baseline=claim.baseline or baseline),
        judgement=replace(judgement, symptoms=symptoms, focus=focus),
    )


def _repairs(script: PlainScript) -> list[str]:
    count = len(script.left_out)
    left_out = f"left out {count} statement{'s' * (count > 1)} that failed for another reason"
    made = {
        left_out: count,
        "left out the end, which uses names that the report does not define": script.ends_early,
        "printed the values that a prompt would show": script.prints,
    }
    return [repair for repair, was_made in made.items() if was_made]
