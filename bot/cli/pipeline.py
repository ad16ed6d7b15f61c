"""Chains assess, reproduce and compose in one process, with progress on the terminal."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from rich.console import Console
from rich.text import Text

from bot.github.linked_code import fetch_linked_code
from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.repro.minimise import Issue, minimise
from bot.repro.recording import RecordingLab
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.repro.runs import Progress
from bot.settings import Settings
from bot.store.database import Database
from bot.text_encoding import decode
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project, Triage
from classifiers import codeowners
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
        folder = os.environ.get("REPROBOT_RECORDINGS")
        return RecordingLab(Path(folder)) if folder else Lab()

    @cached_property
    def _codeowners(self) -> str:
        files = [self._checkout / path for path in codeowners.PATHS] if self._checkout else []
        return next((decode(file.read_bytes()) for file in files if file.is_file()), "")

    def triage(
        self, thread: Thread, project: Project, *, requested: bool = False, minimising: bool = False
    ) -> Triage:
        project = replace(project, codeowners=self._codeowners or project.codeowners)
        assessment = assess(
            thread,
            project,
            self._knowledge,
            fetch_code=self._fetch_code,
            published=lambda package: self._lab.published(package),
        )
        request = assessment.request
        evidence = self._reproduce(request) if request else None
        if request and evidence and minimising:
            issue, seconds = (
                Issue(thread.repo, thread.number, thread.title),
                project.config.run.minimise_seconds,
            )
            with self._progress() as progress:
                made = minimise(
                    request, evidence, self._lab, issue, seconds, self._checkout, progress
                )
            evidence = replace(evidence, minimised=made)
        assessment = self._knowledge.after_run(assessment, evidence, project)
        return compose(assessment, evidence, requested=requested)

    def _reproduce(self, request: Request) -> Evidence:
        with self._progress() as progress:
            return reproduce(request, self._lab, self._checkout, progress)

    @contextmanager
    def _progress(self) -> Iterator[Progress]:
        console, said = self._console, set()
        with console.status("Preparing the sandbox") as status:

            def progress(step: str) -> None:
                status.update(Text(step))
                if not console.is_terminal and step not in said:
                    said.add(step)
                    console.print(Text(step, style="dim"))

            yield progress
