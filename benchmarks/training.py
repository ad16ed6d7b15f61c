"""Times `reprobot import` and `reprobot train` on a real history, and on a tenth of it.

usage: training.py FILE...

The files hold one repository's issues, about 32,000 for the targets. Plain TF-IDF is fitted to the
same text for comparison. Linux only, for the peak memory.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer

from bot.cli.issue_files import read_threads
from classifiers.issue_format import thread_to_json

REPROBOT = Path(sys.executable).with_name("reprobot")
SECONDS, GIGABYTES = 120, 2
LINEAR = 12  # times the cost for ten times the issues


def reprobot(home, *arguments):
    """Seconds and peak gigabytes."""
    started = time.perf_counter()
    environment = {**os.environ, "REPROBOT_HOME": str(home), "REPROBOT_DATABASE_URL": ""}
    with subprocess.Popen(
        [REPROBOT, *arguments], env=environment, stdout=subprocess.DEVNULL
    ) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"reprobot {arguments[0]} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def import_and_train(files, repo):
    with tempfile.TemporaryDirectory() as home:
        steps = reprobot(home, "import", *files), reprobot(home, "train", repo)
    return sum(seconds for seconds, _ in steps), max(memory for _, memory in steps)


def threads_in(files):
    return (thread for file in files for thread in read_threads(file, None, sys.exit))


def main(files):
    # Nothing large is held yet: a child's peak memory starts at its parent's.
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as tenth:
        for thread in threads_in(files):
            if (thread.number or 0) % 10 == 0:
                print(json.dumps(thread_to_json(thread)), file=tenth, flush=True)
        small_seconds, small_memory = import_and_train([tenth.name], thread.repo)
    seconds, memory = import_and_train(files, thread.repo)
    texts = {t.number: f"{t.title}\n{t.body}" for t in threads_in(files)}
    started = time.perf_counter()
    TfidfVectorizer(sublinear_tf=True).fit(texts.values())
    plain = time.perf_counter() - started

    print(f"{len(texts):,} issues; plain TF-IDF, fitted to text in memory, takes {plain:.0f} s")
    print(f"a tenth of them: {small_seconds:.1f} s, {small_memory:.2f} GB")
    results = [
        ("import, train and index, s", seconds, SECONDS),
        ("peak memory, GB", memory, GIGABYTES),
        ("time, over a tenth's", seconds / small_seconds, LINEAR),
        ("memory, over a tenth's", memory / small_memory, LINEAR),
    ]
    for name, figure, target in results:
        print(f"{name}: {figure:.2f} (at most {target}) {'ok' if figure <= target else 'MISS'}")
    return any(figure > target for _, figure, target in results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
