"""Notices a reported version that was never released."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from packaging.version import Version

from bot.triage.values import UnknownVersion
from classifiers.reading.report import Report

Published = Callable[[str], Sequence[str]]  # a package's versions on the index


def unknown_version(report: Report, published: Published) -> UnknownVersion | None:
    """Silent on pre-releases, and on versions older than the index goes back."""
    given = report.versions.get(report.package or "", "")
    if not report.package or not re.fullmatch(r"[0-9]+(\.[0-9]+)+", given):
        return None
    versions = sorted(map(Version, published(report.package)))
    finals = [version for version in versions if not version.is_prerelease]
    if not finals or Version(given) < versions[0]:
        return None
    wanted = Version(given).release
    real = [version.release for version in versions] + _successors(finals[-1].release)
    if any((*release, 0, 0, 0)[: len(wanted)] == wanted for release in real):
        return None
    return UnknownVersion(given, str(finals[-1]))


def without_version(report: Report) -> Report:
    """As if the library's version had not been given."""
    versions = {name: v for name, v in report.versions.items() if name != report.package}
    return replace(report, versions=versions)


def _successors(release: tuple[int, ...]) -> list[tuple[int, ...]]:
    """What a build from source, or a release newer than the cached listing, would be called."""
    padded = (*release, 0, 0)[:3]
    return [(*padded[:place], padded[place] + 1) for place in range(3)]
