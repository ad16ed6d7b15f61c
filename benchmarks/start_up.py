"""How long `reprobot --help` and a small report take, beside an interpreter that does nothing."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPORT = """# A version with a space is refused
packaging 23.1, Python 3.11, Linux

```python
from packaging import version
version.parse("release 7")
```
```
packaging.version.InvalidVersion: Invalid version: 'release 7'
```
"""
RUNS = 11


def median_seconds(*command: str) -> float:
    """The first run, which builds what is cached, is left out."""
    times = []
    with tempfile.TemporaryDirectory() as home:
        variables = os.environ | {"REPROBOT_HOME": home}
        for _ in range(RUNS + 1):
            start = time.perf_counter()
            subprocess.run(
                command, check=True, capture_output=True, input=REPORT.encode(), env=variables
            )
            times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def main() -> bool:
    reprobot, holds = str(Path(sys.executable).with_name("reprobot")), []
    print(f"bare Python: {median_seconds(sys.executable, '-c', 'pass'):.3f} s")
    for arguments, target in (("--help", 0.3), ("triage - --no-bisect --no-diagnose", 1.5)):
        seconds = median_seconds(reprobot, *arguments.split())
        holds.append(seconds <= target)
        print(f"{arguments}: {seconds:.2f} s (at most {target}) {'ok' if holds[-1] else 'MISS'}")
    return all(holds)


if __name__ == "__main__":
    sys.exit(not main())
