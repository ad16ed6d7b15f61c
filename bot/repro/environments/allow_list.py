"""The distributions that an issue's imports may bring in beside the library under test."""

from collections.abc import Iterable

from bot.resources import resource
from classifiers.reading.distributions import install_name

ALLOWED = frozenset(resource("data/allow_list.txt").read_text("utf-8").split())


def is_allowed(distribution: str, extra: Iterable[str] = ()) -> bool:
    name = install_name(distribution)
    return name in ALLOWED or name in map(install_name, extra)
