"""How long `reprobot --help` takes, beside an interpreter that does nothing."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

TARGET_SECONDS = 0.3
RUNS = 21


def median_seconds(*command: str) -> float:
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> bool:
    bare = median_seconds(sys.executable, "-c", "pass")
    ours = median_seconds(str(Path(sys.executable).with_name("reprobot")), "--help")
    holds = ours < TARGET_SECONDS
    print(
        f"reprobot --help: {ours:.3f} s (bare Python {bare:.3f} s), "
        f"target {TARGET_SECONDS} s: {'ok' if holds else 'MISS'}"
    )
    return holds


if __name__ == "__main__":
    sys.exit(not main())
