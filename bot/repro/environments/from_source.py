"""Builds and installs a library that no index has. Its build script runs in the sandbox."""

import shutil
import tomllib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from bot.repro.environments.build_steps import built_wheel, compile_bytecode, failure_of
from bot.repro.environments.builder import Builder
from bot.repro.environments.installer import repoint_commands
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.runs import Limits, Program, Progress
from bot.repro.sandbox.bubblewrap import Mount, hand_to_sandbox
from bot.repro.sandbox.cache import digest, make_folder
from bot.repro.sandbox.launcher import Layout
from bot.repro.sandbox.pythons import fetch_python
from classifiers.reading.distributions import install_name

_LIMITS = Limits(seconds=300)
_BACKENDS = (
    *("setuptools", "wheel", "setuptools-scm", "flit-core", "flit-scm", "hatchling", "hatch-vcs"),
    *("poetry-core", "poetry-dynamic-versioning", "pdm-backend", "pbr", "uv-build"),
)
# The sandbox has no .git, from which these tools would read the version.
_VERSION_VARIABLES = (
    *("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION"),
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
)
_BUILD = """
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
    day: date
    write: Callable[[Path], None]  # puts its files in a folder
    trusted: bool  # its packaging files extend the allow-list


def install_source(
    builder: Builder, spec: EnvironmentSpec, source: Source, python: str, progress: Progress
) -> Path:
    """A folder that holds the library alone. It is built once for each commit and Python."""
    sandbox, label = builder.installer.sandbox, digest(source.commit, spec.version, python)
    cache = sandbox.cache
    folder = cache.path("sources", label)
    with cache.lock(f"source-{label}"), cache.scratch() as work:
        if not folder.is_dir():
            progress(f"Building {spec.package} {spec.version} from its tag")
            source.write(make_folder(work / "source"))
            wheel = _build(builder, spec, source, python, work, progress)
            target, interpreter = work / "installed", fetch_python(cache, python)
            builder.installer.uv.install([wheel.as_uri()], python, target, "--no-deps")
            repoint_commands(target, interpreter)
            compile_bytecode(sandbox, interpreter, target)
            target.rename(cache.folder("sources") / label)
    return folder


def _build(
    builder: Builder,
    spec: EnvironmentSpec,
    source: Source,
    python: str,
    work: Path,
    progress: Progress,
) -> Path:
    sandbox = builder.installer.sandbox
    requires, backend = _build_system(work / "source")
    named = (requirement.name for requirement in requires if source.trusted)
    tools = replace(
        spec,
        pins=(),
        companions=(),
        requirements=tuple(map(str, requires)),
        allow=(*spec.allow, *_BACKENDS, *named),
    )
    site_packages = builder.dependencies(tools, python, None, progress).site_packages
    variables = tuple((name, spec.version) for name in _VERSION_VARIABLES)
    with sandbox.cache.scratch() as output:
        hand_to_sandbox(output)
        mounts = Mount(work / "source", "/input"), Mount(output, "/output", writable=True)
        layout = Layout(fetch_python(sandbox.cache, python), site_packages, mounts, variables)
        run = sandbox.run(layout, Program(_BUILD, backend), _LIMITS)
        wheel = built_wheel(output, install_name(spec.package))
        if run.outcome != "passed" or wheel is None:
            why = failure_of(run) if run.outcome != "passed" else "it made no wheel of that name"
            raise EnvironmentUnavailable(f"Building {spec.package} {spec.version} failed: {why}")
        return Path(shutil.copyfile(wheel, work / wheel.name))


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
    except (ValueError, TypeError, AttributeError, InvalidRequirement) as error:
        raise EnvironmentUnavailable(f"Its pyproject.toml can't be read: {error}") from error
