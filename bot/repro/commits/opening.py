"""Tells whether a checkout is the library under test, or code that uses it."""

from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from bot.repro.commits.git import GitError
from bot.repro.commits.library import Library
from bot.repro.commits.snapshots import WORKING_TREE, Snapshot
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.runner import Runner
from classifiers.reading.distributions import canonical, modules_of


def open_library(runner: Runner, path: Path | None) -> Path | None:
    """Sets `runner.library` if the checkout is the library. Else returns it, to be imported."""
    if path is None:
        return None
    request = runner.request
    library = Library(runner.lab, path, request.report.package or "", request.trust_packaging)
    try:
        snapshot = library.snapshot(WORKING_TREE if library.problem else library.clone.head)
        packaging = snapshot.packaging()
    except GitError as error:
        library.problem = error.reason
        snapshot = library.snapshot(WORKING_TREE)
        packaging = snapshot.packaging()
    library.package = package = library.package or canonical(packaging.name or "")
    if not is_library(snapshot, package):
        return _importable(runner, library, snapshot)
    if not runner.lab.releases(package):
        # An application has a name and tags too. Its reports are about the libraries that it uses.
        configured = package in map(canonical, request.allow)
        if not configured and (packaging.requirements or not library.tags):
            return _importable(runner, library, snapshot)
        if not library.tags:
            why = library.problem or "The clone has no tag that names a version."
            raise EnvironmentUnavailable(f"No package index has {package}. {why}")
        library.use_tags_as_releases()
    required = (canonical(Requirement(text).name) for text in packaging.requirements)
    vouched = (package, *required, *packaging.development)
    runner.request = replace(
        request,
        report=replace(request.report, package=package),
        allow=(*request.allow, *(vouched if request.trust_packaging else ())),
    )
    runner.library, runner.lab = runner.enter_context(library), library.lab
    return None


def _importable(runner: Runner, library: Library, head: Snapshot) -> Path:
    """The folder to import from: the checkout, or a bare clone's files, written out."""
    path = library.clone.path
    if library.problem or (path / ".git").exists():
        return path
    folder = runner.enter_context(runner.lab.scratch())
    head.write_visible(folder)
    return folder


def is_library(snapshot: Snapshot, package: str) -> bool:
    """Whether the checkout is this package: by its stated name, or else by its modules."""
    if name := snapshot.packaging().name:
        return package == canonical(name)
    return bool(package) and snapshot.root_of(modules_of(package)) is not None
