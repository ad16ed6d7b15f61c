"""Finds bubblewrap, and starts it with the walls that every run has."""

import os
import shutil
import stat
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.repro.sandbox.cache import Cache, is_root
from bot.repro.sandbox.conda import FetchError, fetch_program
from bot.repro.sandbox.errors import SandboxUnavailable
from bot.repro.sandbox.seccomp import seccomp_filter

NOBODY = 65534
DISK_MB = 1024
_SHARED_MEMORY_MB = 256

# Not all of /usr: applications and their secrets are often kept in /usr/local and /usr/src.
_SYSTEM = (
    *("/bin", "/sbin", "/lib", "/lib64"),
    *("/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/usr/include", "/usr/share"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/sys/devices/system/cpu"),
)
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"),
    *("--uid", str(NOBODY), "--gid", str(NOBODY), "--hostname", "sandbox"),
    *("--die-with-parent", "--new-session", "--as-pid-1", "--clearenv"),
    *("--proc", "/proc", "--dev", "/dev"),
    *("--size", str(DISK_MB << 20), "--tmpfs", "/tmp"),
    *("--size", str(_SHARED_MEMORY_MB << 20), "--tmpfs", "/dev/shm"),
)


@dataclass(frozen=True)
class Mount:
    source: Path  # in the cache
    target: str
    writable: bool = False


def find_bubblewrap(cache: Cache) -> Path:
    """The system's, if it is recent enough; else conda-forge's."""
    installed = shutil.which("bwrap")
    if installed and _is_usable(Path(installed)):
        return Path(installed)
    try:
        return fetch_program(cache, "bubblewrap", ["bubblewrap >=0.8"]) / "bin/bwrap"
    except FetchError as error:
        raise SandboxUnavailable(f"Install bubblewrap 0.8 or newer. {error}") from error


def hand_to_sandbox(folder: Path) -> None:
    """Opens a folder to the sandbox's user, and to nobody else."""
    folder.chmod(0o700)
    if is_root():
        os.chown(folder, NOBODY, NOBODY)


def start(
    bubblewrap: Path,
    cache: Cache,
    command: Sequence[str],
    mounts: Sequence[Mount],
    variables: Mapping[str, str],
    channel: int,
) -> subprocess.Popen[bytes]:
    rules, writer = os.pipe()
    try:
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(seccomp_filter())
        arguments = [str(bubblewrap), *_ISOLATION, "--seccomp", str(rules), *_system_mounts()]
        for mount in mounts:
            kind = "--bind" if mount.writable else "--ro-bind"
            arguments += [kind, str(mount.source), mount.target]
        for name, value in variables.items():
            arguments += ["--setenv", name, value]
        arguments += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp", "--"]
        # Started by root, the sandbox would read root's files and ignore the process limit.
        closed = _closed_ancestor(cache.root) if is_root() else None
        user = NOBODY if is_root() and not closed else None
        return subprocess.Popen(
            [*(_way_through(bubblewrap, closed, cache) if closed else ()), *arguments, *command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=(rules, channel),
            env={},
            cwd="/",
            user=user,
            group=user,
            extra_groups=[] if user else None,
            umask=0o022,
            start_new_session=True,  # or Ctrl-C would look like the end of a run
        )
    finally:
        os.close(rules)


def _is_usable(bubblewrap: Path) -> bool:
    real = bubblewrap.resolve()
    if real.stat().st_mode & stat.S_ISUID or (is_root() and _closed_ancestor(real.parent)):
        return False
    return b"--disable-userns" in subprocess.run([real, "--help"], capture_output=True).stdout


def _system_mounts() -> list[str]:
    arguments = []
    for name in _SYSTEM:
        path = Path(name)
        if path.is_symlink():
            arguments += ["--symlink", str(path.readlink()), name]
        elif path.exists():
            arguments += ["--ro-bind", name, name]
    return arguments


def _closed_ancestor(path: Path) -> Path | None:
    folders = [*reversed(path.parents), path]
    return next((folder for folder in folders if not folder.stat().st_mode & stat.S_IXOTH), None)


def _way_through(bubblewrap: Path, closed: Path, cache: Cache) -> list[str]:
    """A command prefix that drops root, in a private view in which only the cache is opened."""
    setpriv = shutil.which("setpriv")
    if not setpriv:
        raise SandboxUnavailable(
            f"The sandbox's user can't enter {closed}. Point REPROBOT_CACHE at a folder whose "
            "parents everyone can enter, or install setpriv (util-linux)."
        )
    contents = cache.path()
    return [
        *(str(bubblewrap), "--die-with-parent", "--dev-bind", "/", "/", "--tmpfs", str(closed)),
        *("--dir", str(contents), "--bind", str(contents), str(contents), "--"),
        *(setpriv, f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", "--"),
    ]
