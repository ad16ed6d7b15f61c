"""What running a report showed. Every claim in a comment rests on one of these runs."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from bot.repro.commits.findings import Commit, CommitRun, Range
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.reasons import Obstacle
from bot.repro.runs import Outcome, Program
from bot.repro.verdicts.claim import Baseline, Verdict
from classifiers.reading.findings import Failure
from classifiers.reading.suggestion import Suggestion

Purpose = Literal[
    "reported",
    "reading",  # another reading of the same report, which was set aside
    "repeat",
    "latest",
    "search",
    "requested",
    "nightly",
    "legacy",
    "unpinned",
    "fix",
    "example",
    "main",
    "commit",
    "minimal",  # the minimal example, in place of the reporter's code
]
Nature = Literal["usage", "workaround", "library", "environment"]
Expects = Literal["post", "fixed_code", "no_error"]  # where a test's expectation comes from


@dataclass(frozen=True)
class RunRecord:
    """One run, and how it was judged."""

    purpose: Purpose
    package: str
    version: str
    python: str
    verdict: Verdict
    reason: str = ""
    error: Failure | None = None
    output: str = ""  # the end of both streams
    printed: str = ""  # the end of standard output alone
    seconds: float = 0
    obstacle: Obstacle | None = None
    change: str = ""  # the diff that was being tried
    code: str = ""  # of the reason
    outcome: Outcome | None = None
    commit: str | None = None  # whose source was laid over the release


@dataclass(frozen=True)
class Change:
    """A statement whose result differs between the reported release and the newest."""

    statement: str
    before: str
    after: str
    version: str | None = None  # the first release that no longer gives `before`
    last_version: str | None = None  # the one before that
    commit: Commit | None = None


@dataclass(frozen=True)
class Reproduction:
    """Enough to run the report again elsewhere, and to judge that run."""

    spec: EnvironmentSpec
    program: Program  # the plain script
    baseline: Baseline


@dataclass(frozen=True)
class Minimal:
    """The smallest script found that fails in the same way."""

    script: str  # it needs no file or argument beside it
    lines: int
    posted_lines: int
    reproduction: Reproduction
    seconds: float  # of its run on the reported release
    confirmed_on: tuple[str, ...]  # the reported release, then those where it kept its verdict
    tried: int  # how many smaller scripts were run
    out_of_time: bool = False


@dataclass(frozen=True)
class RegressionTest:
    file_name: str
    source: str
    expects: Expects
    failed_on: str
    passed_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class Minimised:
    example: Minimal | None = None
    test: RegressionTest | None = None
    no_example: str = ""  # why, as a clause
    no_test: str = ""


@dataclass(frozen=True)
class Fix:
    suggestion: Suggestion
    verified: bool
    tested_on: Literal["report", "example"] | None
    diff: str  # a patch for `git apply`, after any pins and variables
    nature: Nature = "workaround"
    passed_on: tuple[str, ...] = ()
    failed_on: tuple[str, ...] = ()
    failure: str | None = None  # why it is not verified
    program: Program | None = None  # with the fix in, where it can be run on other releases
    summary: str = ""  # only the lines that change
    inconclusive: bool = False  # its run met an obstacle, so it may well be right

    @property
    def brief(self) -> str:
        return self.summary or self.diff


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    reason: str = ""
    obstacle: Obstacle | None = None  # set with not_runnable
    package: str | None = None
    version: str | None = None
    python: str | None = None
    error: Failure | None = None
    printed: str = ""
    script: str | None = None  # with PEP 723 metadata
    arguments: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    used_checkout: bool = False
    repairs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # how the environment differs from the reporter's
    guessed: bool = False  # a repair may have changed what the code does
    stand_in: str | None = None  # such as "stand-in data"
    latest: Verdict | None = None
    latest_version: str | None = None
    fixed_in: str | None = None
    broke_in: str | None = None
    last_reproducing: str | None = None  # the release before `fixed_in`, or before the API went
    last_working: str | None = None  # the release before `broke_in`
    api_removed: bool = False  # the newest release lacks something that the script uses
    pins_at_fault: bool = False  # it passes on the same release without the reporter's pins
    flaky: tuple[int, int] | None = None  # failures, and runs
    pins: tuple[str, ...] = ()  # the reporter's versions of other packages, as installed
    example: RunRecord | None = None  # the known error's own example
    example_script: str | None = None
    fixes: tuple[Fix, ...] = ()
    runs: tuple[RunRecord, ...] = ()
    code: str = ""  # of the reason
    latest_code: str = ""  # of the reason for `latest`, once it has reproduced
    chosen_by: Literal["date", "rule"] | None = None  # how `version` was, if the report names none
    changes: tuple[Change, ...] = ()  # the most telling first
    api_added: bool = False  # the reported release lacks something that the script uses
    renamed: tuple[tuple[str, str], ...] = ()  # lines of the script, as rewritten for the newest
    pins_cleared: bool = True  # False if it was not seen to fail without the reporter's pins
    legacy: str | None = None  # what the run in a library's legacy mode used
    out_of_time: bool = False  # the deadline came before all runs were made
    reproduction: Reproduction | None = None  # of the problem, or else of the first change
    main: CommitRun | None = None  # on the default branch
    pull_requests: tuple[CommitRun, ...] = ()  # that a maintainer asked for
    broke_by: Commit | None = None
    fixed_by: Commit | None = None
    ranges: tuple[Range, ...] = ()  # where no single commit could be named
    commit_runs: tuple[RunRecord, ...] = ()  # `runs` has those on releases
    commit_notes: tuple[str, ...] = ()  # why a commit was not run or not found
    not_fixed_by: tuple[str, ...] = ()  # commits that fixed related issues, and that it fails on
    files: tuple[str, ...] = ()  # of the library, that the fault ran, where it raised nothing
    minimised: Minimised | None = None  # by a later stage

    @property
    def seconds_to_fail(self) -> float:
        """How long the reporter's script runs on the reported release."""
        runs = (run for run in self.runs if run.purpose in ("reported", "repeat"))
        return max((run.seconds for run in runs), default=0)

    @property
    def quick_reproduction(self) -> Reproduction | None:
        """The minimal script's, if it saves time. What it shows must be confirmed."""
        example = self.minimised.example if self.minimised else None
        limit = min(self.seconds_to_fail / 2, self.seconds_to_fail - 1)
        return example.reproduction if example and example.seconds < limit else None

    @property
    def latest_by_example(self) -> bool:
        """Only the minimal example was run on the newest release."""
        newest = {run.purpose for run in self.runs if run.version == self.latest_version}
        return newest == {"minimal"}

    def with_change(self, place: int, **found: Any) -> "Evidence":
        """With more known of one of the changes."""
        changes = list(self.changes)
        changes[place] = replace(changes[place], **found)
        return replace(self, changes=tuple(changes))

    def run_for(self, purpose: Purpose) -> RunRecord | None:
        return next((run for run in self.runs if run.purpose == purpose), None)
