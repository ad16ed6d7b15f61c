"""One narrow row for each issue, from which every page lists and counts.

Each column is set by the module that stores its source, in the same transaction.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, SafeText, insert, metadata, upsert

UNTRIAGED = "untriaged"

listings = sa.Table(
    "listings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("repo", SafeText, nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    # From the thread
    sa.Column("state", SafeText),
    sa.Column("labels", SafeText),
    sa.Column("unindexed", sa.BigInteger),  # its revision, until the search has read that
    # From the triage
    sa.Column("next_action", SafeText, nullable=False, server_default=UNTRIAGED),  # were it unheld
    sa.Column("kind", SafeText),
    sa.Column("verdict", SafeText),
    sa.Column("obstacle", SafeText),
    sa.Column("suggested", SafeText),
    sa.Column("owners", SafeText),
    sa.Column("swept", sa.Boolean, nullable=False, server_default=sa.false()),  # a sweep made it
    sa.Column("commented", sa.Boolean, nullable=False, server_default=sa.false()),  # or would have
    # From the sweep
    sa.Column("sweep_outcome", SafeText),
    sa.Column("sweep_cause", SafeText),
    # From people's decisions, and what became of them
    sa.Column("held", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("dismissed", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("rejected", SafeText),
    sa.Column("posted", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Index("ix_listings_issue", "repo", "number", unique=True),
    # Each of these answers a page's count by itself, in the order in which that is grouped.
    sa.Index(
        "ix_listings_inbox",
        *("repo", "held", "next_action", "state", "dismissed", "number"),
        *("kind", "verdict", "posted"),
    ),
    sa.Index("ix_listings_verdicts", "repo", "swept", "verdict", "obstacle", "held"),
    sa.Index(
        "ix_listings_sweep", "repo", "state", "sweep_outcome", "sweep_cause", "held", "number"
    ),
    sa.Index("ix_listings_owners", "repo", "owners", "held"),
    sa.Index("ix_listings_unindexed", "repo", "unindexed"),
)


def update_listings(connection: sa.Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    """Each row names its `repo` and `number`, and all set the same columns."""
    upsert(connection, listings, rows, key=["repo", "number"])


def update_listing(connection: sa.Connection, repo: str, number: int, **columns: Any) -> None:
    update_listings(connection, [{"repo": repo, "number": number, **columns}])


def lock_issue(connection: sa.Connection, repo: str, number: int) -> None:
    """Locks the issue's row until the transaction ends, so that decisions on it take turns."""
    row = insert(connection, listings).values(repo=repo, number=number)
    key = ["repo", "number"]
    connection.execute(row.on_conflict_do_update(index_elements=key, set_={"number": number}))


def has_result(db: Database, repo: str, number: int) -> bool:
    """Whether a triage or a sweep has stored something that could be posted."""
    found = (listings.c.next_action != UNTRIAGED) | listings.c.sweep_outcome.is_not(None)
    query = sa.select(listings.c.id).filter_by(repo=repo, number=number).where(found)
    return db.scalar(query) is not None


def label_text(labels: Iterable[str]) -> str:
    """Labels as one text, which contains the text of any one of them."""
    return "".join(f"\n{label.casefold()}" for label in labels) + "\n"


def visible(with_held: bool) -> sa.ColumnElement[bool]:
    return sa.true() if with_held else ~listings.c.held


def listing_of(table: sa.Table) -> sa.ColumnElement[bool]:
    """The condition for a join."""
    return (listings.c.repo == table.c.repo) & (listings.c.number == table.c.number)
