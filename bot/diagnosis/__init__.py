"""Tries things on a reproduced report, for a workaround, the conditions and the place."""

from bot.diagnosis.stage import diagnose, why_not_diagnosed

__all__ = ["diagnose", "why_not_diagnosed"]
