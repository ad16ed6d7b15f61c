"""Records what the writer changed, and stops it when a newer decision is made."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bot.github.errors import RefusedError
from bot.jobs.context import RepoScope
from bot.store.decisions import audit
from bot.triage.values import Problem


class Superseded(Exception):  # noqa: N818 (not an error)
    """A decision has been made since the writer began, and it must stop."""


@dataclass
class WriteLog:
    stands: Callable[[], bool] = lambda: True
    changes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    forbidden: str | None = None  # what GitHub said with a 403

    def check(self) -> None:
        """Raises Superseded if a newer decision was made. Call it just before each write."""
        if not self.stands():
            raise Superseded

    @contextmanager
    def alone(self, stage: str) -> Iterator[None]:
        """Records GitHub's refusal within the block as a problem, so the next stage still runs."""
        try:
            yield
        except RefusedError as refusal:
            self.problems.append(Problem(stage, str(refusal)))
            if refusal.status == 403 and stage in ("labels", "comment"):
                self.forbidden = str(refusal)

    def note(self, scope: RepoScope, number: int, action: str, detail: str = "") -> None:
        audit.record(scope.db, scope.repo, number, audit.BOT, action, detail)
        self.changes.append(f"{action} {detail}".strip())
