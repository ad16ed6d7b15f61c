"""Repeats a run before anything is claimed from it."""

from dataclasses import replace

from bot.repro.bench import Attempt, Bench
from bot.repro.verdicts.judge import Judgement
from bot.repro.verdicts.outputs import shows

_RUNS_WHEN_UNSTEADY = 5


def steady(bench: Bench, attempt: Attempt) -> tuple[Attempt, tuple[int, int] | None]:
    """The attempt to go by, and how many of how many runs failed where they disagree."""
    suspected = "flaky" in attempt.claim.report.topics and attempt.run.outcome != "timed_out"
    is_claim = attempt.verdict in ("reproduced", "not_reproduced")
    if not is_claim and not (suspected and attempt.run.outcome == "passed"):
        return attempt, None
    attempts = [attempt, bench.again(attempt)]
    if suspected or attempts[1].verdict != attempt.verdict:
        attempts += [bench.again(attempt) for _ in range(_RUNS_WHEN_UNSTEADY - 2)]
    failing = [each for each in attempts if each.verdict == "reproduced"]
    if failing:
        return failing[0], None if len(failing) == len(attempts) else (len(failing), len(attempts))
    if any(each.verdict != attempt.verdict for each in attempts) or _output_varies(attempts):
        unsteady = Judgement("not_runnable", "its result differs from run to run", "inconclusive")
        return replace(attempt, judgement=unsteady), None
    return attempt, None


def _output_varies(attempts: list[Attempt]) -> bool:
    """Random output differs from the report's without being any more right."""
    first, snippet = attempts[0].run.stdout, attempts[0].claim.snippet
    if not snippet.wrong_output or shows(first, snippet.expected_output or ""):
        return False
    return any(not shows(each.run.stdout, first) for each in attempts[1:])
