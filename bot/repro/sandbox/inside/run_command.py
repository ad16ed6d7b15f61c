"""Runs one of the report's command lines."""

import os
import shlex
import subprocess
import sys


def run_command(line: str, **variables: str) -> int:
    words = shlex.split(line)
    words[0] = sys.executable if words[0] == "python" else words[0]
    return subprocess.call(words, env=dict(os.environ, **variables))
