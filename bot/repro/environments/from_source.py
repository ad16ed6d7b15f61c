"""Builds wheels in the sandbox: from a source distribution, or from a tag that no index has."""

import shutil
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from bot.repro.environments.build_steps import build_step, failure_of
from bot.repro.environments.builder import Builder
from bot.repro.environments.installer import Installer
from bot.repro.environments.releases import Release
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.runs import Program, Progress, Run
from bot.repro.sandbox.cache import digest, make_folder, write_shared
from bot.repro.sandbox.launcher import Layout
from bot.repro.sandbox.pythons import fetch_python
from classifiers.reading.distributions import install_name

_BUILD_TOOLS = ("pip", "setuptools<70", "wheel<0.46", "flit-core", "hatchling")
_BACKENDS = (
    *("setuptools", "wheel", "setuptools-scm", "flit-core", "flit-scm", "hatchling", "hatch-vcs"),
    *("poetry-core", "poetry-dynamic-versioning", "pdm-backend", "pbr", "uv-build"),
)
# The sandbox has no .git, from which these tools would read the version.
_VERSION_VARIABLES = (
    *("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION"),
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
)
_BUILD_WITH_PIP = """
import os, sys

options = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
os.execv(sys.executable, [sys.executable, "-m", "pip", "wheel", "-w/output", *options, sys.argv[1]])
"""
_BUILD_WITH_BACKEND = """
import functools, importlib, os, shutil, sys

shutil.copytree("/input", "/tmp/source")
os.chdir("/tmp/source")
module, _, attribute = sys.argv[1].partition(":")
sys.path[:0] = map(os.path.abspath, sys.argv[2:])
names = filter(None, attribute.split("."))
functools.reduce(getattr, names, importlib.import_module(module)).build_wheel("/output")
"""


@dataclass(frozen=True)
class Source:
    commit: str
    write: Callable[[Path], None]  # puts its files in a folder
    trusted: bool  # its packaging files extend the allow-list


def build_wheel(installer: Installer, name: str, release: Release, minor: str) -> Path:
    """The wheel of a release that has only source. It is built once for each Python."""
    sandbox, cache, archive = installer.sandbox, installer.sandbox.cache, release.source
    label = f"{name}-{release.version}-{minor}"

    def build(draft: Path) -> None:
        assert archive
        file, folder = Path(archive.name).name, draft.with_name("source")
        write_shared(folder / file, installer.index.download(archive))
        layout = Layout(fetch_python(cache, minor), _build_tools(installer, minor))
        program = Program(_BUILD_WITH_PIP, (f"/input/{file}",))
        failed = f"{name} {release.version} has no wheel for Python {minor}, and building it failed"
        with build_step(sandbox, layout, program, folder) as (run, output):
            _take_wheel(run, output, name, make_folder(draft), failed)

    return next(cache.made_once(cache.path("wheels", label), f"wheel-{label}", build).glob("*.whl"))


def install_source(
    builder: Builder, spec: EnvironmentSpec, source: Source, python: str, progress: Progress
) -> Path:
    """A folder that holds the library alone. It is built once for each commit and Python."""
    sandbox, cache = builder.installer.sandbox, builder.installer.sandbox.cache
    label = digest(source.commit, spec.version, python)

    def install(draft: Path) -> None:
        progress(f"Building {spec.package} {spec.version} from its tag")
        source.write(folder := make_folder(draft.with_name("source")))
        requires, backend = _build_system(folder)
        allow = (*spec.allow, *_BACKENDS, *(each.name for each in requires if source.trusted))
        wanted = tuple(map(str, requires))
        needs = replace(spec, pins=(), companions=(), requirements=wanted, allow=allow)
        tools = builder.dependencies(needs, python, None, progress).site_packages
        variables = tuple((name, spec.version) for name in _VERSION_VARIABLES)
        layout = Layout(fetch_python(cache, python), tools, variables=variables)
        program = Program(_BUILD_WITH_BACKEND, backend)
        failed = f"Building {spec.package} {spec.version} failed"
        with build_step(sandbox, layout, program, folder, seconds=300) as (run, output):
            wheel = _take_wheel(run, output, install_name(spec.package), draft.parent, failed)
        builder.installer.unpack([wheel.as_uri()], layout.python, draft, "--no-deps")

    return cache.made_once(cache.path("sources", label), f"source-{label}", install)


def _build_tools(installer: Installer, minor: str) -> Path:
    cache, name = installer.sandbox.cache, f"build-tools-{minor}"
    tools = _BUILD_TOOLS if minor != "3.6" else _BUILD_TOOLS[:-1]
    install = partial(installer.unpack, tools, fetch_python(cache, minor))
    return cache.made_once(cache.path("programs", name), name, install)


def _take_wheel(run: Run, output: Path, name: str, folder: Path, failed: str) -> Path:
    """Copies the wheel that a build left into `folder`, or raises with `failed` and the cause.

    The build's own script wrote `output`, so links there are not trusted.
    """
    if run.outcome != "passed":
        raise EnvironmentUnavailable(f"{failed}: {failure_of(run)}")
    for path in output.glob("*.whl"):
        with suppress(ValueError):
            is_plain = path.is_file() and not path.is_symlink()
            if is_plain and parse_wheel_filename(path.name)[0] == name:
                return shutil.copyfile(path, folder / path.name)
    raise EnvironmentUnavailable(f"{failed}: it made no wheel of that name")


def _build_system(source: Path) -> tuple[list[Requirement], tuple[str, ...]]:
    """What the build needs, and its backend followed by the folders to import that from."""
    table = {}
    try:
        with suppress(FileNotFoundError):
            text = (source / "pyproject.toml").read_text("utf-8-sig")
            table = tomllib.loads(text).get("build-system", {})
        requires = [Requirement(line) for line in table.get("requires", ["setuptools"])]
        backend = table.get("build-backend", "setuptools.build_meta:__legacy__")
        if backend.startswith("setuptools"):
            requires.append(Requirement("wheel"))
        return requires, (backend, *map(str, table.get("backend-path", ())))
    except (ValueError, TypeError, AttributeError) as error:
        raise EnvironmentUnavailable(f"Its pyproject.toml can't be read: {error}") from error
