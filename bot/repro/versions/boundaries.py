"""Searches the releases on each side of the reported one for where the symptom begins and ends."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from packaging.version import Version

from bot.repro.confirming import confirmed
from bot.repro.findings import Change, Kind, Located, Range
from bot.repro.inquiry import Inquiry
from bot.repro.probe import on_release
from bot.repro.reasons import Status
from bot.repro.runner import NO_RUN, Attempt, Runner
from bot.repro.search import boundary
from bot.repro.versions.newest import without_pins

# Dense near the reported release: bugs come and go, and the nearest change is the one that matters.
_STEPS = (1, 2, 3, 5, 9, 17, 33, 65, 129)
_SERIES_BACK = (1, 2, 4, 8, 16, 32)
_ELSE: tuple[Status, ...] = ("fixed", "changed")


def search_later(inquiry: Inquiry) -> None:
    """Looks for the release that fixed it, or else for the last one that shows it."""
    found, line = inquiry.so_far, inquiry.history.later
    if found.status == "fixed":
        _search(inquiry, "fix", line, ("fixed",), _STEPS)
    elif found.status == "changed":
        _search(inquiry, "change", line, _ELSE, _STEPS)
    elif found.api_removed:
        _search(inquiry, None, line, _ELSE, _STEPS, open_ended=True)


def search_earlier(inquiry: Inquiry) -> None:
    """Goes back to a release that passes, or to the first that can run the script."""
    runner, line = inquiry.runner, inquiry.history.earlier
    named = runner.request.report.working_version
    working = runner.lab.resolve(inquiry.start.spec.package, named) if named else None
    series = [Version(version).release[:2] for version in line]
    lasts = [place for place in range(1, len(line)) if series[place] != series[place - 1]]
    steps = [*(lasts[n - 1] for n in _SERIES_BACK if n <= len(lasts)), len(line) - 1]
    if working in line[1:]:
        steps.insert(0, line.index(working))
    _search(inquiry, "break", [*line, ""], ("fixed",), steps, open_ended=True)
    history = inquiry.history
    if history.edge(line, ("changed",)):  # the symptom began later than the failure did
        end = history.edge(line, _ELSE)
        _search(inquiry, None, line[: line.index(end.far) + 1] if end else line, _ELSE, ())
    if (edge := history.edge(line, ("fixed",))) and edge.near == line[0]:
        without_pins(inquiry)


def search_change(runner: Runner, start: Attempt, change: Change, line: Sequence[str]) -> Change:
    """Dates a change that nobody reported. `start` has the old result; `line` ends in the new."""
    known: dict[str, Status] = {line[0]: "present", line[-1]: "changed"}
    status_on = cache(lambda v: known.get(v) or _status_on(runner, start, v))
    # Statements mostly change together.
    earlier = {line.index(each.version) for each in runner.log.all(Change) if each.version}
    steps = [place + side for place in sorted(earlier) for side in (-1, 0)] or _STEPS
    low, high = boundary(len(line) - 1, lambda n: status_on(line[n]), _ELSE, steps=steps)
    if high - low == 1:
        runner.log.add(change := replace(change, version=line[high], last_version=line[low]))
    return change


def _search(
    inquiry: Inquiry,
    of: Kind | None,
    line: Sequence[str],
    beyond: tuple[Status, ...],
    steps: Sequence[int],
    open_ended: bool = False,
) -> None:
    """Runs releases until the log has the boundary. Logs a range if some in it gave no answer."""
    runner = inquiry.runner

    def status_at(place: int) -> Status:
        run = inquiry.history.runs.get(line[place])
        return run.status if run else _status_on(runner, inquiry.start, line[place])

    boundary(len(line) - 1, status_at, beyond, steps=steps, open_ended=open_ended)
    edge = inquiry.history.edge(line, beyond)
    if of and edge and not edge.exact:
        why = "the releases in between can't be run"
        why = "the time for this report ran out" if runner.ran_out_of_time else why
        after, until = sorted((edge.near, edge.far), key=Version)
        runner.log.add(Located(of, Range(of, after, until, "releases", why)))


def _status_on(runner: Runner, start: Attempt, version: str) -> Status:
    with suppress(*NO_RUN):
        attempt = on_release(runner, "search", start, version)
        is_gone = attempt.verdict == "not_reproduced"
        return (confirmed(runner, attempt)[0] if is_gone else attempt).status
    return "unknown"
