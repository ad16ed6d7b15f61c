"""Decides what a report lacks that a maintainer would have to ask for."""

import re
import sys

from classifiers.reading.findings import Detail, Failure, Kind
from classifiers.reading.report import Report
from classifiers.signatures.known_error import KnownError

_NO_RELEASE_FITS = re.compile(
    r"(?i)no matching distribution|could not find a version|not a supported wheel|requires-python"
    r"|requires a different python|failed building wheel|dll load failed|undefined symbol"
)
_ABSENT_FROM_MODULE = re.compile(r"(?:No module named|^module|import name \S+ from) '(\w+)")
_CUDA_LIBRARY = re.compile(r"(?i)cuda|cudnn|cublas|cusolver|cufft")
_NEWER_TYPING = re.compile(r"'(?:type|ABCMeta)' object is not subscriptable|for \|: '(?:type|_)")


def missing_details(
    kind: Kind, report: Report, known_error: KnownError | None
) -> tuple[Detail, ...]:
    """The details that a report lacks. None unless it is a bug in a Python library."""
    if kind != "bug" or not _is_about_python(report):
        return ()
    installing = "install" in report.topics
    needed: dict[Detail, bool] = {
        "version": report.package is not None and report.package not in report.versions,
        "python": "python" not in report.versions,
        "os": (installing or "crash" in report.topics) and report.platform.os is None,
        "hardware": _lacks_hardware(report, known_error),
        "code": report.snippet is None and not installing,
        "traceback": report.mentions_error
        and not (report.error or report.error_output or report.wants_error),
    }
    return tuple(detail for detail, lacking in needed.items() if lacking)


def python_may_matter(report: Report, seen: Failure | None, *, passed: bool) -> bool:
    """Whether the reported error, or the one `seen` in a run, is of a sort that Pythons differ in.

    An error from within the standard library is one, if the same code `passed` in the run.
    """
    error = report.error
    if passed and error and error.frames and error.frames[-1].library == "python":
        return True
    complaint = error.message if error else report.error_output or ""
    return bool(_NO_RELEASE_FITS.search(complaint)) or any(
        map(_varies_with_python, filter(None, (error, seen)))
    )


def cuda_may_matter(report: Report, known_error: KnownError | None) -> bool:
    """The error names one of CUDA's libraries, or a GPU is not found and nothing else is shown."""
    if known_error and known_error.needs_hardware:
        return True
    complaint = report.error.message if report.error else report.error_output
    shows_nothing = not complaint and not report.snippet and not report.code_links
    points_there = shows_nothing or _CUDA_LIBRARY.search(complaint or "") is not None
    return "accelerator" in report.topics and points_there


def _varies_with_python(error: Failure) -> bool:
    if error.type == "SyntaxError":
        return bool(error.frames and error.frames[-1].library)
    absent = _ABSENT_FROM_MODULE.search(error.message)
    return bool(_NEWER_TYPING.search(error.message)) or (
        absent is not None and absent[1] in sys.stdlib_module_names
    )


def _is_about_python(report: Report) -> bool:
    """A JavaScript project's reports, too, hold TypeErrors and code that parses as Python."""
    return report.package is not None or any(frame.path.endswith(".py") for frame in report.frames)


def _lacks_hardware(report: Report, known_error: KnownError | None) -> bool:
    platform = report.platform
    if known_error and known_error.needs_hardware:
        return platform.gpu is None or not (platform.cuda or platform.cudnn)
    return "accelerator" in report.topics and platform.gpu is None
