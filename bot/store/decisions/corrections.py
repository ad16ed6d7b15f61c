"""People's last word on labels and duplicates, and which labels the bot set itself."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, SafeText, issue_key, metadata, now, upsert
from bot.store.tracker.listings import label_text, lock_issue, update_listing

label_corrections = sa.Table(
    "label_corrections",
    metadata,
    *issue_key(),
    sa.Column("label", SafeText, primary_key=True),
    sa.Column("accepted", sa.Boolean, nullable=False),
    sa.Column("actor", SafeText, nullable=False),
    sa.Column("at", SafeText, nullable=False),
)
duplicate_corrections = sa.Table(
    "duplicate_corrections",
    metadata,
    *issue_key(),
    sa.Column("other_repo", SafeText, primary_key=True),
    sa.Column("other_number", sa.BigInteger, primary_key=True),
    sa.Column("accepted", sa.Boolean, nullable=False),
    sa.Column("actor", SafeText, nullable=False),
    sa.Column("at", SafeText, nullable=False),
)
bot_labels = sa.Table(
    "bot_labels",
    metadata,
    *issue_key(),
    sa.Column("label", SafeText, primary_key=True),
)


@dataclass(frozen=True)
class LabelCorrection:
    number: int
    label: str
    accepted: bool
    actor: str
    at: str


@dataclass(frozen=True)
class DuplicateCorrection:
    number: int
    other_repo: str
    other_number: int
    accepted: bool
    actor: str
    at: str


def correct_label(
    db: Database, repo: str, number: int, label: str, *, accepted: bool | None, actor: str
) -> None:
    """Stores a person's decision on a label. None for `accepted` makes it undecided again."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        _forget(connection, label_corrections, repo, number, [label])
        if accepted is not None:
            correction = LabelCorrection(number, label, accepted, actor, now())
            upsert(connection, label_corrections, [{"repo": repo, **asdict(correction)}])
        rejected = sa.select(label_corrections.c.label).filter_by(
            repo=repo, number=number, accepted=False
        )
        update_listing(connection, repo, number, rejected=label_text(connection.scalars(rejected)))


def correct_duplicate(
    db: Database,
    repo: str,
    number: int,
    other_number: int,
    *,
    accepted: bool | None,
    actor: str,
    other_repo: str | None = None,
) -> None:
    """Stores a person's decision on a link. None for `accepted` makes it undecided again."""
    issue = {"repo": repo, "number": number}
    link = {**issue, "other_repo": other_repo or repo, "other_number": other_number}
    with db.begin() as connection:
        if accepted is None:
            connection.execute(duplicate_corrections.delete().filter_by(**link))
        else:
            row = {**link, "accepted": accepted, "actor": actor, "at": now()}
            upsert(connection, duplicate_corrections, [row])


def get_label_corrections(
    db: Database, repo: str, number: int | None = None
) -> list[LabelCorrection]:
    """Of one issue, or of all."""
    return [LabelCorrection(**row) for row in _rows(db, label_corrections, repo, number)]


def get_duplicate_corrections(
    db: Database, repo: str, number: int | None = None
) -> list[DuplicateCorrection]:
    return [DuplicateCorrection(**row) for row in _rows(db, duplicate_corrections, repo, number)]


def count_corrections(db: Database, repo: str, since: str) -> Counter[tuple[str, bool]]:
    """Of labels and duplicates, by day and by whether they were accepted."""
    counts: Counter[tuple[str, bool]] = Counter()
    for table in (label_corrections, duplicate_corrections):
        day = sa.func.substr(table.c.at, sa.literal_column("1"), sa.literal_column("10"))
        query = sa.select(day, table.c.accepted, sa.func.count()).group_by(day, table.c.accepted)
        found = db.rows(query.where(table.c.repo == repo, table.c.at >= since))
        counts.update({(made, accepted): count for made, accepted, count in found})
    return counts


def add_bot_labels(db: Database, repo: str, number: int, labels: Iterable[str]) -> None:
    rows = [{"repo": repo, "number": number, "label": label} for label in set(labels)]
    db.upsert(bot_labels, rows)


def remove_bot_labels(db: Database, repo: str, number: int, labels: Iterable[str]) -> None:
    with db.begin() as connection:
        _forget(connection, bot_labels, repo, number, labels)


def get_bot_labels(db: Database, repo: str, number: int) -> frozenset[str]:
    return frozenset(row["label"] for row in _rows(db, bot_labels, repo, number))


def bot_labels_by_issue(db: Database, repo: str) -> dict[int, set[str]]:
    labels = defaultdict(set)
    for row in _rows(db, bot_labels, repo, None):
        labels[row["number"]].add(row["label"])
    return dict(labels)


def _rows(db: Database, table: sa.Table, repo: str, number: int | None) -> Sequence[Any]:
    rows = db.rows(_query(table, number is not None), {"repo": repo, "number": number})
    return [row._mapping for row in rows]


@cache  # building a query takes longer than running it
def _query(table: sa.Table, of_one_issue: bool) -> sa.Executable:
    columns = (column for column in table.columns if column.name != "repo")
    keys = ("repo", "number") if of_one_issue else ("repo",)
    conditions = (table.c[key] == sa.bindparam(key) for key in keys)
    return sa.select(*columns).where(*conditions).order_by(*table.primary_key)


def _forget(
    connection: sa.Connection, table: sa.Table, repo: str, number: int, labels: Iterable[str]
) -> None:
    """GitHub's labels ignore case, beyond ASCII too, which SQLite's lower() does not."""
    unwanted = {label.casefold() for label in labels}
    of_issue = (table.c.repo == repo, table.c.number == number)
    stored = connection.scalars(sa.select(table.c.label).where(*of_issue)).all()
    spellings = [label for label in stored if label.casefold() in unwanted]
    connection.execute(table.delete().where(*of_issue, table.c.label.in_(spellings)))
