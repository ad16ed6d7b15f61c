"""Turns what a reporter pasted into a script. Nothing here runs it."""

from classifiers.reading.code.assembly import find_snippet

__all__ = ["find_snippet"]
