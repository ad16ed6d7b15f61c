"""Everything that is read from one thread."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from classifiers.reading.advice import find_suggestions
from classifiers.reading.code import Posts, find_workspace
from classifiers.reading.distributions import canonical
from classifiers.reading.error_mentions import (
    commented_error,
    error_output,
    named_error,
    shown_as_error,
    speaks_of_error,
)
from classifiers.reading.findings import CodeLink, Failure, Frame, Kind, Platform, Topic
from classifiers.reading.forms import stated_kind
from classifiers.reading.links import cited_issues, code_links
from classifiers.reading.missing_errors import missing_error
from classifiers.reading.package import infer_package
from classifiers.reading.platforms import read_platform
from classifiers.reading.prose import own_prose
from classifiers.reading.suggestion import Suggestion
from classifiers.reading.topics import read_topics
from classifiers.reading.tracebacks import reported_failures
from classifiers.reading.versions import read_versions
from classifiers.reading.vulnerability import reported_signs
from classifiers.reading.workspace import Workspace
from classifiers.thread import Thread

MOST_POSTS = 8  # of the reporter's, that code is taken from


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
    snippet: Workspace | None = None
    code_links: tuple[CodeLink, ...] = ()
    suggestions: tuple[Suggestion, ...] = ()
    cited_issues: tuple[int, ...] = ()
    error_output: str | None = None  # without `error`: an installer's, loader's or log's complaint
    named_error: str | None = None  # without `error`: the class in "this raises a KeyError"
    wants_error: bool = False  # where an error is mentioned: one is said to be missing

    @property
    def frames(self) -> tuple[Frame, ...]:
        """The stack of the reported error, outermost first."""
        return self.error.frames if self.error else ()


def read_report(
    thread: Thread, package: str | None = None, linked_code: Sequence[str] = ()
) -> Report:
    """Read a thread. `linked_code` holds the text of whatever `code_links` led to."""
    failures = reported_failures(thread)
    error = failures[0] if failures else None
    package = canonical(package) if package else infer_package(thread, error)
    versions = read_versions(thread, package)
    prose = "\n".join(map(own_prose, thread.reporter_posts))
    said = f"{thread.title}\n{prose}"
    output = None if error else error_output(thread.reporter_posts)
    named = None if error else named_error(said) or commented_error(thread.reporter_posts)
    mentions_error = bool(error or output or named) or speaks_of_error(said)
    if mentions_error and not error:
        output = output or shown_as_error(thread.reporter_posts)
    topics = dict.fromkeys(read_topics(thread.title, prose, error, output))
    if versions.regressed:
        topics["regression"] = None
    if reported_signs(thread):
        topics["vulnerability"] = None
    replies = thread.reporter_posts[1:MOST_POSTS]
    snippet = find_workspace(
        Posts(thread.title, thread.body, replies, tuple(linked_code), error, package)
    )
    return Report(
        package=package,
        stated_kind=stated_kind(thread),
        error=error,
        other_errors=failures[1:],
        mentions_error=mentions_error,
        versions=versions.failing,
        working_version=versions.working,
        platform=read_platform(thread),
        topics=tuple(topics),
        snippet=snippet,
        code_links=code_links(thread),
        suggestions=find_suggestions(thread, snippet, package),
        cited_issues=cited_issues(thread),
        error_output=output,
        named_error=named,
        wants_error=mentions_error and missing_error(thread.title, thread.body) is not None,
    )
