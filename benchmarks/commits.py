"""Times a search of 1,000 commits beside `git bisect run` with `pip install .` at each step.

usage: python benchmarks/commits.py [ROUNDS]

The library is made here: 40 modules, with the bug brought in at two thirds of its history. The
bot's time is that of a whole reproduction, with its two releases already built. The other's is that
of the bisection alone, in a virtual environment that is already made.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from bot.config import Config, Run
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.store.database import open_database
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.thread import Thread

NAME, COMMITS, MODULES, BREAKING = "reprobot-benchmark-tally", 1000, 40, 667
PROJECT = f'[project]\nname = "{NAME}"\nversion = "1"\n'
SCRIPT = "import tally\nprint(tally.half(4))\n"
REPORT = f"""It crashes with {NAME} 1.1 on Python 3.11.

```python
{SCRIPT}```

```
ZeroDivisionError: division by zero
```"""


def make_history(folder):
    def module(number, divisor="2"):
        return f"CHANGE = {number}\n\ndef half(n):\n    return n / {divisor}\n"

    imports = "".join(f"from tally import part{n}\n" for n in range(MODULES))
    first = {f"src/tally/part{n}.py": module(0) for n in range(MODULES)}
    first |= {"pyproject.toml": PROJECT, "src/tally/__init__.py": imports + "half = part27.half\n"}
    stream = []
    for number in range(COMMITS + 1):
        divisor = "(n % 2)" if number >= BREAKING else "2"
        files = {f"src/tally/part{number % MODULES}.py": module(number, divisor)}
        message = f"Change a part (#{number})"
        stream.append(f"commit refs/heads/main\nmark :{number + 1}")
        stream.append(f"committer A <a@example.invalid> {1_720_000_000 + number} +0000")
        stream.append(f"data {len(message)}\n{message}")
        for path, text in (files if number else first).items():
            stream.append(f"M 644 inline {path}\ndata {len(text)}\n{text}")
    stream += ["reset refs/tags/v1.0\nfrom :1", f"reset refs/tags/v1.1\nfrom :{COMMITS + 1}\n"]
    git(folder, "init", "-b", "main")
    git(folder, "fast-import", given="\n".join(stream))
    git(folder, "reset", "--hard")


def git(folder, *arguments, given=None):
    command = ["git", "-C", folder, *arguments]
    return subprocess.run(command, input=given, capture_output=True, text=True, check=True).stdout


def with_reprobot(request, clone):
    assert reproduce(request, Lab(), clone).broke_by.pull_request == BREAKING


def with_git_bisect(clone, python):
    # Without the clean, setuptools would reuse the last commit's build folder.
    step = f"git clean -qfdx && {python} -m pip install -q . && {python} -c '{SCRIPT}'"
    git(clone, "bisect", "start", "v1.1", "v1.0")
    assert (
        f"(#{BREAKING})" in git(clone, "bisect", "run", "sh", "-c", step).partition("first bad")[2]
    )
    git(clone, "bisect", "reset")


def timed(work):
    def cpu():
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    began, used = time.monotonic(), cpu()
    work()
    return time.monotonic() - began, cpu() - used


def main(rounds):
    with tempfile.TemporaryDirectory() as name, open_database(f"sqlite:///{name}/db") as db:
        clone, venv = Path(name, "tally"), Path(name, "venv")
        clone.mkdir()
        make_history(clone)
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        thread = Thread("o/tally", 1, "Bug: half crashes", REPORT, "ann")
        project = Project(Config(package=NAME, run=Run(budget=1800)))
        ours = partial(with_reprobot, assess(thread, project, Knowledge(db)).request, clone)
        theirs = partial(with_git_bisect, clone, venv / "bin/python")
        print("reprobot, first time: {:.1f} s, {:.1f} s of CPU".format(*timed(ours)), flush=True)
        pairs = [(timed(ours), timed(theirs)) for _ in range(rounds)]
    for place, clock in enumerate(("wall", "CPU")):
        bot, other = (statistics.median(pair[side][place] for pair in pairs) for side in (0, 1))
        print(f"{clock}: reprobot {bot:.1f} s, git bisect {other:.1f} s, ratio {bot / other:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 3)
