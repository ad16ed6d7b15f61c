"""Finds earlier issues that report the same thing."""
