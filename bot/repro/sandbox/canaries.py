"""Proves that the sandbox holds, before any code from an issue is run in it."""

import json
import socket
import sys

from bot.repro.runs import Limits, Program
from bot.repro.sandbox.bubblewrap import find_bubblewrap
from bot.repro.sandbox.cache import Cache
from bot.repro.sandbox.conda import FetchError
from bot.repro.sandbox.errors import SandboxUnavailable
from bot.repro.sandbox.launcher import VARIABLES, Layout, Sandbox
from bot.repro.sandbox.pythons import fetch_python, fetched_pythons

_FIRST_PYTHON = "3.11"
_NAMESPACE_ADVICE = (
    " It needs unprivileged user namespaces, which containers and Ubuntu's AppArmor policy "
    "often deny; docs/security.md says how to allow them."
)
_PROBE = """
import json, os, socket, sys

canary, port, expected = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
status = dict(line.split(":", 1) for line in open("/proc/self/status"))
print(json.dumps({
    "sees the host's files": os.path.exists(canary),
    "reaches the host's network": socket.socket().connect_ex(("127.0.0.1", port)) == 0,
    "sees the host's variables": bool(set(os.environ) - set(expected)),
    "sees the host's processes": os.getppid() != 1,
    "can write outside /tmp": not all(
        os.statvfs(path).f_flag & os.ST_RDONLY for path in ("/", "/usr/lib", sys.prefix)
    ),
    "has privileges": os.getuid() == 0 or int(status["CapEff"], 16) != 0,
    "has no system-call filter": int(status["Seccomp"]) != 2,
}))
"""


def require_linux() -> None:
    system: str = sys.platform
    if system != "linux":
        name = {"darwin": "macOS", "win32": "Windows"}.get(system, system)
        raise SandboxUnavailable(
            f"The sandbox needs Linux, and this is {name}. Running code from issues is off; "
            "labels, links, known errors and questions still work."
        )


def proven_sandbox(cache: Cache) -> Sandbox:
    require_linux()
    try:
        sandbox = Sandbox(cache, find_bubblewrap(cache))
        python = fetch_python(cache, (fetched_pythons(cache) or [_FIRST_PYTHON])[-1])
        prove(sandbox, Layout(python))
    except FetchError as error:
        raise SandboxUnavailable(str(error)) from error
    except OSError as error:
        raise SandboxUnavailable(
            f"The cache folder can't be used ({error.strerror}). Set REPROBOT_CACHE to another."
        ) from error
    return sandbox


def prove(sandbox: Sandbox, layout: Layout) -> None:
    with sandbox.cache.scratch() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        canary = folder / "canary"
        canary.touch()
        expected = (*VARIABLES, "PATH", "PWD", "LC_CTYPE")
        arguments = (str(canary), str(listener.getsockname()[1]), *expected)
        try:
            run = sandbox.run(layout, Program(_PROBE, arguments), Limits())
        except SandboxUnavailable as error:
            if "bwrap:" not in str(error):
                raise
            raise SandboxUnavailable(f"{error}.{_NAMESPACE_ADVICE}") from error
    if run.outcome != "passed":
        raise SandboxUnavailable(f"The sandbox's check failed: {run.limit or run.stderr[-400:]}")
    if leaks := [leak for leak, found in json.loads(run.stdout).items() if found]:
        raise SandboxUnavailable(f"The sandbox {' and '.join(leaks)}, so no code will be run.")
