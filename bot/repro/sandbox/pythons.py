"""The interpreters that run in the sandbox."""

from dataclasses import dataclass
from pathlib import Path

from bot.repro.sandbox.cache import Cache
from bot.repro.sandbox.conda import fetch_program

PREFIX = "/opt/python"


@dataclass(frozen=True)
class Python:
    minor: str  # such as 3.11
    folder: Path

    @property
    def executable(self) -> str:
        """The path inside the sandbox."""
        return f"{PREFIX}/bin/python{self.minor}"

    @property
    def site_packages(self) -> str:
        """The path inside the sandbox."""
        usual = f"lib/python{self.minor}/site-packages"
        unversioned = "lib/python/site-packages"
        return f"{PREFIX}/{unversioned if (self.folder / unversioned).is_dir() else usual}"


def python_spec(minor: str) -> str:
    """The ordinary build: not PyPy's, nor the free-threaded one."""
    return f"python {minor}.* " + (f"*_cp3{minor[2:]}" if int(minor[2:]) >= 13 else "*_cpython")


def fetch_python(cache: Cache, minor: str) -> Python:
    # Wheels expect the C++ and OpenMP runtimes, which a slim machine lacks.
    specs = [python_spec(minor), "libstdcxx-ng", "libgomp"]
    return Python(minor, fetch_program(cache, f"python-{minor}", specs, runs_at=PREFIX))


def fetched_pythons(cache: Cache) -> list[str]:
    found = (path.name.removeprefix("python-") for path in cache.path("programs").glob("python-*"))
    return sorted(found, key=lambda minor: int(minor[2:]))
