"""What the bot has learned of each repository, ready to use on a new issue."""

from bot.triage.knowledge.knowledge import Knowledge

__all__ = ["Knowledge"]
