"""Budgets over a sliding window, shared by all workers."""

import hashlib
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from bot.store.core import Database, SafeText, metadata

HOUR = 3600
DAY = 24 * HOUR
_CLOCK_SLACK_SECONDS = 120  # between machines, and while waiting for the lock

spending = sa.Table(
    "spending",
    metadata,
    sa.Column("budget", SafeText, primary_key=True),
    sa.Column("purchase", SafeText, primary_key=True),
    sa.Column("at", sa.Double, nullable=False),
)


@dataclass(frozen=True)
class Budget:
    name: str
    limit: int
    seconds: int = HOUR

    @property
    def key(self) -> str:
        """What is stored in place of the name, which may hold a login."""
        return hashlib.sha256(self.name.encode(errors="replace")).hexdigest()[:32]


def spend(
    db: Database, budgets: Sequence[Budget], purchase: str | None = None, amount: int = 1
) -> float:
    """Takes `amount` from each budget and returns 0, or takes none and returns the seconds to wait.

    A `purchase` that was already paid for is free, so that a retry costs nothing.
    """
    now, purchase = time.time(), purchase or uuid.uuid4().hex
    with db.begin() as connection:
        if connection.dialect.name == "postgresql":  # SQLite locks at the delete
            for key in sorted(budget.key for budget in budgets):
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(key))))
        unpaid, wait = list[dict[str, object]](), 0.0
        for budget in budgets:
            own = spending.c.budget == budget.key
            # What seems to be spent in the future was spent before the clock was set back.
            counted = spending.c.at.between(now - budget.seconds, now + _CLOCK_SLACK_SECONDS)
            connection.execute(spending.delete().where(own, ~counted))
            if connection.scalar(
                sa.select(spending.c.at).where(own, spending.c.purchase == purchase)
            ):
                continue
            parts = (f"{purchase}/{part}" if part else purchase for part in range(amount))
            unpaid += ({"budget": budget.key, "purchase": part, "at": now} for part in parts)
            newest = sa.select(spending.c.at).where(own).order_by(spending.c.at.desc()).limit(1)
            room = budget.limit - amount
            if room < 0:
                wait = budget.seconds
            elif connection.scalar(newest.offset(room)):
                # Until a tenth is free, so that those waiting don't all wake for a single turn.
                freeing = connection.execute(newest.offset(room * 9 // 10)).scalar_one()
                wait = max(wait, freeing + budget.seconds - now, 1)
        if unpaid and not wait:
            connection.execute(spending.insert(), unpaid)
    return wait


def forget_old_spending(db: Database) -> None:
    db.execute(spending.delete().where(spending.c.at < time.time() - DAY))
