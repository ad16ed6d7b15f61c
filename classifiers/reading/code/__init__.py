"""Turns what a reporter pasted into files and steps. Nothing here runs them."""

from classifiers.reading.code.assembly import find_workspace, readings
from classifiers.reading.code.posts import Posts

__all__ = ["Posts", "find_workspace", "readings"]
