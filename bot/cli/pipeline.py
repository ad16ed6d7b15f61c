"""Chains assess, reproduce and compose in one process, with progress on the terminal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

from rich.console import Console
from rich.text import Text

from bot.repro.evidence import Evidence
from bot.repro.lab import Lab
from bot.repro.recording import usual_lab
from bot.repro.runs import Progress
from bot.settings import Settings
from bot.store.core import Database
from bot.text_encoding import decode
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.model_access import model_for
from bot.triage.running import run_through
from bot.triage.values import Assessment, Project, Triage
from classifiers import codeowners
from classifiers.reading.findings import CodeLink
from classifiers.thread import Thread


class Pipeline:
    """With `as_of`, it sees no release, commit, issue or comment from after that day."""

    def __init__(
        self,
        settings: Settings,
        db: Database,
        checkout: Path | None,
        console: Console,
        as_of: date | None = None,
    ) -> None:
        self._settings, self._db = settings, db
        self._knowledge = Knowledge(db, as_of)
        self._checkout = checkout
        self._console = console
        self._as_of = as_of

    @cached_property
    def _lab(self) -> Lab:
        return usual_lab().as_of(self._as_of or date.max)

    @cached_property
    def _codeowners(self) -> str:
        files = [self._checkout / path for path in codeowners.PATHS] if self._checkout else []
        return next((decode(file.read_bytes()) for file in files if file.is_file()), "")

    def triage(
        self, thread: Thread, project: Project, *, requested: bool = False, minimising: bool = False
    ) -> Triage:
        project = replace(project, codeowners=self._codeowners or project.codeowners)
        assessment = assess(
            thread.as_on(self._as_of) if self._as_of else thread,
            project,
            self._knowledge,
            fetch_code=self._fetch_code,
            published=lambda package: self._lab.published(package),
        )
        evidence = self._run(assessment, project, minimising) if assessment.request else None
        assessment = self._knowledge.after_run(assessment, evidence, project)
        return compose(assessment, evidence, requested=requested)

    def _fetch_code(self, links: Sequence[CodeLink]) -> tuple[str, ...]:
        from bot.github.linked_code import fetch_linked_code  # slow to import, and seldom needed

        return fetch_linked_code(self._settings, links)

    def _run(self, assessment: Assessment, project: Project, minimising: bool) -> Evidence:
        request, lab, checkout = assessment.request, self._lab, self._checkout
        assert request
        model = model_for(self._settings, self._db, project, assessment)
        with self._progress() as progress:
            evidence = run_through(assessment, lab, checkout, progress, model=model)
            if not minimising:
                return evidence
            from bot.repro.minimise.pytest_file import Issue
            from bot.repro.minimise.stage import minimise  # as above

            issue = Issue(assessment.repo, assessment.number, assessment.title)
            seconds = assessment.config.run.minimise_seconds
            made = minimise(request, evidence, lab, issue, seconds, checkout, progress)
        return replace(evidence, minimised=made)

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
