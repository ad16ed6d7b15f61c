"""What the server knows of its database and worker: for `/healthz`, and to refuse deliveries."""

import logging
import threading
import time

import sqlalchemy as sa

from bot.jobs.upkeep.maintenance import request_catch_up
from bot.store import integrity
from bot.store.core import Database
from bot.store.queue.workers import DEAD_AFTER_SECONDS, live_workers
from bot.store.sqlite_files import inode

log = logging.getLogger(__name__)

_LOOK_SECONDS = 2
_REST = 200  # times as long as a search for damage took, before the next


class Health:
    def __init__(self, db: Database, *, has_worker: bool = False) -> None:
        self._db, self._has_worker = db, has_worker
        self._started = time.monotonic()
        self._files = integrity.files_of(db.path) if db.path else []
        self._damage: str | None = None
        self._searched: list[int | None] = []
        self._next_search = 0.0
        self._missed = False
        db.workflows.migrate()  # from here on, a missing file was removed

    def refusal(self) -> str | None:
        """Why no delivery may be acknowledged. GitHub keeps a refused one, to be fetched later."""
        return (integrity.absence(self._files[0]) if self._files else None) or self._damage

    def note_refused(self) -> None:
        self._missed = True

    def problem(self) -> str | None:
        if refusal := self.refusal():
            return refusal
        if failure := integrity.write_failure(self._db):
            log.warning("the database can't be written: %s", failure)
            return "the database can't be written"  # the reason may name its host
        settled = time.monotonic() - self._started > 2 * DEAD_AFTER_SECONDS
        try:
            workers = live_workers(self._db)
        except sa.exc.SQLAlchemyError:
            return "the database does not answer"
        return "no worker is running" if self._has_worker and settled and not workers else None

    def look(self) -> None:
        """Searches for damage if it is time to, and fetches refused deliveries once it can."""
        if self._files and self._files[0].exists() and (lost := integrity.absence(self._files[1])):
            log.error("%s, with the jobs that were pending", lost)
            self._db.workflows.migrate()
        files, started = [inode(path) for path in self._files], time.monotonic()
        if files != self._searched or started >= self._next_search:
            found = next(filter(None, map(integrity.damage, self._files)), None)
            if found and found != self._damage:
                log.error("deliveries are refused: %s", found)
            self._damage, self._searched = found, files
            self._next_search = started + _REST * (time.monotonic() - started)
        if self._missed and not self.refusal() and not integrity.write_failure(self._db):
            self._missed = False
            request_catch_up(self._db)

    def watch(self, stop: threading.Event) -> None:
        while not stop.wait(_LOOK_SECONDS):
            try:
                self.look()
            except Exception as error:  # the next look may work
                self._missed = True
                log.warning("the database can't be checked: %s", integrity.reason_of(error))
