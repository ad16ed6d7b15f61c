"""All that a reproduction needs, so that it can run with no access to GitHub or the store."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from functools import cache

from pydantic import TypeAdapter

from bot.repro.runs import Limits
from classifiers.profile import Profile
from classifiers.reading.code import Posts
from classifiers.reading.code.fragments import fragments
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.known_error import KnownError

MAIN = "main"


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
    also_on: tuple[str, ...] = ()  # asked for by a maintainer: a release, MAIN or "#12@COMMIT"
    replies: tuple[str, ...] = ()  # the reporter's, where they hold code or output
    linked: tuple[str, ...] = ()  # the code that the report's links lead to
    others: tuple[tuple[str, str], ...] = ()  # the author and the code of other people's replies
    reads_posts: bool = True  # whether the reporter's text may supply more code than the snippet
    created_at: str | None = None  # the issue's, where it names no version
    profile: Profile | None = None  # the repository's own
    nightly_index: str | None = None
    budget_seconds: int = 300  # for all of the runs
    only_if_gone: bool = False  # no bug report: all that is news is that the newest differs
    related_commits: tuple[str, ...] = ()  # that fixed related issues

    @property
    def posts(self) -> Posts:
        title, _, body = self.text.partition("\n")
        return Posts(title, body, self.replies, self.linked, self.report.error, self.report.package)

    @property
    def has_code(self) -> bool:
        """Whether there is a script, or anything that one may be made from."""
        if self.report.snippet or self.others:
            return True
        return self.reads_posts and bool(self.report.package) and any(fragments(self.posts, None))

    @property
    def digest(self) -> str:
        """Equal for requests that would lead to the same runs."""
        # Thumbs-up only put the suggestions in order.
        unranked = sorted((replace(each, support=0) for each in self.suggestions), key=repr)
        same = replace(self, suggestions=tuple(unranked))
        return hashlib.sha256(_adapter().dump_json(same)).hexdigest()


def asks_for_commits(request: Request) -> bool:
    return MAIN in request.also_on or bool(asked_pulls(request))


def asked_pulls(request: Request) -> list[tuple[int, str]]:
    """Each pull request that a maintainer asked for, with the commit that it was at then."""
    matches = (re.fullmatch(r"#(\d+)@([0-9a-f]+)", asked) for asked in request.also_on)
    return [(int(match[1]), match[2]) for match in matches if match]


@cache  # slow to build, and needless on the command line
def _adapter() -> TypeAdapter[Request]:
    return TypeAdapter(Request)
