"""Runs one report on any commit of a checkout, whether that is the library or code that uses it."""

from dataclasses import dataclass, replace
from pathlib import Path

from bot.repro.commits import snapshots
from bot.repro.commits.git import Clone
from bot.repro.commits.running import answer_on, commit_run, on_commit
from bot.repro.commits.snapshots import PATCHED, WORKING_TREE, Snapshot
from bot.repro.confirming import confirmed
from bot.repro.evidence import Evidence
from bot.repro.findings import CommitRun
from bot.repro.probe import probe
from bot.repro.runner import Attempt, Runner
from bot.repro.workspace.claims import claim_for, modules_under_test


class Trees:
    """The files of a checkout's commits, of its working tree, and of a patch."""

    def __init__(self, runner: Runner, path: Path) -> None:
        self.runner, self.clone = runner, Clone(path)
        self._snapshots: dict[str, Snapshot] = {}
        self._folders: dict[str, Path] = {WORKING_TREE: path}

    def add_patch(self, base: str, files: Snapshot) -> None:
        self._snapshots[PATCHED] = files
        if self.runner.library:
            self.runner.library.patched = base, files

    def snapshot(self, commit: str) -> Snapshot:
        if self.runner.library:
            return self.runner.library.snapshot(commit)
        if commit == WORKING_TREE:
            return snapshots.of_folder(self.clone.path)
        return self._snapshots.get(commit) or snapshots.of_commit(self.clone, commit)

    def folder(self, commit: str) -> Path:
        if commit not in self._folders:
            self._folders[commit] = self.runner.enter_context(self.runner.lab.scratch())
            self.snapshot(commit).write_visible(self._folders[commit])
        return self._folders[commit]


@dataclass(frozen=True)
class Builds:
    trees: Trees
    start: Attempt  # with the symptom, if one was found
    example: Attempt | None = None  # the minimal one, where it is much quicker

    @classmethod
    def of_stored(cls, trees: Trees, evidence: Evidence, base: str) -> "Builds":
        runner, stored, quick = trees.runner, evidence.reproduction, evidence.quick_reproduction
        assert stored
        spec, claim = replace(stored.spec, commit=None), claim_for(runner, stored, evidence)
        folder = None if runner.library else trees.folder(base)
        claim = replace(claim, modules=modules_under_test(runner, spec, folder))
        program = replace(stored.program, checkout=folder)
        if runner.library and quick:
            example = probe(
                runner, "minimal", quick.program, spec, claim_for(runner, quick, evidence)
            )
            return cls(trees, replace(example, program=program, claim=claim), example)
        return cls(trees, replace(probe(runner, "reported", program, spec, claim), program=program))

    def answer(self, commit: str) -> tuple[CommitRun, Attempt, Attempt]:
        """The confirmed answer, with the run that was watched and the plain one.

        One run of a slow original is enough where the minimal example agrees with it.
        """
        runner, start = self.trees.runner, self.start
        if runner.library:
            watched = on_commit(runner, "commit", start, commit)
        else:
            program = replace(start.program, checkout=self.trees.folder(commit))
            watched = probe(runner, "commit", program, start.spec, start.claim)
        example = answer_on(runner, "minimal", self.example, commit)[0] if self.example else None
        agree = example and example.status == watched.status != "unknown"
        plain = watched if agree else confirmed(runner, watched)[0]
        return commit_run(plain, commit), watched, plain
