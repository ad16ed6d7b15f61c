"""Reads the fixes that people propose in a thread. Nothing here tries them."""

from classifiers.reading.advice.collect import find_suggestions

__all__ = ["find_suggestions"]
