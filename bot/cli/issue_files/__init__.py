"""Reads issues from files, folders and standard input, however they were saved."""

from bot.cli.issue_files.sources import UNNAMED_REPO, read_threads

__all__ = ["UNNAMED_REPO", "read_threads"]
