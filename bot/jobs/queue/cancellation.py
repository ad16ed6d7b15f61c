"""Lets a run in the sandbox ask whether its job is still wanted."""

import time
from collections.abc import Callable
from contextlib import suppress

import sqlalchemy as sa

from bot.jobs.context import Context
from bot.store.queue.jobs import Job, is_cancelled

ASK_SECONDS = 1  # the sandbox asks several times a second


def cancellation(
    context: Context, job: Job, moot: Callable[[], bool] = lambda: False
) -> Callable[[], bool]:
    """A function that tells whether the job is cancelled, past its time limit, or `moot`."""
    cancelled, next_look = False, 0.0

    def ask() -> bool:
        nonlocal cancelled, next_look
        if not cancelled and time.monotonic() >= next_look:
            with suppress(sa.exc.DBAPIError):  # the database may be back before the run ends
                cancelled = is_cancelled(context.db, job) or moot()
            next_look = time.monotonic() + ASK_SECONDS
        return cancelled

    return ask
