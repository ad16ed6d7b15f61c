"""The latest triage of each issue: a JSON document, and the columns that lists filter on."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.database import Database, JsonText, SafeText, insert, metadata, now, upsert

triages = sa.Table(
    "triages",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True),
    sa.Column("next_action", SafeText, nullable=False),
    sa.Column("kind", SafeText, nullable=False),
    sa.Column("finding", SafeText, nullable=False),
    sa.Column("verdict", SafeText),
    sa.Column("obstacle", SafeText),
    sa.Column("version", SafeText),
    sa.Column("error", SafeText),
    sa.Column("signature", SafeText),
    sa.Column("labels", JsonText, nullable=False),
    sa.Column("triaged_at", SafeText, nullable=False),
    sa.Column("dismissed", sa.Boolean, nullable=False),
    sqlite_with_rowid=False,  # the inbox looks each issue up by its key
)
triage_documents = sa.Table(
    "triage_documents",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("number", sa.BigInteger, primary_key=True),
    sa.Column("document", JsonText, nullable=False),
)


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


def save_triage(
    db: Database, repo: str, number: int, document: dict[str, Any], summary: Summary
) -> None:
    save_triages(db, [(repo, number, document, summary)])


def save_triages(db: Database, entries: Iterable[tuple[str, int, dict[str, Any], Summary]]) -> None:
    """A dismissed issue returns to the inbox when its next action changes."""
    rows, documents = [], []
    for repo, number, document, summary in entries:
        issue = {"repo": repo, "number": number}
        rows.append({**issue, **asdict(summary), "triaged_at": now(), "dismissed": False})
        documents.append({**issue, "document": document})
    if not rows:
        return
    with db.begin() as connection:
        statement = insert(connection, triages)
        changes: dict[str, Any] = {name: statement.excluded[name] for name in rows[0]}
        same_action = triages.c.next_action == statement.excluded.next_action
        changes["dismissed"] = triages.c.dismissed & same_action
        connection.execute(
            statement.on_conflict_do_update(index_elements=["repo", "number"], set_=changes), rows
        )
        upsert(connection, triage_documents, documents)


def get_triage(db: Database, repo: str, number: int) -> dict[str, Any] | None:
    query = sa.select(triage_documents.c.document).where(
        triage_documents.c.repo == repo, triage_documents.c.number == number
    )
    with db.begin() as connection:
        document: dict[str, Any] | None = connection.scalar(query)
    return document


def set_dismissed(db: Database, repo: str, numbers: Iterable[int], dismissed: bool) -> None:
    chosen = triages.update().where(triages.c.repo == repo, triages.c.number.in_(list(numbers)))
    with db.begin() as connection:
        connection.execute(chosen.values(dismissed=dismissed))
