"""The latest run of each issue on a pull request that names it, or on the default branch."""

from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, issue_key, metadata

CLOSED = 0  # in place of a pull request: the issue was closed

verifications = sa.Table(
    "verifications",
    metadata,
    *issue_key(),
    sa.Column("pull", sa.BigInteger, primary_key=True),
    sa.Column("ticket", SafeText, nullable=False),
    sa.Column("head", SafeText, nullable=False),
    sa.Column("base", SafeText),
    sa.Column("from_fork", sa.Boolean, nullable=False),
    sa.Column("author", SafeText),
    sa.Column("result", JsonText),
)


@dataclass(frozen=True)
class VerificationRequest:
    repo: str
    number: int  # of the issue
    pull: int
    ticket: str  # changes with what is to be run, so that an older run has nowhere to report
    head: str
    base: str | None = None  # the branch
    from_fork: bool = False
    author: str | None = None  # whose budget pays
    result: dict[str, Any] | None = None


def save_wanted(db: Database, wanted: VerificationRequest) -> None:
    db.upsert(verifications, [asdict(wanted)])


def get_wanted(db: Database, repo: str, number: int, ticket: str) -> VerificationRequest | None:
    row = db.first(verifications.select().filter_by(repo=repo, number=number, ticket=ticket))
    return VerificationRequest(*row) if row else None


def wanted_on(db: Database, repo: str, head: str) -> list[VerificationRequest]:
    query = verifications.select().filter_by(repo=repo, head=head)
    return [
        VerificationRequest(*row) for row in db.rows(query.where(verifications.c.pull != CLOSED))
    ]


def pulls_naming(db: Database, repo: str, number: int) -> list[int]:
    own = verifications.c.repo == repo, verifications.c.number == number
    query = sa.select(verifications.c.pull).where(*own, verifications.c.pull != CLOSED)
    return db.scalars(query)


def save_result(db: Database, wanted: VerificationRequest, result: dict[str, Any]) -> None:
    own = verifications.c.repo == wanted.repo, verifications.c.ticket == wanted.ticket
    db.execute(verifications.update().where(*own).values(result=result))
