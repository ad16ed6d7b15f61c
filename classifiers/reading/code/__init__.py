"""Turns what a reporter pasted into files and steps. Nothing here runs them."""

from classifiers.reading.code.assembly import find_workspace

__all__ = ["find_workspace"]
