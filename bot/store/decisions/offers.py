"""What the bot sets or suggests on an issue once only, so that a person's change stands."""

from collections.abc import Iterable
from typing import Literal

import sqlalchemy as sa

from bot.store.core import Database, SafeText, issue_key, metadata

Kind = Literal["type", "label", "assignee"]

offers = sa.Table(
    "offers",
    metadata,
    *issue_key(),
    sa.Column("kind", SafeText, primary_key=True),
    sa.Column("value", SafeText, primary_key=True),
)


def get_offers(db: Database, repo: str, number: int, kind: Kind) -> set[str]:
    query = sa.select(offers.c.value).filter_by(repo=repo, number=number, kind=kind)
    return set(db.scalars(query))


def save_offers(db: Database, repo: str, number: int, kind: Kind, values: Iterable[str]) -> None:
    issue = {"repo": repo, "number": number, "kind": kind}
    db.upsert(offers, [{**issue, "value": value} for value in values])
