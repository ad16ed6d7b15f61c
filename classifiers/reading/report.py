"""Everything that is read from one thread."""

from dataclasses import dataclass, field

from classifiers.reading.findings import CodeLink, Failure, Kind, Platform, Topic
from classifiers.reading.snippet import Snippet
from classifiers.reading.suggestion import Suggestion


@dataclass(frozen=True)
class Report:
    package: str | None = None
    stated_kind: Kind | None = None  # a form's own "Issue type" answer
    error: Failure | None = None
    other_errors: tuple[Failure, ...] = ()  # the reporter's other ones, chained or separate
    mentions_error: bool = False
    versions: dict[str, str] = field(default_factory=dict)
    working_version: str | None = None  # of `package`
    platform: Platform = field(default_factory=Platform)
    topics: tuple[Topic, ...] = ()
    snippet: Snippet | None = None
    code_links: tuple[CodeLink, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    cited_issues: tuple[int, ...] = ()
