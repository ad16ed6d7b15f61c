"""Cuts a reproduced script down, and turns it into a regression test."""

from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.shortcuts import quicker, still_failing
from bot.repro.minimise.stage import minimise, why_not_minimised

__all__ = ["Issue", "minimise", "quicker", "still_failing", "why_not_minimised"]
