"""What running a report showed. Every claim in a comment rests on one of these runs."""

from dataclasses import dataclass
from typing import Literal

from bot.repro.conclusion import Conclusion
from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.findings import Purpose, RunRecord
from bot.repro.reasons import Reason
from bot.repro.runs import Program
from bot.repro.verdicts.claim import Baseline
from classifiers.reading.findings import Failure
from classifiers.reading.suggestion import Suggestion

MODEL = "a language model"  # where a login would stand

Nature = Literal["usage", "workaround", "library", "environment"]
Expects = Literal["post", "fixed_code", "no_error"]  # where a test's expectation comes from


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
class SuiteResult:
    """Of the library's own tests, under a patch. Each test is named by its node id."""

    run: int
    broken: tuple[str, ...] = ()  # they pass on the base, and fail with it
    proving: tuple[str, ...] = ()  # its own, that fail on the base and pass with it
    failing: tuple[str, ...] = ()  # its own, that fail with it
    changes_tests: bool = False
    out_of_time: bool = False  # more were chosen


@dataclass(frozen=True)
class Review:
    """The judgement of a patch."""

    state: Literal["passes", "fails", "unknown"]
    reason: str
    code: str = ""  # of the reason
    reproduced_on: str | None = None  # the release or commit that showed the problem
    commit: str | None = None  # that was judged
    before: str | None = None  # what the symptom's statement gave
    after: str | None = None
    partial: tuple[str, ...] = ()  # each completes "It still fails ..."
    tests: SuiteResult | None = None
    no_tests: str = ""  # why none could be run
    cured: int = 0  # neighbouring inputs that no longer fail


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
    gave: str = ""  # what the symptom's statement gives with it
    agrees_with: str | None = None  # the release on which the reporter's own code gives the same
    review: Review | None = None  # of a patch to the library, by a later stage

    @property
    def is_patch(self) -> bool:
        """Whether it changes the library's code, or the repository's."""
        return self.nature == "library" and not self.suggestion.requirements

    @property
    def brief(self) -> str:
        return self.summary or self.diff


@dataclass(frozen=True)
class Suspect:
    file: str  # as under site-packages
    function: str
    line: int
    why: str
    source: str | None = None  # the release's tag and the repository's path, as in "v1.2/src/a.py"


@dataclass(frozen=True)
class Condition:
    change: str  # a diff under which the failure is absent
    result: str
    says: str  # completes "It does not happen ..."
    keeps_meaning: bool = False  # so that it is a workaround too


@dataclass(frozen=True)
class Deliberate:
    raised_at: str  # file and line
    test: str | None  # the node id of a test that expects it; None where a docstring does


@dataclass(frozen=True)
class Diagnosis:
    suspects: tuple[Suspect, ...] = ()  # the likeliest first
    conditions: tuple[Condition, ...] = ()
    deliberate: Deliberate | None = None
    tried: int = 0  # variants
    seconds: float = 0
    out_of_time: bool = False
    note: str = ""  # why there is nothing


@dataclass(frozen=True)
class Pictures:
    """The script's last figure, as PNG files in hexadecimal."""

    reported: str
    newest: str | None = None
    newest_version: str | None = None
    differ: bool = False
    changed_in: str | None = None  # the first release that draws it otherwise


@dataclass(frozen=True, kw_only=True)
class Evidence(Conclusion):
    """A conclusion, with what was run to reach it."""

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
    code_by: str | None = None  # the author of the reply whose code ran, if not the reporter
    gave: tuple[tuple[str, str], ...] = ()  # statements and their results, where none is a symptom
    chosen_by: Literal["date", "rule"] | None = None  # how `version` was, if the report names none
    renamed: tuple[tuple[str, str], ...] = ()  # lines of the script, as rewritten for the newest
    legacy: str | None = None  # what the run in a library's legacy mode used
    reproduction: Reproduction | None = None  # of the problem, or else of the first change
    runs: tuple[RunRecord, ...] = ()  # on releases
    commit_runs: tuple[RunRecord, ...] = ()
    out_of_time: bool = False  # the deadline came before all runs were made
    example: RunRecord | None = None  # the known error's own example
    example_script: str | None = None
    fixes: tuple[Fix, ...] = ()
    files: tuple[str, ...] = ()  # of the library, that the fault ran, where it raised nothing
    root: str | None = None  # the library's folder in its repository, if there was a clone
    pictures: Pictures | None = None
    minimised: Minimised | None = None  # by a later stage
    diagnosis: Diagnosis | None = None  # by another
    model_note: str | None = None  # what came of asking a language model, if it was asked

    @property
    def has_own_fix(self) -> bool:
        """Whether one other than an upgrade was verified on the reporter's code."""
        fixes = (fix for fix in self.fixes if fix.verified and fix.tested_on == "report")
        return any(fix.suggestion.source != "upgrade" for fix in fixes)

    @property
    def deliberate(self) -> Deliberate | None:
        return self.diagnosis.deliberate if self.diagnosis else None

    @property
    def doubt_about_a_pass(self) -> Reason | None:
        """Neither a failure that comes only sometimes, nor made-up data, is cleared by a pass."""
        if self.stand_in:
            return Reason("passed_stand_in", self.stand_in)
        return Reason("sometimes") if self.flaky else None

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

    def run_for(self, purpose: Purpose) -> RunRecord | None:
        """The last word on the build that was run for this purpose."""
        return next((run for run in reversed(self.runs) if run.purpose == purpose), None)

    def run_on(self, build: str | None) -> RunRecord | None:
        """The last word on the reporter's code on a release or a commit."""
        purposes = ("reported", "latest", "search", "requested", "main", "commit")
        runs = (run for run in (*self.runs, *self.commit_runs)[::-1] if run.purpose in purposes)
        return next((run for run in runs if (run.commit or run.version) == build), None)
