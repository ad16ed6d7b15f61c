"""The environment that is asked for, and the one that was built."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from bot.errors import ReprobotError


class EnvironmentUnavailable(ReprobotError):  # noqa: N818
    """No working environment could be built. This says nothing about the report."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class TemporaryFailure(EnvironmentUnavailable):
    """The network or the machine failed, so nothing was learnt about the packages."""


class IndexUnavailable(TemporaryFailure):
    """The index is down, or gave an answer that is not an index's. Asking later may work."""


@contextmanager
def suppress_refusal() -> Iterator[None]:
    """Suppresses EnvironmentUnavailable, but not a TemporaryFailure, which rules nothing out."""
    try:
        yield
    except EnvironmentUnavailable as error:
        if isinstance(error, TemporaryFailure):
            raise


@dataclass(frozen=True)
class EnvironmentSpec:
    package: str  # the library under test; the caller vouches for it
    version: str
    python: str | None = None
    pins: tuple[tuple[str, str], ...] = ()  # the reporter's, for what gets installed anyway
    companions: tuple[str, ...] = ()  # further distributions, if they are allowed
    requirements: tuple[str, ...] = ()  # must hold, and override pins
    allow: tuple[str, ...] = ()  # the maintainer's additions to the allow-list
    distribution: str | None = None  # installed in place of `package`, such as tf-nightly
    commit: str | None = None  # its source is laid over the release


@dataclass(frozen=True)
class Environment:
    package: str
    version: str
    python: str  # such as 3.11
    installed: dict[str, str]  # versions by normalised distribution name
    site_packages: Path
    as_of: date | None = None  # dependencies are the newest of this day, unless pinned
    notes: tuple[str, ...] = ()  # sentences on how it differs from what was asked for
    import_error: str | None = None  # when the pins or requirements break the library's import
    variables: tuple[tuple[str, str], ...] = ()  # set for every run, such as KERAS_BACKEND
    commit: str | None = None
    base: Path | None = None  # the site-packages that a source tree has its other packages from
