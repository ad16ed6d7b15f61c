"""The store for commands that only inspect it."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.store.backup.copies import draft_beside, snapshot
from bot.store.core import Database
from bot.store.database import open_unchanged
from bot.store.schema import newest_schema, open_file, refuse_if_newer, schema_of


@contextmanager
def inspect_database(url: str) -> Iterator[Database]:
    """Gives this version's tables, and creates, upgrades and changes nothing at `url`.

    A database that is missing, or of an earlier version, is read through a temporary copy.
    """
    with open_unchanged(url) as db:
        refuse_if_newer(schema := schema_of(db))
        if schema == newest_schema():
            yield db
            return
        with draft_beside(Path(tempfile.gettempdir(), "reprobot.db")) as draft:
            snapshot(db, draft)
            with open_file(draft) as copy:
                yield copy
