"""Runs a report on the commits of the library's own clone, and finds the one that changed it."""
