"""The steps of a build that start an environment's interpreter, and so run in the sandbox."""

import os
import re
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from packaging.utils import parse_wheel_filename

from bot.repro.environments.index import Index
from bot.repro.environments.releases import Release
from bot.repro.environments.spec import EnvironmentUnavailable, TemporaryFailure
from bot.repro.environments.uv import Uv
from bot.repro.runs import Limits, Program, Run
from bot.repro.sandbox.bubblewrap import Mount, hand_to_sandbox
from bot.repro.sandbox.cache import is_root, make_folder
from bot.repro.sandbox.launcher import Layout, Sandbox
from bot.repro.sandbox.pythons import Python, fetch_python
from classifiers.reading.distributions import modules_of

_LIMITS = Limits(seconds=600)
_BUILD_TOOLS = ("pip", "setuptools<70", "wheel<0.46", "flit-core", "hatchling")
# Half of the files in a scientific library are tests, which no report imports.
_TESTS = re.compile(r"(^|/)(tests|benchmarks)/|_test\.py$")

_COMPILE = """
import importlib.util, multiprocessing, os, py_compile, warnings

def compile_one(name):
    try:
        target = importlib.util.cache_from_source("/output/" + name)
        py_compile.compile("/input/" + name, target, name, doraise=True)
    except Exception:
        pass  # a template, or code for another Python

warnings.simplefilter("ignore")
names = open("sources.txt", encoding="utf-8").read().splitlines()
with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
    pool.map(compile_one, names, 32)
"""
_BUILD = """
import os, sys

options = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
os.execv(sys.executable, [sys.executable, "-m", "pip", "wheel", "-w/output", *options, sys.argv[1]])
"""
_IMPORT = """
import importlib, sys

for name in sys.argv[1:]:
    importlib.import_module(name)
"""
_LIST = """
for module in list(sys.modules.values()):
    print(str(getattr(module, "__dict__", {}).get("__file__")).partition("site-packages/")[2])
"""


def compile_bytecode(
    sandbox: Sandbox, python: Python, site_packages: Path, only: Iterable[str] | None = None
) -> None:
    """Compiles the installed packages. Without that, a run of TensorFlow takes twice as long."""
    names = (path.relative_to(site_packages).as_posix() for path in site_packages.rglob("*.py"))
    sources = [name for name in (names if only is None else only) if not _TESTS.search(name)]
    if not sources:
        return
    with sandbox.cache.scratch() as output:
        hand_to_sandbox(output)
        mounts = Mount(site_packages, "/input"), Mount(output, "/output", writable=True)
        program = Program(_COMPILE, helpers={"sources.txt": "\n".join(sources)})
        run = sandbox.run(Layout(python, mounts=mounts), program, _LIMITS)
        if run.outcome != "passed":
            raise TemporaryFailure(f"Its packages could not be compiled: {failure_of(run)}")
        for compiled in list(output.rglob("*.pyc")):
            target = site_packages / compiled.relative_to(output)
            make_folder(target.parent)
            if is_root():
                os.chown(compiled, 0, 0, follow_symlinks=False)
            compiled.replace(target)


def try_imports(sandbox: Sandbox, layout: Layout, modules: Sequence[str]) -> Run:
    return sandbox.run(layout, Program(_IMPORT, tuple(modules)), Limits(seconds=180))


def loaded_files(sandbox: Sandbox, layout: Layout, package: str) -> set[str]:
    """The files under site-packages that importing a library loads."""
    run = sandbox.run(layout, Program(_IMPORT + _LIST, modules_of(package)[:1]), Limits(180))
    return set(run.stdout.split())


def build_wheel(
    sandbox: Sandbox, uv: Uv, index: Index, name: str, release: Release, minor: str
) -> Path:
    """Builds a release that has only source, once for each Python."""
    cache = sandbox.cache
    label = f"{name}-{release.version}-{minor}"
    folder = cache.path("wheels", label)
    with cache.lock(f"wheel-{label}"), cache.scratch() as work, cache.scratch() as output:
        if not folder.is_dir():
            assert release.source
            source = work / Path(release.source.name).name
            source.write_bytes(index.download(release.source))
            source.chmod(0o644)
            hand_to_sandbox(output)
            mounts = Mount(work, "/input"), Mount(output, "/output", writable=True)
            layout = Layout(fetch_python(cache, minor), _build_tools(sandbox, uv, minor), mounts)
            run = sandbox.run(layout, Program(_BUILD, (f"/input/{source.name}",)), _LIMITS)
            wheel = built_wheel(output, name)
            if run.outcome != "passed" or wheel is None:
                raise EnvironmentUnavailable(
                    f"{name} {release.version} has no wheel for Python {minor}, and building one "
                    f"failed: {failure_of(run)}"
                )
            shutil.copyfile(wheel, make_folder(work / "built") / wheel.name)
            (work / "built").rename(cache.folder("wheels") / label)
    return next(folder.glob("*.whl"))


def failure_of(run: Run) -> str:
    """How a run went wrong, on one line."""
    if run.raised:
        words = f"{run.raised.type}: {run.raised.message}"
    elif run.limit:
        words = f"it hit the limit of {run.limit}"
    else:
        words = run.signal or (run.stderr.strip().splitlines() or ["no message"])[-1]
    return " ".join(words.split())[:300]


def built_wheel(output: Path, name: str) -> Path | None:
    """The wheel that a build left. Its script wrote the folder, so links there are not trusted."""
    for path in output.glob("*.whl"):
        with suppress(ValueError):
            if (
                path.is_file()
                and not path.is_symlink()
                and parse_wheel_filename(path.name)[0] == name
            ):
                return path
    return None


def _build_tools(sandbox: Sandbox, uv: Uv, minor: str) -> Path:
    cache = sandbox.cache
    folder = cache.path("programs", f"build-tools-{minor}")
    with cache.lock(folder.name), cache.scratch() as work:
        if not folder.is_dir():
            tools = _BUILD_TOOLS if minor != "3.6" else _BUILD_TOOLS[:-1]
            uv.install(tools, minor, work / "tools")
            compile_bytecode(sandbox, fetch_python(cache, minor), work / "tools")
            (work / "tools").rename(folder)
    return folder
