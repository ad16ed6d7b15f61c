"""Notices a reported version that was never released."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from packaging.version import Version

from bot.triage.values import UnknownVersion
from classifiers.reading.report import Report
from classifiers.reading.versions import read_versions
from classifiers.thread import Thread

Published = Callable[[str], Sequence[str]]  # a package's versions on the index

_MOST_TRIES = 10


def with_real_version(
    thread: Thread, report: Report, published: Published
) -> tuple[Report, UnknownVersion | None]:
    """Skips reported versions that don't exist, so a corrected one counts, and names the last."""
    package, unreal = report.package, dict[str, UnknownVersion]()
    while package in report.versions and len(unreal) < _MOST_TRIES:
        unknown = _unknown(report.versions[package], published(package))
        if unknown is None:
            return report, None
        unreal[unknown.given] = unknown
        report = replace(report, versions=read_versions(thread, package, unreal).failing)
    return report, next(reversed(unreal.values()), None)


def _unknown(given: str, published: Sequence[str]) -> UnknownVersion | None:
    """Silent on pre-releases, and on versions older than the index goes back."""
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)+", given):
        return None
    versions = sorted(map(Version, published))
    finals = [version for version in versions if not version.is_prerelease]
    if not finals or Version(given) < versions[0]:
        return None
    wanted = Version(given).release
    real = [version.release for version in versions] + _successors(finals[-1].release)
    if any((*release, 0, 0, 0)[: len(wanted)] == wanted for release in real):
        return None
    return UnknownVersion(given, str(finals[-1]))


def _successors(release: tuple[int, ...]) -> list[tuple[int, ...]]:
    """What a build from source, or a release newer than the cached listing, would be called."""
    padded = (*release, 0, 0)[:3]
    return [(*padded[:place], padded[place] + 1) for place in range(3)]
