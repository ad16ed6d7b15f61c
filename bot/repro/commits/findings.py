"""What running a library's commits showed."""

from dataclasses import dataclass
from typing import Literal

from bot.repro.verdicts.claim import Verdict

Kind = Literal["fix", "break", "change"]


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
    """The verdict on the default branch, or on a pull request."""

    verdict: Verdict
    commit: str
    name: str | None = None  # of the branch, or "#12"
    reason: str = ""
    code: str = ""  # of the reason
    behind: bool = False  # the commit is older than the newest release


@dataclass(frozen=True)
class Range:
    """Where a change lies, when no single commit can be named."""

    of: Kind
    after: str  # the last commit, nightly or release that was seen without the change
    until: str  # the first that was seen with it
    ends: Literal["commits", "nightlies", "releases"]
    why: str  # that it is no narrower
    count: int | None = None  # of commits
    suspects: tuple[Commit, ...] = ()  # they touch the code that was reached, and were not run
