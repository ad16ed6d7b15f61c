"""Dashboard sessions and one-time links. Only hashes of their secrets are stored."""

import hashlib
import secrets
import time
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("secret_hash", SafeText, primary_key=True),
    sa.Column("login", SafeText),
    sa.Column("sealed_token", SafeText),
    sa.Column("roles", JsonText, nullable=False),
    sa.Column("checked_at", sa.Double, nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
)
sign_in_links = sa.Table(
    "sign_in_links",
    metadata,
    sa.Column("secret_hash", SafeText, primary_key=True),
    sa.Column("expires_at", sa.Double, nullable=False),
)


@dataclass(frozen=True)
class Session:
    expires_at: float
    login: str | None = None  # None for the operator, who came by a one-time link
    sealed_token: str | None = None  # GitHub's, encrypted with the secret that the browser holds
    roles: dict[str, str] = field(default_factory=dict)  # by the repository's id on GitHub
    checked_at: float = 0  # when GitHub gave the roles


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def start_session(db: Database, secret: str, session: Session) -> None:
    with db.begin() as connection:
        connection.execute(sessions.delete().where(sessions.c.expires_at < time.time()))
        connection.execute(sessions.insert().values(secret_hash=_hash(secret), **asdict(session)))


def get_session(db: Database, secret: str) -> Session | None:
    query = sessions.select().where(
        sessions.c.secret_hash == _hash(secret), sessions.c.expires_at > time.time()
    )
    row = db.first(query)
    if row is None:
        return None
    return Session(row.expires_at, row.login, row.sealed_token, row.roles, row.checked_at)


def update_roles(db: Database, secret: str, roles: Mapping[str, str]) -> None:
    own = sessions.update().where(sessions.c.secret_hash == _hash(secret))
    db.execute(own.values(roles=roles, checked_at=time.time()))


def end_session(db: Database, secret: str) -> None:
    db.execute(sessions.delete().where(sessions.c.secret_hash == _hash(secret)))


def end_sessions_of(db: Database, login: str) -> None:
    theirs = sa.func.lower(sessions.c.login, type_=SafeText) == login.lower()
    db.execute(sessions.delete().where(theirs))


def end_sessions_within(db: Database, github_id: int, others: Collection[int | None]) -> None:
    """Ends people's sessions that have a role on that repository, and on none of the others."""
    elsewhere = set(map(str, others))
    for secret_hash, roles in db.rows(sa.select(sessions.c.secret_hash, sessions.c.roles)):
        if str(github_id) in roles and elsewhere.isdisjoint(roles):
            db.execute(sessions.delete().where(sessions.c.secret_hash == secret_hash))


def issue_link(db: Database, seconds: float) -> str:
    """Makes the secret of a one-time sign-in link. Any earlier link stops working."""
    secret, now = new_secret(), time.time()
    with db.begin() as connection:
        connection.execute(sign_in_links.delete())
        link = {"secret_hash": _hash(secret), "expires_at": now + seconds}
        connection.execute(sign_in_links.insert().values(link))
    return secret


def redeem_link(db: Database, secret: str) -> bool:
    """Uses up a sign-in link, and returns whether it was valid."""
    spent = sign_in_links.delete().where(
        sign_in_links.c.secret_hash == _hash(secret), sign_in_links.c.expires_at > time.time()
    )
    with db.begin() as connection:
        return connection.execute(spent).rowcount == 1


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
