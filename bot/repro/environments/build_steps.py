"""The steps of a build that start an environment's interpreter, and so run in the sandbox."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bot.repro.environments.spec import TemporaryFailure
from bot.repro.runs import Limits, Program, Run
from bot.repro.sandbox.bubblewrap import Mount, hand_to_sandbox
from bot.repro.sandbox.cache import is_root, make_folder
from bot.repro.sandbox.launcher import Layout, Sandbox
from bot.repro.sandbox.pythons import Python
from classifiers.reading.distributions import modules_of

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
_IMPORT = """
import importlib, sys

for name in sys.argv[1:]:
    importlib.import_module(name)
"""
_LIST = """
for module in list(sys.modules.values()):
    print(str(getattr(module, "__dict__", {}).get("__file__")).partition("site-packages/")[2])
"""


@contextmanager
def build_step(
    sandbox: Sandbox, layout: Layout, program: Program, source: Path, seconds: int = 600
) -> Iterator[tuple[Run, Path]]:
    """Runs a program with `source` at /input. Yields the run, and the folder that was /output."""
    with sandbox.cache.scratch() as output:
        hand_to_sandbox(output)
        mounts = Mount(source, "/input"), Mount(output, "/output", writable=True)
        yield sandbox.run(replace(layout, mounts=mounts), program, Limits(seconds)), output


def compile_bytecode(
    sandbox: Sandbox, python: Python, site_packages: Path, only: Iterable[str] | None = None
) -> None:
    """Compiles the installed packages. Without that, a run of TensorFlow takes twice as long."""
    names = (path.relative_to(site_packages).as_posix() for path in site_packages.rglob("*.py"))
    sources = [name for name in (names if only is None else only) if not _TESTS.search(name)]
    if not sources:
        return
    program = Program(_COMPILE, helpers={"sources.txt": "\n".join(sources)})
    with build_step(sandbox, Layout(python), program, site_packages) as (run, output):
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


def failure_of(run: Run) -> str:
    """How a run went wrong, on one line."""
    if run.raised:
        words = f"{run.raised.type}: {run.raised.message}"
    elif run.limit:
        words = f"it hit the limit of {run.limit}"
    else:
        words = run.signal or (run.stderr.strip().splitlines() or ["no message"])[-1]
    return " ".join(words.split())[:300]
