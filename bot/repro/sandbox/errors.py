"""The error for a machine on which no code may be run."""

from bot.errors import ReprobotError


class SandboxUnavailable(ReprobotError):  # noqa: N818
    """There is no sandbox here, or it did not pass its checks."""
