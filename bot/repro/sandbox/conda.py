"""Fetches bubblewrap and Python interpreters from conda-forge, without root."""

import asyncio
import os
import re
import subprocess
import sys
from pathlib import Path

from bot.errors import ReprobotError
from bot.repro.sandbox.cache import Cache

_FETCH_SECONDS = 900


class FetchError(ReprobotError):
    """A program could not be had from conda-forge."""


def fetch_program(cache: Cache, name: str, specs: list[str], runs_at: str | None = None) -> Path:
    """The folder that holds `specs`, installed on first use. `runs_at` is where it gets mounted."""
    prefix = cache.path("programs", name)

    def install(draft: Path) -> None:
        # A process of its own gives the installer a umask and an event loop that aren't ours.
        folders = [draft, runs_at or prefix, cache.folder("conda")]
        command = [sys.executable, "-P", "-m", __name__, *map(str, folders), *specs]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, umask=0o022, timeout=_FETCH_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise FetchError(f"Fetching {name} from conda-forge took too long.") from None
        if done.returncode:
            cause = without_addresses(done.stderr)[-300:]
            raise FetchError(f"Could not fetch {name} from conda-forge: {cause}")

    return cache.made_once(prefix, f"program-{name}", install)


def without_addresses(message: str) -> str:
    """A tool's complaint on one line. A mirror's address may hold a password, so none is kept."""
    return " ".join(re.sub(r"\b[a-z+]{2,12}://[^\s)`]+", "<address>", message).split())


async def _install(prefix: str, runs_at: str, downloads: str, *specs: str) -> None:
    import rattler

    records = await rattler.solve(
        [os.environ.get("REPROBOT_CONDA_CHANNEL") or "conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=Path(downloads, "repodata")),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        cache_dir=Path(downloads, "packages"),
        alternative_target_prefix=runs_at,
        execute_link_scripts=False,
        show_progress=False,
    )


if __name__ == "__main__":
    try:
        asyncio.run(_install(*sys.argv[1:]))
    except Exception as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # the installer's threads can outlive the interpreter, and crash its exit
