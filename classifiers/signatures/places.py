"""Where in a library an error was raised, the same on every machine."""

import re
from dataclasses import dataclass

from classifiers.reading.findings import Failure, Frame
from classifiers.reading.frames import path_parts

# Frames that many calls pass through on their way in or out, and that so locate nothing.
_PLUMBING = re.compile(r"traceback_utils|errors_impl|/six\.py|_param_validation|autograph")
_WRAPPER = re.compile(r"(?:^|_)(?:wrap(?:per|ped)?|inner(?:_f)?|decorated|new_func|reraise)(?:_|$)")


@dataclass(frozen=True)
class Place:
    file: str  # from the top-level module on: sklearn/svm/_base.py
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function} in {self.file}" if self.function else self.file


@dataclass(frozen=True)
class Call:
    """Where the reporter's code entered a library, and where that library raised."""

    entered: Place
    raised: Place


def library_places(failure: Failure) -> list[Place]:
    """The stack below the reporter's last frame, outermost first. Empty if their code raised."""
    inside: list[Frame] = []
    for frame in failure.frames:
        if frame.library is None:
            inside.clear()
        else:
            inside.append(frame)
    places = [Place(_module_path(frame), frame.function) for frame in inside]
    telling = [
        place
        for frame, place in zip(inside, places, strict=True)
        if frame.library != "python"
        and not _PLUMBING.search(place.file)
        and not _WRAPPER.search(place.function)
    ]
    return telling or places


def call_of(failure: Failure) -> Call | None:
    """None unless a library raised it: two people's own code is never the same call."""
    places = library_places(failure)
    return Call(places[0], places[-1]) if places else None


def _module_path(frame: Frame) -> str:
    path = re.split("(?:site|dist)-packages", frame.path)[-1]
    parts = [part for part in path_parts(path) if part] or [""]
    library = frame.library or ""
    tops = [at for at, part in enumerate(parts[:-1]) if part in (library, f"{library}_core")]
    if not tops:
        return parts[-1]
    # An installed path begins at the module; a source tree may repeat its name above it.
    top = tops[0] if path != frame.path else tops[-1]
    return "/".join([library, *parts[top + 1 :]])
