"""What the sandbox and the trace add to a run, and what the fork server saves.

usage: sandbox.py [--rounds N]
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.lab import Lab
from bot.repro.runs import Limits, Program, Watch
from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.repro.sandbox.launcher import VARIABLES
from bot.repro.sandbox.pythons import fetch_python
from bot.repro.sandbox.session import MOST_CORES

FIT = """
import numpy as np
import tensorflow as tf

model = tf.keras.Sequential([tf.keras.layers.Dense(4), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(np.ones((32, 3)), np.ones((32, 1)), verbose=0)
"""


def bare(environment, script):
    """The same interpreter and packages with no sandbox. The script is this file's own."""
    python = fetch_python(Cache(default_cache_folder()), environment.python)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "script.py").write_text(script)
        subprocess.run(
            [python.folder / "bin/python3", "script.py"],
            cwd=folder,
            env=VARIABLES | {"HOME": folder, "PYTHONPATH": str(environment.site_packages)},
            capture_output=True,
            check=True,
        )


def passed(run):
    if run.outcome != "passed":
        raise SystemExit(f"The script did not pass: {run}")


def medians(rounds, *ways):
    """Takes turns, so that a change in the machine's load falls on every way alike."""
    times = [[] for _ in ways]
    for _ in range(rounds + 1):
        for way, taken in zip(ways, times, strict=True):
            started = time.perf_counter()
            way()
            taken.append(time.perf_counter() - started)
    return [statistics.median(taken[1:]) for taken in times]


def report(name, seconds, baseline, target):
    holds = seconds / baseline <= target
    print(
        f"{name}: {seconds:.2f} s against {baseline:.2f} s = {seconds / baseline:.2f}x "
        f"(target {target}x) {'ok' if holds else 'MISS'}"
    )
    return holds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:MOST_CORES])
    lab, limits = Lab(), Limits()
    environment = lab.environment(EnvironmentSpec("tensorflow", "2.15.1", "3.11"), print)
    with lab.warm(environment, limits) as server:
        plain, fresh, traced, forked = medians(
            rounds,
            lambda: bare(environment, FIT),
            lambda: passed(lab.run(environment, Program(FIT), limits)),
            lambda: passed(lab.run(environment, Program(FIT, watch=Watch()), limits)),
            lambda: passed(server.run(Program(FIT))),
        )
    empty_plain, empty_fresh = medians(
        3 * rounds,
        lambda: bare(environment, ""),
        lambda: passed(lab.run(environment, Program(""), limits)),
    )
    print(f"TensorFlow 2.15.1, import and a small fit; medians of {rounds}")
    results = [
        report("Sandboxed run against bare python", fresh, plain, 1.2),
        report("Traced run against a plain one", traced, fresh, 1.1),
        report("Forked run against a fresh one", forked, fresh, 0.3),
    ]
    print(f"Fixed cost, on an empty script: {(empty_fresh - empty_plain) * 1000:.0f} ms")
    raise SystemExit(not all(results))


if __name__ == "__main__":
    main()
