"""A lab with no sandbox and no index, for made-up libraries. A run takes a millisecond.

It runs scripts in this process, so it is only for scripts that the tests themselves hold.
"""

import atexit
import shutil
import tempfile
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from packaging.requirements import Requirement
from packaging.version import Version

from bot.config import Config
from bot.repro.environments.spec import Environment, EnvironmentUnavailable
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.repro.runs import Run
from bot.triage.compose import compose
from bot.triage.following_up import follow_up
from bot.triage.values import Assessment
from classifiers.reading.code.fragments import others_code
from classifiers.reading.distributions import install_name, modules_of
from classifiers.reading.report import read_report
from classifiers.thread import Comment, Thread
from tests.stub_runs import files_under, run_here


@dataclass(frozen=True)
class _Release:
    day: date
    requires: tuple[str, ...]
    files: dict[str, str] | None


class StubLab:
    """`history` has the source of `package` for each release, or None if it can't be installed.

    `ran` gets the release of each run.
    """

    def __init__(self, history=(), package="shop", pythons=("3.11",)):
        self.ran, self._pythons, self._projects = [], pythons, {}
        self.last_day = date.max
        for version, source in dict(history).items():
            self.publish(package, version, "2024-01-01", code=source)

    def publish(self, name, version, day, requires=(), code="", files=()):
        """Takes the same as the loopback index, so that a git History can release to either."""
        files = None if code is None else dict(files) or {f"{modules_of(name)[0]}.py": code}
        self._project(name)[version] = _Release(date.fromisoformat(day), tuple(requires), files)

    def check(self):
        pass

    def as_of(self, day):
        lab = copy(self)
        lab.last_day = day
        return lab

    def nightlies(self, distribution):
        known = (v for v, each in self._project(distribution).items() if each.day <= self.last_day)
        return sorted(known, key=Version)

    published = nightlies

    def nightly(self, distribution):
        return self.nightlies(distribution)[-1]

    def releases(self, package):
        return [version for version in self.published(package) if "dev" not in version]

    def resolve(self, package, named):
        return named if named in self.published(package) else None

    def release_date(self, package, version):
        return self._project(package)[version].day

    def environment(self, spec, progress=None):
        """Each requirement gets its newest release by the library's day, or else its first."""
        name = install_name(spec.distribution or spec.package)
        release = self._project(name)[spec.version]
        if release.files is None:
            raise EnvironmentUnavailable("It has no wheel.")
        files = release.files | {f"{name}-0.dist-info/RECORD": ",,\n".join([*release.files, ""])}
        installed = {name: spec.version, **dict(spec.pins)}
        for need in map(Requirement, (*release.requires, *spec.requirements)):
            if fitting := [*need.specifier.filter(self.releases(need.name))]:
                by_then = [v for v in fitting if self.release_date(need.name, v) <= release.day]
                installed[need.name] = (by_then or fitting[:1])[-1]
                files |= self._project(need.name)[installed[need.name]].files
        python = spec.python if spec.python in self._pythons else self._pythons[0]
        return Environment(spec.package, spec.version, python, installed, _folder(*files.items()))

    @contextmanager
    def scratch(self):
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)

    @contextmanager
    def source_tree(self, base, library, record):
        yield _SourceTree(base, record)

    @contextmanager
    def warm(self, environment, limits, preload):
        yield SimpleNamespace(
            run=lambda program, stop: self.run(environment, program, limits, stop)
        )

    def run(self, environment, program, limits, stop=None):
        if stop and stop():
            return Run("over_limit", 0)
        self.ran.append(environment.version)
        return run_here(environment, program)

    def _project(self, name):
        return self._projects.setdefault(install_name(name), {})


class _SourceTree:
    def __init__(self, base, record):
        self.base, self.library, self.folder = base, base.site_packages, base.site_packages
        self.own_files = set((self.library / record / "RECORD").read_text().split(",,\n")[:-1])
        self.top_level = {name.partition("/")[0].removesuffix(".py") for name in self.own_files}
        self.has_extensions = any(name.endswith(".so") for name in self.own_files)

    def swap(self, changes, read):
        kept = {n: text for n, text in files_under(self.library).items() if n not in changes}
        new = {n: data.decode() for n, data in read([*filter(changes.get, changes)]).items()}
        self.folder = _folder(*(kept | new).items())


@cache
def _root():
    folder = tempfile.mkdtemp(prefix="stub-lab-")
    atexit.register(shutil.rmtree, folder)
    return folder


@cache
def _folder(*files):
    """A site-packages with these names and texts, since patches and commits read the library."""
    folder = Path(tempfile.mkdtemp(dir=_root()))
    for name, text in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def releases(changes, count=10):
    """1.0 to 1.9, where each has the source of the last change up to it."""
    history, source = {}, None
    for minor in range(count):
        source = history[f"1.{minor}"] = changes.get(f"1.{minor}", source)
    return history


def triage(
    lab,
    body,
    *comments,
    title="It is off",
    reported="1.5",
    package="shop",
    checkout=None,
    diagnosing=False,
    **options,
):
    """The triage of a report, on a lab or on a history's changes. `options` set the Request."""
    lab = StubLab(releases(lab)) if isinstance(lab, dict) else lab
    posts = tuple(Comment(text, f"user{n}") for n, text in enumerate(comments))
    said = f"{package} {reported}, " * bool(reported)
    thread = Thread("o/shop", 1, title, f"{body}\n\n{said}Python 3.11, Linux", "ann", posts)
    report = read_report(thread, package)
    request = Request(report, f"{title}\n{thread.body}", None, report.suggestions, (package,))
    request = replace(request, **{"others": others_code(thread)} | options)
    assessment = Assessment("o/shop", 1, title, "", Config(), "bug", report, request=request)
    evidence = reproduce(request, lab, checkout)
    if diagnosing and evidence.verdict == "reproduced":
        evidence = follow_up(request, evidence, lab, Config(), checkout=checkout)
    return compose(assessment, evidence)
