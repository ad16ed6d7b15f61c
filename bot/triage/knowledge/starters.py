"""The models that ship with reprobot."""

from functools import cache

from bot.resources import resource
from classifiers.duplicates.starter import LinkStarter
from classifiers.labels.starter import Starter


@cache
def kind_starter() -> Starter:
    return Starter.from_bytes(resource("data/starter/kinds.npz").read_bytes())


@cache
def link_starter() -> LinkStarter:
    return LinkStarter.from_bytes(resource("data/starter/links.npz").read_bytes())
