"""Every kind of job and its handler, and what is done each hour.

A handler may run twice, or earlier than it asked to. A kind keeps its name and arguments, since an
upgrade can find such a job pending.
"""

from collections.abc import Callable

from bot.jobs import delivery, triage
from bot.jobs.context import Context
from bot.jobs.deciding import action_jobs
from bot.jobs.queue.retries import retry_after_outages
from bot.jobs.running import (
    clones,
    diagnosing,
    minimising,
    reproduction,
    sweep,
    trial,
    verification,
)
from bot.jobs.upkeep import learning, maintenance
from bot.jobs.writing import reminders, scrubbing
from bot.store.queue.jobs import Job

HOURLY: list[Callable[[Context], None]] = [
    maintenance.tidy,
    clones.remove_unused_clones,
    retry_after_outages,
    maintenance.refresh_history,
    sweep.schedule,
    reminders.schedule,
    action_jobs.resume,
    scrubbing.schedule,
]


def hourly(context: Context, job: Job) -> None:
    """Runs every hourly task, and then raises the first failure if there was one."""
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
    "diagnose": diagnosing.run,
    "minimise": minimising.run,
    "scrub": scrubbing.run,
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
    "catch-up": maintenance.catch_up,
    "upkeep": hourly,
}
