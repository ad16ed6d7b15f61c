"""The tally of one turn of the writer, and its leave to go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bot.github.errors import RefusedError
from bot.jobs.context import Visit
from bot.store import audit
from bot.triage.values import Problem


class Overruled(Exception):  # noqa: N818 (not an error)
    """A decision has been made since the writer began, and it must stop."""


@dataclass
class Written:
    stands: Callable[[], bool] = lambda: True
    changes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def check(self) -> None:
        """Called just before each write, since reading GitHub can take a while."""
        if not self.stands():
            raise Overruled

    @contextmanager
    def alone(self, stage: str) -> Iterator[None]:
        """What GitHub refuses here is a problem, and does not stop the next stage."""
        try:
            yield
        except RefusedError as refusal:
            self.problems.append(Problem(stage, str(refusal)))

    def note(self, visit: Visit, number: int, action: str, detail: str = "") -> None:
        audit.record(visit.db, visit.repo, number, audit.BOT, action, detail)
        self.changes.append(f"{action} {detail}".strip())
