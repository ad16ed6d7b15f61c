"""Chains assess, reproduce and compose in one process, with progress on the terminal."""

from functools import cached_property, partial
from pathlib import Path

from rich.console import Console
from rich.text import Text

from bot.github.linked_code import fetch_linked_code
from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.settings import Settings
from bot.store.database import Database
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project, Triage
from classifiers.thread import Thread


class Pipeline:
    def __init__(
        self, settings: Settings, db: Database, checkout: Path | None, console: Console
    ) -> None:
        self._fetch_code = partial(fetch_linked_code, settings)
        self._knowledge = Knowledge(db)
        self._checkout = checkout
        self._console = console

    @cached_property
    def _lab(self) -> Lab:
        return Lab()

    def triage(self, thread: Thread, project: Project, *, requested: bool = False) -> Triage:
        assessment = assess(
            thread,
            project,
            self._knowledge,
            fetch_code=self._fetch_code,
            published=lambda package: self._lab.published(package),
        )
        request = assessment.request
        return compose(
            assessment, self._reproduce(request) if request else None, requested=requested
        )

    def _reproduce(self, request: Request) -> Evidence:
        console, said = self._console, set()
        with console.status("Preparing the sandbox") as status:

            def progress(step: str) -> None:
                status.update(Text(step))
                if not console.is_terminal and step not in said:
                    said.add(step)
                    console.print(Text(step, style="dim"))

            return reproduce(request, self._lab, self._checkout, progress)
