"""Installs the last commit as a user would, outside the checkout, and runs `demo` and `serve`.

usage: install.py [--python 3.11 3.12 3.13] [--method wheel git]

Run as root, it tries each installation as root and as an ordinary user. Root keeps its usual cache;
the ordinary user starts from an empty one. Each installation takes a minute or two.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import requests

from bot.repro.sandbox.cache import Cache, is_root
from bot.repro.sandbox.conda import fetch_program
from bot.repro.sandbox.pythons import python_spec

CHECKOUT = Path(__file__).resolve().parent.parent
ORDINARY_USER = 61000  # needs no account
# How this machine reaches its package index. Nothing else is passed on.
CONNECTION = ("PIP_", "UV_", "SSL_", "REQUESTS_CA", "HTTP_", "HTTPS_", "NO_PROXY", "REPROBOT_CONDA")


class CheckError(Exception):
    pass


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1800, **options)
    if done.returncode:
        raise CheckError(f"{command[1:3]} exited with {done.returncode}: {done.stderr[-1500:]}")
    return done.stdout


def source_for(method, work):
    if method == "git":
        return f"git+{CHECKOUT.as_uri()}"
    call("git", "clone", CHECKOUT, work / "clone")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", work / "dist", work / "clone")
    shutil.rmtree(work / "clone")
    return next((work / "dist").glob("*.whl"))


def install(work, minor, source):
    """Uses conda-forge's Python, since the machine's own may be closed to other users."""
    python = fetch_program(Cache(work / "pythons"), minor, [python_spec(minor)])
    venv = work / "venv"
    call(python / "bin/python3", "-m", "venv", "--clear", venv)
    call(venv / "bin/pip", "install", source, cwd=work)
    if next(venv.glob("lib/*/site-packages/data"), None):
        raise CheckError("a folder named data landed in site-packages")
    return venv / "bin/reprobot"


def options_for(user, work):
    home = work / f"home-{user}"
    home.mkdir(mode=0o700, exist_ok=True)
    variables = {
        name: value for name, value in os.environ.items() if name.upper().startswith(CONNECTION)
    }
    variables |= {"HOME": str(home), "USER": f"user{user}", "PATH": "/usr/bin:/bin"}
    if user == os.geteuid():
        return {"cwd": home, "env": variables}
    os.chown(home, user, user)
    return {"cwd": home, "env": variables, "user": user, "group": user, "extra_groups": []}


def check_demo(reprobot, options):
    output = call(reprobot, "demo", **options)
    if "Reproduced" not in output:
        raise CheckError(f"the demo reproduced nothing: {output[-1500:]}")


def check_serve(reprobot, options):
    command = [reprobot, "serve", "--port", "0"]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **streams, **options) as server:
        try:
            said = ""
            while "Sign in: " not in (line := server.stdout.readline()):
                if not line:
                    raise CheckError(f"serve ended: {said[-1500:]}")
                said += line
            with requests.Session() as browser:
                browser.trust_env = False
                link = line.partition("Sign in: ")[2].strip()
                page = browser.get(link, timeout=60)
                health = browser.get(requests.compat.urljoin(link, "/healthz"), timeout=60)
            if (page.status_code, health.status_code) != (200, 200):
                raise CheckError(f"the dashboard gave {page}, and /healthz {health}")
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.communicate(timeout=60)
            server.kill()
    if server.returncode:
        raise CheckError(f"serve exited with {server.returncode} on SIGTERM")


def attempt(name, step, *arguments):
    started = time.monotonic()
    try:
        result = step(*arguments) or True
    except (CheckError, OSError, subprocess.TimeoutExpired) as error:
        print(f"{name}: MISS\n{error}", flush=True)
        return None
    print(f"{name}: ok in {time.monotonic() - started:.0f} s", flush=True)
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", nargs="+", default=["{}.{}".format(*sys.version_info)])
    parser.add_argument("--method", nargs="+", choices=["wheel", "git"], default=["wheel"])
    arguments = parser.parse_args()
    users = {"root": 0, "user": ORDINARY_USER} if is_root() else {"user": os.geteuid()}
    os.umask(0o022)
    results = []
    with tempfile.TemporaryDirectory(prefix="reprobot-install-") as folder:
        work = Path(folder)
        work.chmod(0o755)
        for method in arguments.method:
            source = source_for(method, work)
            for minor in arguments.python:
                name = f"{method}, Python {minor}"
                reprobot = attempt(f"{name}, install", install, work, minor, source)
                results.append(reprobot)
                for who, user in users.items() if reprobot else ():
                    for command, check in (("demo", check_demo), ("serve", check_serve)):
                        label = f"{name}, {command} as {who}"
                        results.append(attempt(label, check, reprobot, options_for(user, work)))
    print(f"{sum(map(bool, results))}/{len(results)} steps hold (target: all)")
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
