"""Runs that tell whether another issue has the same cause, and whose code is at fault."""

from contextlib import suppress
from dataclasses import replace

from bot.repro.commits.findings import CommitRun
from bot.repro.commits.names import described
from bot.repro.commits.running import on_commit, verdict_on
from bot.repro.evidence import Evidence
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Watch
from classifiers.reading.distributions import modules_of

_MOST_FILES = 200


def with_related_commits(runner: Runner, failing: Attempt, evidence: Evidence) -> Evidence:
    """Tries the commits that fixed related issues. One fixes this too if its parent still fails."""
    library = runner.library
    if library is None or library.problem:
        return evidence
    for commit in runner.request.related_commits:
        with suppress(*NO_RUN):  # the clone may lack it
            if evidence.latest == "reproduced" and library.releases_around(commit)[1]:
                continue  # it is in a release that still fails
            entry = library.clone.entry(commit)
            after, steady = verdict_on(runner, "commit", failing, commit)
            if after.verdict == "reproduced":
                evidence = replace(evidence, not_fixed_by=(*evidence.not_fixed_by, commit))
            elif steady and entry.parents and _passes(after):
                # In the same environment, so that the commit is all that differs.
                before = on_commit(
                    runner, "commit", failing, entry.parents[0], [steady.spec.version]
                )
                if before.verdict == "reproduced":
                    return replace(evidence, fixed_by=described(entry))
    return evidence


def with_files(runner: Runner, failing: Attempt, evidence: Evidence) -> Evidence:
    """Where no traceback says so, which of the library's files the faulty statements run."""
    frames = evidence.error.frames if evidence.error else ()
    if any(frame.library for frame in frames) or failing.run.outcome not in ("passed", "raised"):
        return evidence
    tops = tuple(f"{module}{end}" for module in modules_of(failing.spec.package) for end in "/.")
    with suppress(*NO_RUN):
        trace = runner.run(failing.spec, replace(failing.program, watch=Watch(lines=True)))[1].trace
        working = [seen for seen in trace if not seen.source.startswith(("import ", "from "))]
        last = max(failing.judgement.focus, default=len(trace))
        # A statement that only prints leaves the work to the last one before it.
        for seen in reversed([seen for seen in working if seen.index <= last]):
            if files := [file for file in seen.files if file.startswith(tops)]:
                return replace(evidence, files=tuple(files[:_MOST_FILES]))
    return evidence


def _passes(run: CommitRun) -> bool:
    return run.verdict == "not_reproduced" and run.code != "other_result"
