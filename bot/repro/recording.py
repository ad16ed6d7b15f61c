"""A lab that records its runs and replays them, so that a set of reports is soon judged again."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import cast

from pydantic import TypeAdapter

from bot.repro.environments.spec import Environment
from bot.repro.lab import Lab, WarmServer
from bot.repro.runs import Limits, Program, Run
from bot.repro.sandbox.session import Stop

_RUN = TypeAdapter(Run)


def usual_lab() -> Lab:
    """One that records into the folder REPROBOT_RECORDINGS, if that is set."""
    folder = os.environ.get("REPROBOT_RECORDINGS")
    return RecordingLab(Path(folder)) if folder else Lab()


class RecordingLab(Lab):
    """Gives back a run that the folder has for the same program and packages, and adds any other.

    A program's second run is not its first, so what was flaky stays so. Runs of a checkout, which
    may have changed, and runs that were cut short are always made anew.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._counts: Counter[str] = Counter()

    def run(
        self, environment: Environment, program: Program, limits: Limits, stop: Stop | None = None
    ) -> Run:
        run = super().run
        return self._replayed(
            environment, program, limits, lambda: run(environment, program, limits, stop)
        )

    @contextmanager
    def warm(
        self, environment: Environment, limits: Limits, preload: Sequence[str] = ("tensorflow",)
    ) -> Iterator[WarmServer]:
        with super().warm(environment, limits, preload) as server:

            def run(program: Program, stop: Stop | None = None) -> Run:
                how = limits, preload
                return self._replayed(environment, program, how, lambda: server.run(program, stop))

            yield cast(WarmServer, SimpleNamespace(run=run))

    def _replayed(
        self, environment: Environment, program: Program, how: object, make: Callable[[], Run]
    ) -> Run:
        if program.checkout or environment.base:
            return make()
        asked = repr((environment.python, sorted(environment.installed.items()), program, how))
        key = hashlib.sha256(asked.encode(errors="replace")).hexdigest()
        self._counts[key] += 1
        path = self._folder / f"{key}-{self._counts[key]}.json"
        with suppress(FileNotFoundError, ValueError):
            return _RUN.validate_json(path.read_bytes())
        run = make()
        if run.outcome != "over_limit":
            self._folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_RUN.dump_json(run))
        return run
