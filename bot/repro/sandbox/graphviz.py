"""Graphviz, which pydot only drives. Keras's `plot_model` fails without its `dot` program."""

from collections.abc import Collection

from bot.repro.sandbox.bubblewrap import Mount
from bot.repro.sandbox.cache import Cache
from bot.repro.sandbox.conda import FetchError, fetch_program

GRAPHVIZ = "/opt/graphviz"
_DRIVERS = frozenset({"pydot", "graphviz"})


def graphviz_mounts(cache: Cache, installed: Collection[str]) -> tuple[Mount, ...]:
    """The mounts that provide `dot`. There are none if it can't be fetched."""
    if _DRIVERS.isdisjoint(installed):
        return ()
    try:
        return (Mount(fetch_program(cache, "graphviz", ["graphviz"], runs_at=GRAPHVIZ), GRAPHVIZ),)
    except FetchError:
        return ()
