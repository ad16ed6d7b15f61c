"""Reads a watched run's log into a trace. It comes from hostile code, and may be anything."""

import re
from contextlib import suppress
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from bot.repro.runs import WARNING, Observation, Run
from bot.repro.sandbox.results import Ending, RecordedException, frame_at, raised_from
from classifiers.reading.code.syntax import first_line, statement_sources, statements

_MARK = re.compile(r"\x1e(-?\d{1,6})\x1e")
_LONGEST_VALUE = 4000


class _Entry(BaseModel):
    index: int
    finished: bool = False
    values: list[str] = []
    raised: RecordedException | None = None
    display_error: RecordedException | None = None
    figures: list[int] = []
    lines: list[int] = []
    files: list[str] = []
    recorded: str = ""


def with_trace(run: Run, script: str, ending: Ending, site_packages: str) -> Run:
    """The run with an observation for each statement, and without the marks in its output."""
    entries = {}
    for line in ending.trace.split("\n"):
        with suppress(ValidationError):
            entry = _Entry.model_validate_json(line)
            entries[entry.index] = entry
    stdout, stderr = _by_statement(run.stdout), _by_statement(run.stderr)
    trace = []
    for index, (node, source) in enumerate(
        zip(statements(script), statement_sources(script), strict=True)
    ):
        seen = Observation(index, source, first_line(node))
        if index in entries:
            seen = replace(seen, stdout=stdout.get(index, ""), stderr=stderr.get(index, ""))
            seen = _observed(seen, entries[index], site_packages)
        trace.append(seen)
    return replace(
        run,
        stdout=_MARK.sub("", run.stdout),
        stderr=_MARK.sub("", run.stderr),
        raised=next((seen.raised for seen in trace if seen.raised), None),
        trace=tuple(trace),
        idle_seconds=ending.idle,
    )


def _by_statement(output: str) -> dict[int, str]:
    parts = _MARK.split(output)
    return {int(index): text for index, text in zip(parts[1::2], parts[2::2], strict=True)}


def _observed(seen: Observation, entry: _Entry, site_packages: str) -> Observation:
    raised, display_error = (
        raised_from(found, site_packages) if found else None
        for found in (entry.raised, entry.display_error)
    )
    places = (frame_at(path, 0, "", site_packages) for path in entry.files)
    return replace(
        seen,
        reached=True,
        finished=entry.finished,
        values=tuple(value[:_LONGEST_VALUE] for value in entry.values[:8]),
        warnings=tuple(dict.fromkeys(WARNING.findall(seen.stderr)))[:20],
        raised=raised,
        display_error=display_error,
        figures=tuple(entry.figures[:20]),
        lines=tuple(entry.lines),
        recorded=entry.recorded,
        files=tuple(place.path for place in places if place.origin in ("library", "checkout")),
    )
