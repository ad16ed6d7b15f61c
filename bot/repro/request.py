"""All that a reproduction needs, so that it can run with no access to GitHub or the store."""

import hashlib
from dataclasses import dataclass, field, replace

from pydantic import TypeAdapter

from bot.repro.runs import Limits
from classifiers.profile import Profile
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.known_error import KnownError


@dataclass(frozen=True)
class Request:
    report: Report
    text: str = ""  # the title and body
    known_error: KnownError | None = None
    suggestions: tuple[Suggestion, ...] = ()
    allow: tuple[str, ...] = ()
    trust_packaging: bool = True  # the checkout's packaging files extend the allow-list
    limits: Limits = field(default_factory=Limits)
    bisect: bool = True
    try_fixes: bool = True
    nightly: str | None = None
    also_on: tuple[str, ...] = ()  # more releases that a maintainer asked for
    replies: tuple[str, ...] = ()  # the reporter's, where they hold code or output
    created_at: str | None = None  # the issue's, where it names no version
    profile: Profile | None = None  # the repository's own
    budget_seconds: int = 300  # for all of the runs
    only_if_gone: bool = False  # no bug report: all that is news is that the newest differs

    @property
    def digest(self) -> str:
        """Equal for requests that would lead to the same runs."""
        # Thumbs-up only put the suggestions in order.
        unranked = sorted((replace(each, support=0) for each in self.suggestions), key=repr)
        same = replace(self, suggestions=tuple(unranked))
        return hashlib.sha256(_REQUEST.dump_json(same)).hexdigest()


_REQUEST = TypeAdapter(Request)
