"""Searches for the reading of a report that shows its problem, with the post as the oracle.

Each run's outcome proposes further readings. The cheapest one that is left is run next.
"""

import heapq
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.probe import look
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.verdicts.claim import because
from bot.repro.verdicts.guesses import bears_out
from bot.repro.verdicts.judge import reported_warnings
from bot.repro.workspace.claims import claim_of, modules_under_test
from bot.repro.workspace.preparing import prepare, program_of
from bot.repro.workspace.proposers import PROPOSERS, Reading
from bot.repro.workspace.sources import sources

_MOST_READINGS = 12
_DEAREST = 3.5  # about three guesses, one upon another
_NEXT_CHOICE = 0.3  # what each further proposal from one source adds
_SHARE_OF_TIME = 0.6  # of what is left after the first run


def search(
    runner: Runner, spec: EnvironmentSpec, checkout: Path | None
) -> tuple[Attempt, list[Attempt]] | None:
    """The first reading that reproduces, or else the likeliest; and the others. None is logged.

    The likeliest clears a report only if the post's other blocks ran too. None if there is nothing
    to run.
    """
    state = _Search(runner, checkout)
    for readings, cost in sources(runner, spec):
        state.offer(readings, cost)
    while state.pending and not state.attempts:
        state.step()
    now = time.monotonic()
    with runner.until(now + _SHARE_OF_TIME * (runner.deadline - now)):
        while state.pending and not state.is_over and time.monotonic() < runner.deadline:
            with suppress(*NO_RUN):
                state.step()
    if not state.attempts:
        return None
    others = state.attempts
    chosen = others.pop(next((n for n, a in enumerate(others) if a.verdict == "reproduced"), 0))
    failing = (other.run.raised and not other.claim.workspace.guessed for other in others)
    if chosen.verdict == "not_reproduced" and any(failing):
        chosen = replace(chosen, judgement=because("guessed"))
    return chosen, others


@dataclass(order=True)
class _Offer:
    cost: float
    turn: int
    readings: Iterator[Reading] = field(compare=False)
    parent: Attempt | None = field(compare=False)


class _Search:
    def __init__(self, runner: Runner, checkout: Path | None) -> None:
        self.runner, self.checkout = runner, checkout
        self.pending: list[_Offer] = []
        self.attempts: list[Attempt] = []  # less those that a mended one has replaced
        self.is_over = False
        self._tried: set[object] = set()
        self._turns = count()

    def offer(
        self, readings: Iterator[Reading], cost: float, parent: Attempt | None = None
    ) -> None:
        if cost <= _DEAREST:
            heapq.heappush(self.pending, _Offer(cost, next(self._turns), readings, parent))

    def step(self) -> None:
        """Runs the cheapest reading, unless it is none or has been run."""
        offer = heapq.heappop(self.pending)
        is_stale = offer.parent and not any(each is offer.parent for each in self.attempts)
        reading = None if is_stale else next(offer.readings, None)
        if reading is None:
            return
        self.offer(offer.readings, offer.cost + _NEXT_CHOICE, offer.parent)
        if attempt := self._attempt(reading):
            if reading.mends:
                self.attempts = [attempt if a is offer.parent else a for a in self.attempts]
            else:
                self.attempts.append(attempt)
            is_settled = attempt.verdict == "reproduced" or attempt.run.outcome == "timed_out"
            self.is_over = is_settled or len(self._tried) >= _MOST_READINGS
            for proposer, cost in PROPOSERS:
                self.offer(proposer(self.runner, attempt), offer.cost + cost, attempt)

    def _attempt(self, reading: Reading) -> Attempt | None:
        runner, checkout = self.runner, self.checkout
        spec, workspace = prepare(runner, reading.spec, checkout, reading.workspace)
        key = spec, workspace.code, workspace.files, workspace.arguments, workspace.variables
        if key in self._tried:
            return None
        self._tried.add(key)
        program = program_of(runner, workspace, spec.package, checkout)
        modules = modules_under_test(runner, spec, checkout)
        claim = replace(claim_of(runner, workspace, spec.package), modules=modules)
        is_fresh = bool(reported_warnings(claim)) or not runner.is_slow(spec)  # its import may warn
        attempt = look(runner, program, spec, claim, is_fresh)
        symptoms = attempt.judgement.symptoms
        if workspace.bold and symptoms and not bears_out(symptoms[0], claim):
            return replace(attempt, judgement=because("not_quoted"))
        return attempt
