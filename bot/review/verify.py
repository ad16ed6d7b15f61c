"""Tells whether a working tree, a patch, a pull request or the default branch fixes a report."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bot.diagnosis.bench import Bench
from bot.repro.commits.git import GitError
from bot.repro.commits.opening import open_library
from bot.repro.commits.snapshots import PATCHED, WORKING_TREE
from bot.repro.environments.spec import IndexUnavailable
from bot.repro.evidence import Evidence, Review
from bot.repro.findings import CommitRun
from bot.repro.first_judgement import first_judgement
from bot.repro.inquiry import Inquiry
from bot.repro.lab import Lab
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Progress
from bot.repro.versions.boundaries import search_earlier
from bot.repro.versions.changes import result_of
from bot.review.applying import applied
from bot.review.builds import Builds, Trees
from bot.review.judge import Judge
from bot.review.patch import Patch
from classifiers.reading.distributions import modules_of

_OTHER_NEEDS = "it changes the requirements, and I ran it only with the reporter's versions"
_SECONDS_FOR_RELEASES = 60


@dataclass(frozen=True)
class Proposal:
    """What is to be judged. By default, the uncommitted changes."""

    head: str = WORKING_TREE
    base: str | None = None  # the patch is what `head` has since it left this revision
    diff: str | None = None  # applied to `base`, in place of a head
    trusted: bool = True  # whether its packaging files may bring in packages
    test_seconds: float = 60


def verify(
    request: Request,
    lab: Lab,
    checkout: Path,
    proposal: Proposal,
    known: Evidence | None = None,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] | None = None,
) -> Review:
    """`known` is the report's stored evidence, which spares finding its symptom again.

    An outage of the index or the sandbox raises, since it says nothing of the change.
    """
    head = PATCHED if proposal.diff is not None else proposal.head
    with Runner(lab, request, progress, cancelled) as runner:
        try:
            lab.check()
            open_library(runner, checkout)
            if runner.library and not proposal.trusted:
                runner.library.untrusted.add(head)
            review = _verify(Trees(runner, checkout), proposal, head, known)
        except IndexUnavailable:
            raise
        except NO_RUN as trouble:
            review = Review("unknown", str(trouble).rstrip("."))
    return replace(review, commit=head)


def _verify(trees: Trees, proposal: Proposal, head: str, known: Evidence | None) -> Review:
    runner, base = trees.runner, _base_of(trees, proposal)
    if known is None or known.reproduction is None:
        inquiry = first_judgement(runner, None if runner.library else trees.folder(base or head))
        if inquiry is None:
            pasted = runner.request.report.snippet
            why = f"its code is not valid Python ({pasted.flaw})" if pasted else "it holds no code"
            return Review("unknown", why)
        builds, known = Builds(trees, inquiry.start), inquiry.so_far
    else:
        builds, inquiry = Builds.of_stored(trees, known, base or head), None
    seen_on = known.version if known.symptom and runner.library else None
    if base is None and inquiry and not runner.library:  # that run had the checkout importable
        run = CommitRun(known.verdict, head, None, known.reason, known.code)
        return _of_run(run, inquiry.start, builds.start, None)
    if base is None:
        return _of_run(*builds.answer(head)[:2], builds.start, seen_on)
    at_base, before, plain = builds.answer(base)
    if at_base.status != "present" and proposal.base:
        what = "gives no result" if at_base.status == "unknown" else "does not have the problem"
        return Review("unknown", f"its base {what}: {at_base.reason}")
    if at_base.status == "present":
        seen_on = base if proposal.base or not seen_on else seen_on
        if builds.start.claim.baseline is None:  # the bug is newer than the reported release
            builds, inquiry = Builds(trees, plain), None
    start, (run, after, _) = builds.start, builds.answer(head)
    review = _of_run(run, after, start, seen_on)
    if run.status == "present" and not runner.library and _changes_needs(trees, base, head):
        return replace(review, state="unknown", reason=_OTHER_NEEDS, code="")
    if run.status != "fixed" or start.claim.baseline is None:
        return review
    start = replace(start, run=before.run) if builds.example else start
    bench = Bench(runner, start, _with_last_good_release(inquiry, run) or known)
    modules = start.claim.modules if runner.library else None
    patch = Patch(trees.snapshot(base), trees.snapshot(head), modules)
    review = Judge(bench, proposal.test_seconds).review(before, after, patch)
    return replace(review, reproduced_on=seen_on)


def _base_of(trees: Trees, proposal: Proposal) -> str | None:
    """The commit that is patched. None where there is no patch, and only a tree to run."""
    clone = trees.clone
    if proposal.base is None and proposal.diff is None:
        with suppress(GitError):
            clone.check()
            if proposal.head == WORKING_TREE and _has_patch(trees):
                return clone.head
        return None
    clone.check()
    named = clone.resolve(proposal.base or "HEAD")
    if named is None:
        raise GitError(f"The clone has no revision {proposal.base}.")
    if proposal.diff is not None:
        trees.add_patch(named, applied(proposal.diff, trees.snapshot(named)))
        return named
    return clone.merge_base(named, clone.head if proposal.head == WORKING_TREE else proposal.head)


def _has_patch(trees: Trees) -> bool:
    """A saved issue or a scratch script beside the code makes none."""
    base, library = trees.snapshot(trees.clone.head), trees.runner.library
    modules = modules_of(library.package) if library else None
    patch = Patch(base, trees.snapshot(WORKING_TREE), modules)
    is_unknown = modules and base.root_of(modules) is None  # its modules are named otherwise
    changed = (replace(patch, modules=None) if is_unknown else patch).texts
    return any(path in base.files or "/" in path for path in changed)


def _changes_needs(trees: Trees, *commits: str) -> bool:
    return len({frozenset(trees.snapshot(c).packaging().requirements) for c in commits}) > 1


def _with_last_good_release(inquiry: Inquiry | None, run: CommitRun) -> Evidence | None:
    """Searches for one, unless the post has told the right value."""
    if (
        inquiry
        and inquiry.runner.library
        and inquiry.runner.request.bisect
        and run.code != "expected"
    ):
        with inquiry.runner.until(time.monotonic() + _SECONDS_FOR_RELEASES), suppress(*NO_RUN):
            search_earlier(inquiry)
        return inquiry.so_far
    return None


def _of_run(run: CommitRun, watched: Attempt, start: Attempt, reproduced_on: str | None) -> Review:
    """Another result fails where the post expects a certain one. Otherwise a person must judge."""
    symptom = start.claim.baseline.symptoms[0] if start.claim.baseline else None
    found, is_other = watched.judgement, run.code == "other_result"
    reason = f"it now gives {run.gave[:200]}" if is_other and run.gave else run.reason
    results = (result_of(watched.run.trace[place], start.claim.reader) for place in found.focus)
    after = found.error.line if found.error else found.gave or next(results, None)
    review = Review(
        "unknown", reason, run.code, reproduced_on, None, symptom.gave if symptom else None, after
    )
    if run.status == "present" or (is_other and symptom and symptom.expected):
        return replace(review, state="fails")
    return replace(review, state="passes") if run.status == "fixed" else review
