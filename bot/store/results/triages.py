"""The latest triage of each issue: a JSON document, and the line that lists show."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata, now, upsert
from bot.store.tracker.listings import UNTRIAGED, label_text, listings, update_listings

triages = sa.Table(
    "triages",
    metadata,
    *issue_key(),
    sa.Column("finding", SafeText, nullable=False),
    sa.Column("version", SafeText),
    sa.Column("error", SafeText),
    sa.Column("signature", SafeText),
    sa.Column("labels", JsonText, nullable=False),
    sa.Column("triaged_at", SafeText, nullable=False),
    sqlite_with_rowid=False,  # the inbox looks each issue up by its key
)
triage_documents = sa.Table(
    "triage_documents",
    metadata,
    *issue_key(),
    sa.Column("document", JsonText, nullable=False),
)

_LISTED = ("next_action", "kind", "verdict", "obstacle", "commented", "swept")


@dataclass(frozen=True)
class Summary:
    next_action: str
    kind: str
    finding: str = ""  # one line
    verdict: str | None = None
    obstacle: str | None = None
    version: str | None = None
    error: str | None = None
    signature: str | None = None
    labels: tuple[str, ...] = ()  # those sure enough to set
    owners: tuple[str, ...] = ()
    commented: bool = False  # it has a comment, posted or not
    swept: bool = False  # it is a sweep's result, which a maintainer approved


def save_triage(
    db: Database, repo: str, number: int, document: dict[str, Any], summary: Summary
) -> None:
    save_triages(db, [(repo, number, document, summary)])


def save_triages(db: Database, entries: Iterable[tuple[str, int, dict[str, Any], Summary]]) -> None:
    rows, listed, documents = [], [], []
    for repo, number, document, summary in entries:
        issue, line = {"repo": repo, "number": number}, asdict(summary)
        filters = {name: line.pop(name) for name in _LISTED}
        filters["owners"] = label_text(owners) if (owners := line.pop("owners")) else None
        listed.append({**issue, **filters, "suggested": label_text(summary.labels)})
        rows.append({**issue, **line, "triaged_at": now()})
        documents.append({**issue, "document": document})
    with db.begin() as connection:
        update_listings(connection, listed)
        upsert(connection, triages, rows)
        upsert(connection, triage_documents, documents)


def get_triage(db: Database, repo: str, number: int) -> dict[str, Any] | None:
    query = sa.select(triage_documents.c.document).filter_by(repo=repo, number=number)
    return db.scalar(query)


def numbers_with_results(db: Database, repo: str) -> list[int]:
    """The issues that have been triaged or swept."""
    found = (listings.c.next_action != UNTRIAGED) | listings.c.sweep_outcome.is_not(None)
    return db.scalars(sa.select(listings.c.number).where(listings.c.repo == repo, found))


def triaged_at(db: Database, repo: str, number: int) -> str | None:
    query = sa.select(triages.c.triaged_at).filter_by(repo=repo, number=number)
    return db.scalar(query)
