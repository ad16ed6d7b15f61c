"""What is left of GitHub's rate limit in each installation, shared by all workers."""

from dataclasses import dataclass

import sqlalchemy as sa

from bot.store.core import Database, metadata

_limits = sa.Table(
    "rate_limits",
    metadata,
    sa.Column("installation", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("remaining", sa.Integer),
    sa.Column("limit", sa.Integer),
    sa.Column("resets_at", sa.Double),
    sa.Column("paused_until", sa.Double),
)


@dataclass(frozen=True)
class RateLimit:
    installation: int  # 0 for a token
    remaining: int | None
    limit: int | None
    resets_at: float | None
    paused_until: float | None


def rate_limits(db: Database) -> list[RateLimit]:
    return [RateLimit(*row) for row in db.rows(_limits.select())]


def paused_until(db: Database, installation: int) -> float:
    query = sa.select(_limits.c.paused_until).where(_limits.c.installation == installation)
    return db.scalar(query) or 0


def save_rate_limit(db: Database, installation: int, **changes: float | None) -> None:
    db.upsert(_limits, [{"installation": installation, **changes}])


def delete_rate_limit(db: Database, installation: int) -> None:
    db.execute(_limits.delete().where(_limits.c.installation == installation))
