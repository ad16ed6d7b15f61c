"""Which of the library's files a report runs, and which commits touch them."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from bot.repro.commits.git import Entry
from bot.repro.commits.names import described
from bot.repro.commits.snapshots import is_compiled
from bot.repro.findings import Commit
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.runs import Observation, Watch

_PRINTED_PATH = re.compile(r"site-packages/([\w/]+\.py)\b")
_MOST_SUSPECTS = 5
_MOST_FILES = 200


@dataclass(frozen=True)
class Reached:
    """Paths under site-packages."""

    raising: frozenset[str] = frozenset()  # in the traceback
    running: frozenset[str] = frozenset()  # run by the statements that show the problem
    names: frozenset[str] = frozenset()  # what the script calls


def files_reached(runner: Runner, start: Attempt) -> Reached:
    run = start.run
    frames = run.raised.frames if run.raised else ()
    raising = {frame.path for frame in frames if frame.origin == "library"}
    raising |= set(_PRINTED_PATH.findall(run.stdout + run.stderr))
    running = {path for seen in _traced(runner, start) for path in seen.files}
    names = re.findall(r"(\w{4,})\(", start.program.script)
    return Reached(frozenset(raising), frozenset(raising | running), frozenset(names) - {"print"})


def files_of_fault(runner: Runner, start: Attempt) -> tuple[str, ...]:
    """Where no traceback says so, which of the library's files the symptom's statement runs."""
    error, last = start.judgement.error, max(start.judgement.focus, default=0)
    if start.run.signal or (error and any(frame.library for frame in error.frames)):
        return ()
    tops = tuple(f"{module}{end}" for module in start.claim.modules for end in "/.")
    # A statement that only prints leaves the work to the last one before it.
    for seen in reversed([seen for seen in _traced(runner, start) if seen.index <= last]):
        if files := [file for file in seen.files if file.startswith(tops)]:
            return tuple(files[:_MOST_FILES])
    return ()


def _traced(runner: Runner, start: Attempt) -> list[Observation]:
    """The statements other than imports, each with the files that it runs."""
    with suppress(*NO_RUN):
        if start.run.outcome != "timed_out":
            trace = runner.run(start.spec, replace(start.program, watch=Watch(lines=True)))[1].trace
            return [seen for seen in trace if not seen.source.startswith(("import ", "from "))]
    return []


def touching(paths: Collection[str], reached: Collection[str]) -> set[str]:
    """Those of a repository's paths that are installed as one of `reached`."""
    return {
        path for path in paths if any(path.split("/", depth)[-1] in reached for depth in range(4))
    }


def suspects(
    entries: Sequence[Entry], changed: Mapping[str, list[str]], reached: Reached, package: str
) -> tuple[Commit, ...]:
    """The likeliest first. A file counts for less the more commits touch it, and so does a commit
    the more files it touches. Extension modules leave no trace, so their folder stands for them.
    """
    folders = {str(PurePosixPath(path).parent) for path in reached.running if path.count("/") > 1}
    counts = Counter(path for entry in entries for path in changed[entry.hash])
    beside = (
        p for p in counts if is_compiled(p) and touching([str(PurePosixPath(p).parent)], folders)
    )
    weights = dict.fromkeys(beside, 0.5)
    weights |= dict.fromkeys(touching(counts, reached.running), 1)
    weights |= dict.fromkeys(touching(counts, reached.raising), 3)

    def score(entry: Entry) -> float:
        paths = changed[entry.hash]
        files = sum(weights.get(path, 0) / counts[path] for path in paths) / max(len(paths), 4)
        named = reached.names & set(re.findall(r"\w+", described(entry).title))
        return files * (1 + 10 * len(named))

    ranked = sorted(filter(score, entries), key=score, reverse=True)
    return tuple(described(entry, package) for entry in ranked[:_MOST_SUSPECTS])
