"""Sends every issue through `reprobot triage --no-run`: none may crash it or take a second.

usage: every_issue.py FILE...
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

TARGET_SECONDS = 1.0


def gaps(file: str, home: str) -> tuple[list[float], int]:
    """The time between consecutive answers, which leaves out start-up; and how many went wrong."""
    command = [
        str(Path(sys.executable).with_name("reprobot")),
        "triage",
        file,
        "--json",
        "--no-run",
    ]
    environment = os.environ | {"REPROBOT_HOME": home}
    moments, failures = [], 0
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        for line in process.stdout or ():
            moments.append(time.perf_counter())
            failures += any("Error" in p["reason"] for p in json.loads(line)["problems"])
    return [after - before for before, after in pairwise(moments)], failures + process.returncode


def main(files: list[str]) -> bool:
    times, failures = [], 0
    with tempfile.TemporaryDirectory() as home:
        for file in files:
            more, failed = gaps(file, home)
            times += more
            failures += failed
    holds = not failures and max(times) < TARGET_SECONDS
    print(
        f"{len(times) + len(files):,} issues, {failures} failures; median "
        f"{statistics.median(times) * 1000:.1f} ms, slowest {max(times):.2f} s, "
        f"target {TARGET_SECONDS:.0f} s: {'ok' if holds else 'MISS'}"
    )
    return holds


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]) if sys.argv[1:] else __doc__)
