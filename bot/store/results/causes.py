"""What runs showed of each issue's cause, kept so that it can be looked up by any of its keys."""

from collections.abc import Collection, Mapping
from typing import Any, Literal

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata, upsert
from bot.store.tracker.listings import listing_of, listings

Source = Literal["triage", "sweep"]
KEYS = ("place", "broke_in", "fixed_in", "broke_by", "fixed_by", "patch")

_MOST_FOUND = 200

causes = sa.Table(
    "causes",
    metadata,
    *issue_key(),
    sa.Column("source", SafeText, primary_key=True),
    *(sa.Column(key, SafeText) for key in KEYS),
    sa.Column("document", JsonText, nullable=False),
)
# What was found by running a held issue must not show through another.
_PUBLIC = (
    sa.select(causes.c.number, causes.c.document)
    .join(listings, listing_of(causes))
    .where(causes.c.repo == sa.bindparam("repo"), ~listings.c.held)
    .order_by(causes.c.number.desc())
)
_OF_ISSUES = _PUBLIC.where(causes.c.number.in_(sa.bindparam("numbers", expanding=True)))

Found = list[tuple[int, dict[str, Any]]]


def save_cause(
    db: Database, repo: str, number: int, source: Source, document: dict[str, Any] | None
) -> None:
    """The document has each of KEYS. None forgets the cause."""
    issue = {"repo": repo, "number": number, "source": source}
    with db.begin() as connection:
        if document is None:
            connection.execute(causes.delete().filter_by(**issue))
        else:
            keys = {key: document[key] for key in KEYS}
            upsert(connection, causes, [{**issue, **keys, "document": document}])


def causes_of(db: Database, repo: str, numbers: Collection[int]) -> Found:
    return _select(db, _OF_ISSUES, repo=repo, numbers=list(numbers))


def causes_sharing(db: Database, repo: str, keys: Mapping[str, str | None], before: int) -> Found:
    """Of the newest issues below that number which have any of these values."""
    same = sa.or_(sa.false(), *(causes.c[key] == value for key, value in keys.items() if value))
    return _select(db, _PUBLIC.where(same, causes.c.number < before).limit(_MOST_FOUND), repo=repo)


def all_causes(db: Database, repo: str) -> Found:
    return _select(db, _PUBLIC, repo=repo)


def _select(db: Database, query: sa.Executable, **values: object) -> Found:
    return [(row.number, row.document) for row in db.rows(query, values)]
