"""A change that somebody, or a rule, says will help."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["thread", "related", "rule", "upgrade", "search", "downgrade", "revert", "model"]


@dataclass(frozen=True)
class Rewrite:
    """A mechanical change to source text."""

    pattern: str  # a regular expression
    replacement: str


@dataclass(frozen=True)
class Suggestion:
    """One of `code`, `diff`, `replace`, `rewrites`, `requirements` and `variables` is set."""

    source: Source = "thread"
    code: str | None = None
    diff: str | None = None
    replace: tuple[str, str] | None = None
    rewrites: tuple[Rewrite, ...] = ()
    requirements: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()
    before: str | None = None  # the call that `code` was said to go in front of
    by_reporter: bool = False
    support: int = 0  # confirmations and thumbs-up
    url: str | None = None
    repo: str | None = None  # with `number`, the earlier issue that it comes from
    number: int | None = None
