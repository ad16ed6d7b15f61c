"""Details that a report lacks, but whose place it has filled in another way."""

import re
from collections.abc import Iterator

from classifiers.missing import cuda_may_matter
from classifiers.reading.blocks import split_blocks, visible_text
from classifiers.reading.distributions import modules_of
from classifiers.reading.findings import Detail
from classifiers.reading.forms import form_fields
from classifiers.reading.prose import own_prose
from classifiers.reading.report import Report
from classifiers.signatures.cuda import cuda_mismatch
from classifiers.signatures.known_error import KnownError
from classifiers.thread import Thread

_MAX_TEXT = 30_000
_OTHER_LANGUAGES = frozenset(
    {"c", "c++", "cpp", "csharp", "elixir", "go", "java", "julia", "kotlin", "r", "rust", "swift"}
)
_SOURCE_LINES = re.compile(r"/([\w.-]+/[\w.-]+)/blob/\S{1,300}#L\d")
_REPOSITORY = re.compile(
    r"github\.com/([\w.-]+/[\w-]+(?:\.[\w-]+)*)(?:/tree/\S{1,200}|/)?(?=[\s).,]|$)(?!\.\w)", re.I
)
_OFFERS = re.compile(r"repro|minimal|\bcode\b|script|example|demo|project", re.I)
_ELSEWHERE = re.compile(
    r"kaggle\.com/(?:code/)?(?!c/|competitions/|datasets/)[\w-]+/[\w-]+|mybinder\.org/v2/"
    r"|github\.com/\S{1,200}/files/\d+/\S{1,200}\.(?:zip|tar\.gz|tgz|ya?ml|py)\b"
)
_EXAMPLE_LINK = re.compile(
    r"(?i)\b(?:us(?:e|ed|ing)|r[au]n(?:ning)?|follow(?:ed|ing)|tr(?:y|ied|ying))\b[^.]{0,80}"
    r"https?://\S{1,200}/(?:auto_)?(?:tutorials?|examples?|guides?|gallery)/"
)
_LINK = re.compile(r"https?://(?!\S{0,60}(?:user-images|user-attachments|/assets/))")
_PACKAGE_FILE = re.compile(r"[/\\]__init__\.py$")
_NAMES_EXAMPLE = re.compile(r"(?i)\b(?:example|tutorial|benchmark|demo|official)")
_TOOL_WITH_OPTIONS = re.compile(
    r"(?m)^[ `]*(?:[$!] ?)?(?!python|pip|conda|docker|git\b|sudo|apt|uv\b)[a-z][\w-]{2,40}"
    r"(?:[ \\\n]{1,12}--[a-z][\w-]{1,40}(?:[= ][^\s-]\S{0,200})?){2}"
)
_CANNOT_GIVE = re.compile(
    r"\b(?:(?:unable|(?:not|n.t) (?:been able|able|managed)) to|can.?t|cannot|could ?n.t"
    r"|(?:hard|difficult) to) (?:\w+ )?"
    r"(?:(?:isolate|share|provide|produce|create|post|come up with)\b[^.\n]{0,30}"
    r"(?:test case|repro|minimal|\bcode\b|script|snippet)|narrow (?:it|this) down)"
)
_SAVED_OUTPUT = re.compile(
    r"github\.com/\S{1,200}/files/\d+/\S{0,200}(?:log|error|traceback)"
    r"|//colab\.research\.google\.com/\w|https?://\S{1,300}\.ipynb",
    re.I,
)
_GPU = re.compile(r"gpu|cuda|cudnn|cublas", re.I)
_TPU = re.compile(r"\btpus?\b", re.I)
_NO_OWN_GPU = re.compile(r"colab|kaggle|\b(?:on|only) cpu|cpu only", re.I)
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
    # A fault found by reading the source has no set-up to ask about.
    by_reading = report.error is None and report.snippet is None and _points_at_source(thread)
    needless: dict[Detail, bool] = {
        "version": by_reading or _has_no_number(thread, report),
        "code": report.snippet is None and any(_in_place_of_code(thread, report, known_error)),
        "traceback": _links_output(thread) or ("hang" in report.topics and not report.named_error),
        "hardware": by_reading or _has_no_gpu_to_name(thread, report),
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


def _points_at_source(thread: Thread) -> bool:
    posts = (post[:_MAX_TEXT] for post in thread.reporter_posts)
    linked = {repo.lower() for post in posts for repo in _SOURCE_LINES.findall(post)}
    return thread.repo.lower() in linked


def _links_output(thread: Thread) -> bool:
    """An attached log, or a notebook, which is saved with its output."""
    return any(_SAVED_OUTPUT.search(post[:_MAX_TEXT]) for post in thread.reporter_posts)


def _has_no_gpu_to_name(thread: Thread, report: Report) -> bool:
    """It fails on a TPU or CPU, or on whatever a hosted notebook handed out."""
    answers = (answer for label, answer in form_fields(thread.body).items() if _GPU.search(label))
    if any(_NO_OWN_GPU.search(answer[:80]) for answer in answers):
        return True
    failure = f"{thread.title} {report.error.message if report.error else ''}"
    on_tpu = _TPU.search(f"{thread.title}\n{own_prose(thread.body)[:_MAX_TEXT]}")
    return bool(on_tpu) and (_TPU.search(failure) is not None or not _GPU.search(failure))


def _in_place_of_code(
    thread: Thread, report: Report, known_error: KnownError | None
) -> Iterator[bool]:
    text = "\n".join(visible_text(post) for post in thread.reporter_posts)[:_MAX_TEXT]
    said = "\n".join(map(own_prose, thread.reporter_posts))[:_MAX_TEXT].lower()
    here = thread.repo.lower()
    # The cause lies in their set-up, so the next step is the comment's advice.
    yield known_error is not None and known_error.cause == "environment"
    yield cuda_may_matter(report, known_error) and cuda_mismatch(report) is not None
    yield _fails_to_import(report)
    yield _points_at_source(thread)
    yield any(block.language in _OTHER_LANGUAGES for block in split_blocks(thread.body))
    # They offer a repository that shows it.
    yield any(
        found[1].lower() != here and _OFFERS.search(text, max(found.start() - 100, 0), found.end())
        for found in _REPOSITORY.finditer(text)
    )
    yield _ELSEWHERE.search(text) is not None
    yield not report.code_links and _links_code_in_form(thread)
    yield _runs_published_example(thread, text)
    yield _shows_command(report, text)
    yield _CANNOT_GIVE.search(said) is not None


def _fails_to_import(report: Report) -> bool:
    """The script would be one `import` line: a package fails while it is being loaded."""
    # A notebook's traceback leaves the function of a module's own code blank.
    return any(
        frame.function in ("<module>", "") and _PACKAGE_FILE.search(frame.path)
        for frame in report.frames
    )


def _links_code_in_form(thread: Thread) -> bool:
    fields = form_fields(thread.body).items()
    answers = (answer for label, answer in fields if "code" in label and "repro" in label)
    return any(map(_LINK.search, answers))


def _runs_published_example(thread: Thread, text: str) -> bool:
    fields = form_fields(thread.body).items()
    own_code = next((answer for label, answer in fields if "custom code" in label), "")
    unchanged = re.match(r"(?i)\W*no\b", own_code) and _NAMES_EXAMPLE.search(own_prose(thread.body))
    return bool(unchanged or _EXAMPLE_LINK.search(text))


def _shows_command(report: Report, text: str) -> bool:
    """One of the library's own tools. A script of theirs is not shown by its command line."""
    names = "|".join(map(re.escape, modules_of(report.package))) if report.package else None
    prompt = r"(?:\S{0,60}[$%>] (?:python3? -m )?|python3? -m )"
    own = names and re.search(rf"(?m)^ *{prompt}(?:{names}) [-\w]", text)
    return bool(own or _TOOL_WITH_OPTIONS.search(text))
