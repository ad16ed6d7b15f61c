"""The library under test as a checkout has it: its tags, and an environment for any commit."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache, partial
from importlib.metadata import Distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from bot.repro.checkout import Checkout
from bot.repro.commits import snapshots
from bot.repro.commits.git import Clone, GitError
from bot.repro.commits.names import release_tags
from bot.repro.commits.overlay import lay_over
from bot.repro.commits.snapshots import PATCHED, WORKING_TREE, Snapshot
from bot.repro.environments.from_source import Source
from bot.repro.environments.releases import File, Release, pythons_to_try
from bot.repro.environments.source_tree import SourceTree, record_of
from bot.repro.environments.spec import Environment, EnvironmentSpec, EnvironmentUnavailable
from bot.repro.lab import Lab
from bot.repro.runs import Progress
from classifiers.reading.distributions import install_name


class Library(ExitStack):
    """Gives environments for commits, each valid until the next. Closing it removes them."""

    def __init__(self, lab: Lab, path: Path, package: str, trust_packaging: bool) -> None:
        super().__init__()
        self.clone = Clone(path, lab.last_day)
        self.package = package
        self.lab = lab
        self.problem: str | None = None  # why it has no history
        self.untrusted: set[str] = set()  # commits whose packaging files allow nothing
        self.snapshot = lru_cache(maxsize=8)(self._snapshot)
        self._trust_packaging = trust_packaging
        self._trees: dict[EnvironmentSpec, SourceTree] = {}
        self._packagings: dict[frozenset[tuple[str, str]], Checkout] = {}
        self.from_tags = False
        self.patched: tuple[str, Snapshot] | None = None  # a commit, and its files with a patch
        self.nightlies: dict[str, Snapshot] = {}  # what each is known to have been built from
        try:
            self.clone.check()
        except GitError as error:
            self.problem = error.reason

    @cached_property
    def tags(self) -> dict[Version, str]:
        return {} if self.problem else release_tags(self.clone.tags, self.package)

    def use_tags_as_releases(self) -> None:
        releases = []
        for version, tag in sorted(self.tags.items()):
            day = self.clone.entry(self.clone.tags[tag]).day
            releases.append(Release(version, (), File(tag, "", uploaded=day)))
        self.lab, self.from_tags = self.lab.with_releases(self.package, releases), True

    def add_nightly(self, version: str, commit: str, unsure: set[str]) -> None:
        """Records that a nightly has the files of `commit`, but for the `unsure` paths."""
        known = self.snapshot(commit)
        files = {path: "unknown" if path in unsure else blob for path, blob in known.files.items()}
        self.nightlies[version] = replace(known, files=files)

    def tag_of(self, version: str) -> str | None:
        return self.tags.get(Version(version))

    def commit_of(self, version: str) -> str | None:
        tag = self.tag_of(version)
        return self.clone.tags[tag] if tag else None

    def releases_around(self, commit: str) -> tuple[str | None, str | None]:
        """The newest tagged release that does not come after a commit, and the next that does."""
        tagged = [v for v in self.lab.releases(self.package) if Version(v) in self.tags]
        if not tagged:
            return None, None
        commit = self.patched[0] if self.patched and commit == PATCHED else commit
        commit = self.clone.head if commit == WORKING_TREE else commit
        containing = self.clone.tags_containing(commit)
        later = [
            version
            for version in tagged
            if self.tags[Version(version)] in containing and self.commit_of(version) != commit
        ]
        earlier = tagged[: tagged.index(later[0])] if later else tagged
        return next(reversed(earlier), None), next(iter(later), None)

    def environment(self, spec: EnvironmentSpec, progress: Progress) -> Environment:
        """The release that `spec` names, with the source of its commit if it has one."""
        commit, spec = spec.commit, replace(spec, commit=None)
        tree = self._tree(spec, progress)
        pythons = self._pythons_for(commit, tree.base.python) if commit else []
        if pythons and pythons[0] != tree.base.python:
            spec = replace(spec, python=pythons[0], pins=())
            tree = self._tree(spec, progress)
        if commit and (unmet := self.unmet(commit, tree.base)):
            trusted = self._trust_packaging and commit not in self.untrusted
            tree = self._tree(_requiring(spec, unmet, trusted), progress)
        tag = self.commit_of(spec.version)
        try:
            if commit:
                released = self.snapshot(tag) if tag else self.nightlies.get(spec.version)
                lay_over(tree, self.snapshot(commit), released)
            else:
                tree.swap({}, lambda _: {})
        except OSError as error:
            raise EnvironmentUnavailable(
                f"Its files can't be laid out: {error.strerror}."
            ) from error
        environment = replace(tree.base, commit=commit, import_error=None)
        return replace(environment, site_packages=tree.folder, base=tree.base.site_packages)

    def base(self, spec: EnvironmentSpec, progress: Progress) -> Environment:
        """What is installed for a release, with no swap."""
        return self._tree(spec, progress).base

    def has_extensions(self, spec: EnvironmentSpec, progress: Progress) -> bool:
        return self._tree(spec, progress).has_extensions

    def unmet(self, commit: str, environment: Environment) -> list[Requirement]:
        """What a commit requires, and an environment lacks."""
        needs = [*map(Requirement, self._packaging(commit).requirements)]
        return [
            requirement
            for requirement in _applying(needs, environment.python)
            if (version := environment.installed.get(install_name(requirement.name))) is None
            or not requirement.specifier.contains(version, prereleases=True)
        ]

    def _packaging(self, commit: str) -> Checkout:
        snapshot = self.snapshot(commit)
        key = frozenset(snapshot.packaging_files.items())
        if key not in self._packagings:
            self._packagings[key] = snapshot.packaging()
        return self._packagings[key]

    def _pythons_for(self, commit: str, wanted: str | None, day: date | None = None) -> list[str]:
        """Those that a commit supports, nearest first to `wanted`, or else to one of that day."""
        source = File("", "", uploaded=day, requires_python=self._packaging(commit).python)
        return pythons_to_try(Release(Version("0"), (), source), wanted)

    def _snapshot(self, commit: str) -> Snapshot:
        if self.patched and commit == PATCHED:
            return self.patched[1]
        if commit == WORKING_TREE:
            return snapshots.of_folder(self.clone.path)
        return snapshots.of_commit(self.clone, commit)

    def _tree(self, spec: EnvironmentSpec, progress: Progress) -> SourceTree:
        if spec not in self._trees:
            if self.from_tags:
                base, installed = self._built(spec, progress)
            else:
                base = self.lab.environment(spec, progress)
                installed = base.site_packages
            record = record_of(installed, spec.distribution or self.package)
            self._trees[spec] = self.enter_context(self.lab.source_tree(base, installed, record))
        return self._trees[spec]

    def _built(self, spec: EnvironmentSpec, progress: Progress) -> tuple[Environment, Path]:
        """The environment of a tag's dependencies, and the folder where it is installed."""
        commit = self.commit_of(spec.version)
        if commit is None:
            raise GitError(f"The clone has no tag for {spec.version}.")
        snapshot, day = self.snapshot(commit), self.clone.entry(commit).day
        pythons = self._pythons_for(commit, spec.python, day)
        if not pythons:
            raise EnvironmentUnavailable(f"{spec.version} needs a Python that I don't have.")
        write = partial(snapshot.write, paths=snapshot.files)
        built = Source(commit, write, self._trust_packaging)
        installed = self.lab.install_source(spec, built, pythons[0], progress)
        declared = Distribution.at(installed / record_of(installed, self.package)).requires
        firm = {install_name(Requirement(text).name) for text in spec.requirements}
        needs = [
            requirement
            for requirement in _applying([*map(Requirement, declared or ())], pythons[0])
            if install_name(requirement.name) not in firm
        ]
        wanted = _requiring(spec, needs, self._trust_packaging)
        base = self.lab.dependencies(wanted, pythons[0], day, progress)
        tag = self.tags[Version(spec.version)]
        note = f"No package index has {spec.package}, so I built it from the tag {tag}."
        return replace(base, notes=(*base.notes, note)), installed


def _requiring(spec: EnvironmentSpec, needs: list[Requirement], trusted: bool) -> EnvironmentSpec:
    """The spec with more requirements, which extend its allow-list if they are `trusted`."""
    return replace(
        spec,
        requirements=(*spec.requirements, *(f"{r.name}{r.specifier}" for r in needs)),
        allow=(*spec.allow, *(r.name for r in needs if trusted)),
    )


def _applying(requirements: list[Requirement], python: str) -> Iterator[Requirement]:
    values = {"python_version": python, "python_full_version": f"{python}.99", "extra": ""}
    for requirement in requirements:
        with suppress(ValueError):
            if not requirement.marker or requirement.marker.evaluate(values):
                yield requirement
