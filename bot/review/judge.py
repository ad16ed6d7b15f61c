"""The one judge of a patch under which the report's symptom is gone."""

import re
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.functions import Sources
from bot.diagnosis.right_value import agrees, value_of, value_to_show
from bot.repro.confirming import confirmed
from bot.repro.environments.spec import IndexUnavailable
from bot.repro.evidence import Review
from bot.repro.fixes.evasion import evasion_in
from bot.repro.probe import look, on_release
from bot.repro.runner import NO_RUN, Attempt
from bot.review.neighbours import failing_neighbours
from bot.review.patch import Patch
from bot.review.suite import NoTests, run_tests

_SECONDS_FOR_NEIGHBOURS = 30


class Judge:
    """Of the patches to one report. What it learns of the report, it learns once."""

    def __init__(self, bench: Bench, test_seconds: float) -> None:
        self.bench, self.test_seconds = bench, test_seconds

    def review(self, before: Attempt, after: Attempt, patch: Patch | None) -> Review:
        """`before` and `after` are the report's runs on the base and with the patch.

        Without the repository's files, there is no `patch` to take tests from.
        """
        bench, found = self.bench, after.judgement
        review = Review("passes", found.reason, found.why.code)
        review = replace(review, before=bench.symptom.gave, after=value_to_show(bench, after))
        with bench.runner.whatever_the_time():
            review = self._with_value(review, after, patch)
            review = self._with_neighbours(review, before, after)
            return self._with_tests(review, before, after, patch)

    @cached_property
    def _right(self) -> Attempt | None:
        """The report on the last good release."""
        bench = self.bench
        with suppress(*NO_RUN):
            if version := bench.evidence.last_working:
                attempt = on_release(bench.runner, "search", bench.start, version)
                return attempt if attempt.status == "fixed" else None
        return None

    @cached_property
    def _neighbours(self) -> list[tuple[Variant, Attempt]]:
        right = self._right
        with self.bench.runner.until(time.monotonic() + _SECONDS_FOR_NEIGHBOURS):
            return failing_neighbours(self.bench, right)

    def _with_value(self, review: Review, after: Attempt, patch: Patch | None) -> Review:
        bench, gave = self.bench, value_of(self.bench, after)
        if review.code == "expected":
            return review
        if (right := self._right) and not agrees(bench, after, right):
            then = f"{right.environment.version} gave {value_of(bench, right)[:200] or 'None'}"
            reason = f"it now gives {gave[:200] or 'None'}, where {then}"
            return replace(review, state="fails", reason=reason, code="other_result")
        if not right and _gives_nothing(bench, after, patch):
            reason = "it now gives None for the error, and the report does not say what is right"
            return replace(review, state="unknown", reason=reason, code="nothing", after="None")
        return review

    def _with_neighbours(self, review: Review, before: Attempt, after: Attempt) -> Review:
        left, cured = [], 0
        for variant, attempt in self._neighbours if review.state == "passes" else ():
            with suppress(*NO_RUN):
                there = self._on(after, attempt)
                cured += there.status == "fixed"
                is_left = (
                    there.verdict == "reproduced"
                    and self._on(before, attempt).verdict == there.verdict
                )
                if is_left and confirmed(self.bench.runner, there)[0].verdict == "reproduced":
                    left.append(variant.says)
        review = replace(review, cured=cured)
        if not left:
            return review
        reason = f"it is partial: the reported input passes, but it still fails {left[0]}"
        return replace(review, state="fails", reason=reason, code="partial", partial=tuple(left))

    def _on(self, side: Attempt, variant: Attempt) -> Attempt:
        own = variant.program
        program = replace(side.program, script=own.script, helpers=own.helpers)
        return look(self.bench.runner, program, side.spec, variant.claim)

    def _with_tests(
        self, review: Review, before: Attempt, after: Attempt, patch: Patch | None
    ) -> Review:
        if patch is None:
            return replace(review, no_tests="there is no clone to take them from")
        self.bench.runner.progress("Running the library's tests")
        try:
            tests = run_tests(self.bench.runner, patch, before, after, self.test_seconds)
        except IndexUnavailable:
            raise
        except (NoTests, *NO_RUN) as trouble:
            return replace(review, no_tests=str(trouble).rstrip("."))
        review, bad = replace(review, tests=tests), tests.broken or tests.failing
        if not bad or review.state == "fails":
            return review
        what = "it breaks" if tests.broken else "it fails its own test"
        more = f" and {len(bad) - 1} more" * (len(bad) > 1)
        return replace(review, state="fails", reason=f"{what} {bad[0]}{more}", code="breaks")


def _gives_nothing(bench: Bench, after: Attempt, patch: Patch | None) -> bool:
    """Whether an error has become None. Many calls rightly give that, so something must show it."""
    error, seen = bench.symptom.error, after.run.trace[next(iter(after.judgement.focus), -1)]
    if error is None or value_of(bench, after) == "None":
        return error is not None
    if seen.values or seen.stdout or not re.fullmatch(r"(?s)[\w.]+( = [\w.]+)?\(.*\)", seen.source):
        return False
    pairs = patch.code.values() if patch else ()
    frames = bench.start.run.raised.frames if bench.start.run.raised else ()
    sources = Sources(*filter(None, (after.environment.site_packages, after.program.checkout)))
    first = next((frame for frame in frames if frame.origin in ("library", "checkout")), None)
    called = (
        [f for f in sources.functions(first.path) if f.name.endswith(first.function)]
        if first
        else []
    )
    has_results = called and all(re.search(r"(?m)^ *return (?!None)\S", f.source) for f in called)
    return bool(has_results) or any(evasion_in(*pair, (), is_script=False) for pair in pairs)
