"""Tells whether a checkout is the library under test, or code that uses it."""

from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from bot.repro.bench import Bench
from bot.repro.commits.git import GitError
from bot.repro.commits.library import Library
from bot.repro.commits.snapshots import WORKING_TREE, Snapshot
from bot.repro.environments.spec import EnvironmentUnavailable
from classifiers.reading.distributions import canonical, modules_of


def open_library(bench: Bench, path: Path | None) -> Path | None:
    """Gives the bench the library if the checkout is that. Else returns it, to be imported."""
    if path is None:
        return None
    request = bench.request
    library = Library(bench.lab, path, request.report.package or "", request.trust_packaging)
    try:
        snapshot = library.snapshot(WORKING_TREE if library.problem else library.clone.head)
        packaging = snapshot.packaging()
    except GitError as error:
        library.problem = error.reason
        snapshot = library.snapshot(WORKING_TREE)
        packaging = snapshot.packaging()
    library.package = package = library.package or canonical(packaging.name or "")
    if not is_library(snapshot, package):
        return _importable(bench, library, snapshot)
    if not bench.lab.releases(package):
        # An application has a name and tags too. Its reports are about the libraries that it uses.
        configured = package in map(canonical, request.allow)
        if not configured and (packaging.requirements or not library.tags):
            return _importable(bench, library, snapshot)
        if not library.tags:
            why = library.problem or "The clone has no tag that names a version."
            raise EnvironmentUnavailable(f"No package index has {package}. {why}")
        library.use_tags_as_releases()
    vouched = (package, *(canonical(Requirement(text).name) for text in packaging.requirements))
    bench.request = replace(
        request,
        report=replace(request.report, package=package),
        allow=(*request.allow, *(vouched if request.trust_packaging else ())),
    )
    bench.library, bench.lab = bench.enter_context(library), library.lab
    return None


def _importable(bench: Bench, library: Library, head: Snapshot) -> Path:
    """A bare clone has no files to import until they are written out."""
    path = library.clone.path
    if library.problem or (path / ".git").exists():
        return path
    folder = bench.enter_context(bench.lab.scratch())
    head.write(folder, head.files)
    return folder


def is_library(snapshot: Snapshot, package: str) -> bool:
    """By the name in its packaging files. Where that is computed, by the modules that it holds."""
    if name := snapshot.packaging().name:
        return package == canonical(name)
    return bool(package) and snapshot.root_of(modules_of(package)) is not None
