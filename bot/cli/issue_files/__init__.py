"""Reads issues from files, folders and standard input, however they were saved."""

from bot.cli.issue_files.sources import read_threads

__all__ = ["read_threads"]
