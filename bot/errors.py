"""The error that users are shown."""


class ReprobotError(Exception):
    """A failure whose message names the cause, so that no traceback is needed."""
