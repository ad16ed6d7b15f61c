"""Chooses releases to try for a report that names none, once the newest has shown nothing."""

from datetime import date
from typing import Literal

from bot.repro.runner import Runner

Choice = Literal["date", "rule"]

_MOST_FROM_A_RULE = 2


def likely_releases(runner: Runner, package: str) -> dict[str, Choice]:
    """The newest on the day of the issue, then those on which a matching rule saw this error."""
    request, found = runner.request, dict[str, Choice]()
    if request.created_at:
        day = date.fromisoformat(request.created_at[:10])
        releases = reversed(runner.lab.releases(package))
        by_then = (v for v in releases if (runner.lab.release_date(package, v) or date.max) <= day)
        if version := next(by_then, None):
            found[version] = "date"
    example = request.known_error.example if request.known_error else None
    if example and example.package == package:
        for version in example.versions[:_MOST_FROM_A_RULE]:
            found.setdefault(version, "rule")
    return found
