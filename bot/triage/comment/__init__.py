"""Writes the one comment: the answer first, then questions, with the evidence folded away."""

from bot.triage.comment.layout import write_comment

__all__ = ["write_comment"]
