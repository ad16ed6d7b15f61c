"""Confirms a verdict on the plain script, in a fresh sandbox, before it is claimed."""

from collections.abc import Collection
from dataclasses import replace

from bot.repro.runner import Attempt, Runner
from bot.repro.runs import Watch
from bot.repro.verdicts.claim import Baseline, no_verdict
from bot.repro.verdicts.judge import judge
from bot.repro.verdicts.plain import PlainScript, confirms, plain_script, worth_showing
from classifiers.reading.code.syntax import statement_sources

Flakiness = tuple[int, int]  # how many runs failed, of how many

_MORE_RUNS_WHEN_UNSTEADY = 3
_CLAIMS = ("reproduced", "not_reproduced")


def rejudged(runner: Runner, attempt: Attempt) -> Attempt:
    """Judges again with a second trace, which shows the results that vary from run to run."""
    if attempt.judgement.why.code != "mismatch" or attempt.claim.baseline:
        return attempt
    again = runner.run(attempt.spec, attempt.program, needed=True)[1].trace
    judgement = judge(attempt.run, attempt.claim, attempt.environment, again)
    runner.runs = [run for run in runner.runs if run is not attempt.record]
    purpose = attempt.record.purpose if attempt.record else "reported"
    return runner.note(purpose, replace(attempt, judgement=judgement))


def confirmed(runner: Runner, attempt: Attempt) -> tuple[Attempt, Flakiness | None]:
    """The attempt as its plain script made it. One that reproduced has become the baseline."""
    suspected = "flaky" in attempt.claim.report.topics and attempt.run.outcome != "timed_out"
    if attempt.verdict not in _CLAIMS and not (suspected and attempt.run.outcome == "passed"):
        return attempt, None
    if attempt.verdict == "reproduced":
        return _confirmed_failure(runner, attempt, suspected, earlier_passes=0)
    plain, agrees = (
        _second_opinion(runner, attempt) if attempt.verdict in _CLAIMS else (attempt, True)
    )
    if agrees and not suspected:
        return plain, None
    for passes in range(1, _MORE_RUNS_WHEN_UNSTEADY + 1):
        more = runner.attempt("repeat", attempt.spec, attempt.program, attempt.claim, needed=True)
        if more.verdict == "reproduced":
            return _confirmed_failure(runner, more, True, passes)
    return (plain if agrees else replace(attempt, judgement=no_verdict("unsteady"))), None


def _confirmed_failure(
    runner: Runner, attempt: Attempt, suspected: bool, earlier_passes: int
) -> tuple[Attempt, Flakiness | None]:
    if attempt.program.watch is None and attempt.claim.baseline and not suspected:
        return attempt, None  # it was the plain script
    repeats = [_second_opinion(runner, attempt)]
    if suspected or not repeats[0][1]:
        repeats += [_second_opinion(runner, attempt) for _ in range(_MORE_RUNS_WHEN_UNSTEADY)]
    failing = [plain for plain, agrees in repeats if agrees]
    if not failing:
        return replace(attempt, judgement=no_verdict("unsteady")), None
    failures, runs = len(failing) + 1, len(repeats) + 1 + earlier_passes
    return failing[0], None if failures == runs else (failures, runs)


def _second_opinion(runner: Runner, attempt: Attempt) -> tuple[Attempt, bool]:
    if attempt.program.watch is None:
        again = runner.attempt("repeat", attempt.spec, attempt.program, attempt.claim, needed=True)
        return attempt, again.verdict == attempt.verdict
    trace, judgement = attempt.run.trace, attempt.judgement
    plain = as_plain(
        runner, attempt, () if attempt.claim.baseline else worth_showing(trace, judgement)
    )
    agrees = confirms(plain.run, trace, judgement, attempt.claim.reader)
    runner.note("repeat", plain if agrees else replace(plain, judgement=no_verdict("unsteady")))
    return plain, agrees


def as_plain(runner: Runner, attempt: Attempt, show: Collection[int]) -> Attempt:
    """Runs the plain script, which prints the values of the statements in `show`."""
    watch, judgement, claim = attempt.program.watch or Watch(), attempt.judgement, attempt.claim
    script = plain_script(
        attempt.program.script, attempt.run.trace, judgement, watch.displays, show
    )
    program = replace(attempt.program, script=script.code, watch=None)
    run = runner.run(attempt.spec, program, needed=True)[1]
    symptoms = tuple(
        replace(symptom, index=script.places[symptom.index], display=None)
        for symptom in judgement.symptoms
        if symptom.index in script.places
    )
    focus = tuple(script.places[index] for index in judgement.focus if index in script.places)
    baseline = Baseline(symptoms, tuple(statement_sources(script.code))) if symptoms else None
    workspace = replace(
        claim.workspace,
        code=script.code,
        repairs=(*claim.workspace.repairs, *_repairs(script)),
        guessed=claim.workspace.guessed
        or (bool(script.left_out) and not claim.workspace.transcript),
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
