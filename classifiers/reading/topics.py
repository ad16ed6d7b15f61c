"""Tells what sort of trouble a report is about, from the reporter's own words and error."""

import re

from classifiers.reading.findings import Failure, Topic
from classifiers.reading.topic_signs import SIGNS, Signs

_MAX_PROSE = 12_000


def read_topics(
    title: str, prose: str, error: Failure | None, error_output: str | None
) -> tuple[Topic, ...]:
    title = title[:_MAX_PROSE].lower()
    said = f"{title}\n{prose[:_MAX_PROSE].lower()}".replace("’", "'")
    # Healthy machines, too, log that they could not load a "dynamic library".
    output = error_output if error_output and "dynamic library" not in error_output else ""
    shown = (f"{error.type}: {error.message}" if error else output).lower()
    raised = error is not None and not error.type.startswith(("SIG", "KeyboardInterrupt"))
    return tuple(
        topic
        for topic, signs in SIGNS.items()
        if _found(signs.error, shown)
        or _is_said(signs, title, title if raised and signs.aside_beside_exception else said, shown)
    )


def _is_said(signs: Signs, title: str, said: str, shown: str) -> bool:
    words = [word for word in signs.needs if word in said]
    lines = [line for line in said.split("\n") if any(w in line for w in words)] if words else []
    titled = _found(signs.title, title) and not _found(signs.title_yields_to, shown)
    found = titled or _found(signs.prose, "\n".join(lines))
    return found and not _found(signs.unless, said)


def _found(pattern: re.Pattern[str] | None, text: str) -> bool:
    return pattern is not None and pattern.search(text) is not None
