"""Recorders that run in the sandbox, beside a watched script, on Python 3.6 or newer."""
