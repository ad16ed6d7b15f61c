"""What runs and searches find, and the log that only ever gains them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

from bot.repro.reasons import Obstacle, Status, Verdict, status_of
from bot.repro.runs import Outcome
from classifiers.reading.findings import Failure

Kind = Literal["fix", "break", "change"]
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
    gave: str = ""  # the result that decided it
    was: tuple[str, str] | None = None  # of several wrong results, that statement and its old one

    @property
    def status(self) -> Status:
        return status_of(self.verdict, self.code)


@dataclass(frozen=True)
class Commit:
    commit: str  # the full hash
    pull_request: int | None
    title: str

    @property
    def label(self) -> str:
        return f"#{self.pull_request}" if self.pull_request else self.commit[:10]


@dataclass(frozen=True)
class CommitRun:
    """The answer on the default branch, or on a pull request."""

    verdict: Verdict
    commit: str
    name: str | None = None  # of the branch, or "#12"
    reason: str = ""
    code: str = ""  # of the reason
    behind: bool = False  # the commit is older than the newest release
    gave: str = ""
    was: tuple[str, str] | None = None

    @property
    def status(self) -> Status:
        return status_of(self.verdict, self.code)


@dataclass(frozen=True)
class Range:
    """Where a change lies, when no single commit or release can be named."""

    of: Kind
    after: str  # the last commit, nightly or release that was seen without the change
    until: str  # the first that was seen with it
    ends: Literal["commits", "nightlies", "releases"]
    why: str  # that it is no narrower
    count: int | None = None  # of commits
    suspects: tuple[Commit, ...] = ()  # they touch the code that was reached, and gave no answer


@dataclass(frozen=True)
class Change:
    """A statement whose result differs between the reported release and a later build."""

    statement: str
    before: str
    after: str
    version: str | None = None  # the first release that no longer gives `before`
    last_version: str | None = None  # the one before that
    commit: Commit | None = None
    branch: str | None = None  # that gives `after`, where the newest release does not


@dataclass(frozen=True)
class Located:
    """The end of a search of commits. A sentence says why it found nothing."""

    of: Kind
    found: Commit | Range | str


@dataclass(frozen=True)
class OnCommit:
    """The answer on a commit that is of interest in itself."""

    role: Literal["main", "pull", "related"]  # the last fixed a related issue
    run: CommitRun


Finding = RunRecord | Change | Located | OnCommit
_Found = TypeVar("_Found", bound=Finding)


class Log:
    """One report's findings, in order. A later one corrects an earlier one; none is rewritten."""

    def __init__(self) -> None:
        self._findings: list[Finding] = []

    def add(self, finding: Finding) -> None:
        self._findings.append(finding)

    def all(self, kind: type[_Found]) -> Iterator[_Found]:
        return (each for each in tuple(self._findings) if isinstance(each, kind))
