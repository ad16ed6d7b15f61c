"""Runs one of the report's command lines, and prints each file that it rewrites."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def run_command(line: str, **variables: str) -> int:
    words = shlex.split(line)
    words[0] = sys.executable if words[0] == "python" else words[0]
    before = _texts()
    status = subprocess.call(words, env=dict(os.environ, **variables))
    for name, text in _texts().items():
        if text != before.get(name) and (name in before or name in line):
            print(f"==> {name} <==\n{text}", end="", flush=True)
    return status


def _texts() -> "dict[str, str]":
    found = {}
    for path in sorted(Path().glob("*.*"))[:50] + sorted(Path().glob("[!._]*/*.*"))[:50]:
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size < 20000:
                found[path.as_posix()] = path.read_text("utf-8")
    return found
