"""Reads the versions that the reporter gave, and which of them work."""

from classifiers.reading.versions.settle import read_versions

__all__ = ["read_versions"]
