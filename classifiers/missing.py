"""Decides what a report lacks that a maintainer would have to ask for."""

from classifiers.reading.findings import Detail, Kind
from classifiers.reading.report import Report
from classifiers.signatures.known_error import KnownError


def missing_details(
    kind: Kind, report: Report, known_error: KnownError | None
) -> tuple[Detail, ...]:
    """Nothing, unless it is a bug in a Python library."""
    if kind != "bug" or not _is_about_python(report):
        return ()
    installing = "install" in report.topics
    needed: dict[Detail, bool] = {
        "version": report.package is not None and report.package not in report.versions,
        "python": "python" not in report.versions,
        "os": (installing or "crash" in report.topics) and report.platform.os is None,
        "hardware": _lacks_hardware(report, known_error),
        "code": report.snippet is None and not installing,
        "traceback": report.mentions_error and not report.error and not report.error_output,
    }
    return tuple(detail for detail, lacking in needed.items() if lacking)


def _is_about_python(report: Report) -> bool:
    """A JavaScript project's reports, too, hold TypeErrors and code that parses as Python."""
    frames = report.error.frames if report.error else ()
    return report.package is not None or any(frame.path.endswith(".py") for frame in frames)


def _lacks_hardware(report: Report, known_error: KnownError | None) -> bool:
    platform = report.platform
    if known_error and known_error.needs_hardware:
        return platform.gpu is None or not (platform.cuda or platform.cudnn)
    return "accelerator" in report.topics and platform.gpu is None
