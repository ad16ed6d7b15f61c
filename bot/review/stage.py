"""Puts the patches that a thread or a diagnosis gave before the same judge as any other."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bot.diagnosis.bench import Bench
from bot.repro.commits.running import on_commit
from bot.repro.commits.snapshots import of_folder
from bot.repro.evidence import Evidence, Fix, Review
from bot.repro.fixes.changes import Change, Target, changes_for
from bot.repro.runner import NO_RUN
from bot.review.applying import BadPatch, applied
from bot.review.judge import Judge
from bot.review.patch import Patch
from classifiers.reading.suggestion import Suggestion

_MOST_PATCHES = 2


def unreviewed(evidence: Evidence) -> list[Fix]:
    patches = [fix for fix in evidence.fixes if fix.is_patch and fix.tested_on == "report"]
    return [fix for fix in patches if fix.verified and not fix.review][:_MOST_PATCHES]


def with_reviews(judge: Judge, evidence: Evidence) -> Evidence:
    """Adds each review, and withdraws the claim of a patch that it shows to be unsound."""
    wanted = unreviewed(evidence)
    fixes = (reviewed(judge, fix) if fix in wanted else fix for fix in evidence.fixes)
    return replace(evidence, fixes=tuple(fixes))


def reviewed(judge: Judge, fix: Fix) -> Fix:
    with judge.bench.runner.whatever_the_time(), suppress(*NO_RUN):
        for bench in _benches(judge.bench, fix):
            asked = Suggestion("thread", diff=fix.diff)
            for change in changes_for(asked, Target(bench.start))[:1]:
                after = bench.attempt(change)
                if after and after.status == "fixed":
                    patch = _patch(bench, change, fix.suggestion.diff or "")
                    return _under(fix, judge.review(bench.start, after, patch))
    return fix


def _under(fix: Fix, review: Review) -> Fix:
    # A reporter is helped by a patch that mends their kind of input and misses another kind.
    helps = fix.suggestion.source == "thread" and review.code == "partial" and review.cured
    is_sound = not review.tests or not (review.tests.broken or review.tests.failing)
    if review.state == "passes" or (helps and is_sound):
        return replace(fix, review=review, gave=review.after or "")
    is_open = review.state == "unknown"
    return replace(fix, review=review, verified=False, failure=review.reason, inconclusive=is_open)


def _benches(bench: Bench, fix: Fix) -> Iterator[Bench]:
    """On the builds that it may have been made for."""
    library = bench.runner.library
    if library and fix.suggestion.source == "revert" and bench.evidence.on_main == "present":
        start = on_commit(bench.runner, "commit", bench.start, library.clone.head)
        yield replace(bench, start=replace(start, claim=bench.start.claim))
    yield bench


def _patch(bench: Bench, change: Change, posted: str) -> Patch | None:
    """In the repository's terms, with the tests that the posted diff has."""
    library, start = bench.runner.library, bench.start
    if library and (commit := start.spec.commit or library.commit_of(start.spec.version)):
        base, modules = library.snapshot(commit), start.claim.modules
    elif start.program.checkout:
        base, modules = of_folder(start.program.checkout), None
    else:
        return None
    root = Patch(base, base, modules).root if modules else ""
    head = base
    if re.search(r"(?m)^\+\+\+ .*test", posted):
        with suppress(BadPatch):
            head = applied(posted, base, "--include=*test*")
    edits = {root + path: new.encode() for (_, path), (_, new) in change.files.items() if path}
    return Patch(base, head.with_files(edits), modules)
