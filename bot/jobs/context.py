"""What every job works with."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from bot.github.access import Access, Identity
from bot.github.client import LONGEST_LIMIT_SECONDS, Client
from bot.github.errors import RateLimitedError
from bot.github.repositories import RemoteRepository
from bot.history.sync_repository import identify_repository
from bot.repro.lab import Lab
from bot.settings import Settings
from bot.store.core import Database
from bot.store.queue.budgets import Budget, spend
from bot.store.queue.rate_limits import paused_until, save_rate_limit
from bot.store.tracker.repositories import Repository, get_repository
from bot.triage.knowledge import Knowledge


class Postponed(Exception):  # noqa: N818 (not an error)
    """Raised to free the worker and run the job again after `seconds`. It is not a failure.

    A job that has `progressed` is forgiven its earlier failures.
    """

    def __init__(self, seconds: float, why: str | None = None, progressed: bool = False) -> None:
        super().__init__(why)
        self.seconds = seconds
        self.why = why
        self.progressed = progressed


@dataclass(frozen=True)
class RepoScope:
    """The database and a GitHub client for one repository, as a job uses them."""

    db: Database
    client: Client
    me: Identity
    repository: RemoteRepository

    @property
    def repo(self) -> str:
        return self.repository.name


class Context:
    """The settings, store and clients of a process, shared by its threads."""

    def __init__(self, settings: Settings, db: Database) -> None:
        self.settings = settings
        self.db = db
        self.knowledge = Knowledge(db)
        self.lab = Lab()
        self.access = Access(settings, before_write=self._count_write)
        self.stopping = threading.Event()

    def reachable(self, repo: str) -> Repository | None:
        """The stored repository, if this process can act on it on GitHub."""
        stored = get_repository(self.db, repo)
        if stored is None or not self.settings.allows(repo.partition("/")[0]):
            return None
        if self.settings.app:
            return stored if stored.installation_id else None
        return stored if self.settings.token and stored.github_id else None

    @contextmanager
    def github(self, installation: int | None) -> Iterator[Client]:
        """Gives a client. A rate limit that it meets pauses all jobs of that installation."""
        key = installation or 0
        # No limit is that long, so a longer pause is from before the clock was set back.
        if 0 < (wait := paused_until(self.db, key) - time.time()) <= LONGEST_LIMIT_SECONDS:
            raise RateLimitedError("waiting out a rate limit", wait)
        client = self.access.client(installation)
        try:
            yield client
        except RateLimitedError as limit:
            save_rate_limit(self.db, key, paused_until=time.time() + limit.seconds)
            raise
        finally:
            if quota := client.quota:
                save_rate_limit(self.db, key, **vars(quota))

    @contextmanager
    def scope(
        self, repo: str, installation: int | None, github_id: int | None
    ) -> Iterator[RepoScope]:
        if not self.settings.token:
            installation = installation or self.access.installation_of(repo)
        elif not self.settings.app:
            installation = None
        with self.github(installation) as client:
            repository = identify_repository(self.db, client, repo, installation, github_id)
            yield RepoScope(self.db, client, self.access.identity(installation), repository)

    def _count_write(self, installation: int) -> None:
        limits = self.settings.limits
        budgets = [
            Budget(f"writes a minute:{installation}", limits.writes_per_minute, 60),
            Budget(f"writes an hour:{installation}", limits.writes_per_hour),
        ]
        if wait := spend(self.db, budgets):
            raise RateLimitedError("too many writes to GitHub; the breaker is open", wait)
