"""Every kind of job and its handler, and what is done each hour.

A handler may run twice, or earlier than it asked to. A kind keeps its name and arguments, since an
upgrade can find such a job pending.
"""

from collections.abc import Callable

from bot.jobs import (
    action_jobs,
    clones,
    delivery,
    learning,
    minimising,
    reminders,
    reproduction,
    sweep,
    triage,
    trial,
    upkeep,
    verification,
)
from bot.jobs.context import Context
from bot.jobs.retries import retry_after_outages
from bot.store.jobs import Job

HOURLY: list[Callable[[Context], None]] = [
    upkeep.tidy,
    clones.remove_unused_clones,
    retry_after_outages,
    upkeep.refresh_history,
    sweep.schedule,
    reminders.schedule,
    action_jobs.resume,
]


def hourly(context: Context, job: Job) -> None:
    """Each task fails alone; the first failure is raised once all have had their turn."""
    failures = []
    for task in HOURLY:
        try:
            task(context)
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]


HANDLERS: dict[str, Callable[[Context, Job], None]] = {
    "delivery": delivery.run,
    "triage": triage.run,
    "checkout": reproduction.fetch_checkout,
    "reproduce": reproduction.run,
    "pull": verification.pull_changed,
    "verify-fetch": verification.fetch,
    "verify": verification.run,
    "verify-report": verification.report,
    "minimise": minimising.run,
    "retriage": action_jobs.retriage,
    "write": action_jobs.write,
    "post": action_jobs.post,
    "label": action_jobs.label,
    "sync": learning.sync,
    "train": learning.train,
    "sweep": sweep.run,
    "sweep-clone": sweep.update_clone,
    "remind": reminders.run,
    "trial": trial.run,
    "catch-up": upkeep.catch_up,
    "upkeep": hourly,
}
