"""Each fetch of a repository's clone, for workers on other machines that can't reach GitHub."""

from dataclasses import dataclass
from functools import partial
from typing import IO

import sqlalchemy as sa

from bot.store.core import Database, JsonText, SafeText, metadata

_PART_BYTES = 8 << 20

packs = sa.Table(
    "packs",
    metadata,
    sa.Column("repo", SafeText, primary_key=True),
    sa.Column("serial", sa.Integer, primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("state", JsonText),
    sa.Column("data", sa.LargeBinary, nullable=False),
)


@dataclass(frozen=True)
class Pack:
    """It holds what the earlier ones lack."""

    serial: int
    name: str  # unlike the serial, it is not used again after a restore
    branch: str
    refs: dict[str, str]


def save_pack(db: Database, repo: str, pack: Pack, file: IO[bytes]) -> None:
    state = {"name": pack.name, "branch": pack.branch, "refs": pack.refs}
    with db.begin() as connection:
        for part, data in enumerate(iter(partial(file.read, _PART_BYTES), b"")):
            row = {"repo": repo, "serial": pack.serial, "part": part, "data": data}
            connection.execute(packs.insert(), row | {"state": None if part else state})


def get_pack(db: Database, repo: str, serial: int) -> Pack | None:
    own = packs.c.repo == repo, packs.c.serial == serial, packs.c.part == 0
    with db.begin() as connection:
        state = connection.scalar(sa.select(packs.c.state).where(*own))
    return Pack(serial, **state) if state else None


def read_pack(db: Database, repo: str, pack: Pack, file: IO[bytes]) -> None:
    query = sa.select(packs.c.data).where(packs.c.repo == repo, packs.c.serial == pack.serial)
    with db.begin() as connection:
        for data in connection.scalars(query.order_by(packs.c.part).execution_options(yield_per=1)):
            file.write(data)
