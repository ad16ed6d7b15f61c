"""Details that a report lacks, but whose place it has filled in another way."""

import re
from collections.abc import Iterator

from classifiers.reading.blocks import visible_text
from classifiers.reading.distributions import modules_of
from classifiers.reading.findings import Detail
from classifiers.reading.forms import form_fields
from classifiers.reading.prose import own_prose
from classifiers.reading.report import Report
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread

_MAX_TEXT = 30_000
_SOURCE_LINES = re.compile(r"/([\w.-]+/[\w.-]+)/blob/\S{1,300}#L\d")
_REPOSITORY = re.compile(
    r"github\.com/([\w.-]+/[\w-]+(?:\.[\w-]+)*)(?:/tree/\S{1,200}|/)?(?=[\s).,]|$)(?!\.\w)", re.I
)
_OFFERS = re.compile(r"repro|minimal|\bcode\b|script|example|demo|project", re.I)
_UNRELEASED = re.compile(
    r"\b(?:on|from|with|in|against|current|latest) (?:the )?`?(?:main|master)\b(?! (?:thread|proc"
    r"|func|script|loop|node))|\b(?:main|master) branch|\b(?:dev(?:elopment)?|nightly) "
    r"(?:version|build)|\b(?:buil\w+|compil\w+)(?: \S+){0,2} from source"
)
_BUILD_ANSWER = re.compile(r"\b(?:main|master|nightly|devel|(?=[a-f]*\d)[0-9a-f]{7,40})\b")
_NOT_INSTALLED = re.compile(r"(?i)no matching distribution|could not find a version")


def needless_details(
    thread: Thread, report: Report, known_error: KnownError | None
) -> tuple[Detail, ...]:
    needless: dict[Detail, bool] = {
        "version": _has_no_number(thread, report),
        "code": report.snippet is None and any(_in_place_of_code(thread, report, known_error)),
    }
    return tuple(detail for detail, is_needless in needless.items() if is_needless)


def _has_no_number(thread: Thread, report: Report) -> bool:
    """They run unreleased code, or could install none. "The latest" is too often wrong to count."""
    if report.package in report.versions:
        return False
    fields = form_fields(thread.body).items()
    answers = (
        answer[:80].lower()
        for label, answer in fields
        if label.endswith("version") and (report.package or "") in label
    )
    said = "\n".join([thread.title, *map(own_prose, thread.reporter_posts)])[:_MAX_TEXT].lower()
    return bool(
        any(map(_BUILD_ANSWER.search, answers))
        or _UNRELEASED.search(said)
        or _NOT_INSTALLED.search(report.error_output or "")
    )


def _in_place_of_code(
    thread: Thread, report: Report, known_error: KnownError | None
) -> Iterator[bool]:
    text = "\n".join(visible_text(post) for post in thread.reporter_posts)[:_MAX_TEXT]
    here = thread.repo.lower()
    # The cause lies in their set-up, so the next step is the rule's advice.
    yield known_error is not None and known_error.cause == "environment"
    # They point at the faulty lines.
    yield any(repo.lower() == here for repo in _SOURCE_LINES.findall(text))
    # They offer a repository that shows it.
    yield any(
        found[1].lower() != here and _OFFERS.search(text, max(found.start() - 100, 0), found.end())
        for found in _REPOSITORY.finditer(text)
    )
    # They show the library's own command.
    names = "|".join(map(re.escape, modules_of(report.package))) if report.package else None
    prompt = r"(?:\S{0,60}[$%>] (?:python3? -m )?|python3? -m )"
    yield bool(names and re.search(rf"(?m)^ *{prompt}(?:{names}) [-\w]", text))
