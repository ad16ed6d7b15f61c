"""What a variant costs in a fork, beside a fresh run, and how long whole diagnoses take.

usage: diagnosis.py [RESULTS.jsonl...]

Each file holds the output of `reprobot triage --json`.
"""

import json
import statistics
import sys
import time
from pathlib import Path

from bot.diagnosis.stage import open_bench
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.repro.runner import Runner
from classifiers.reading.report import read_report
from classifiers.thread import Thread

ROUNDS = 5
REPORTS = {
    "sympy 1.12": ("import sympy\nsympy.Matrix([[1, 2]]).row(7)", "IndexError: Index out of range"),
    "scikit-learn 1.3.2": (
        "from sklearn.preprocessing import normalize\nnormalize([[1, 2]], axis=1).pop(7)",
        "AttributeError: 'numpy.ndarray' object has no attribute 'pop'",
    ),
    "tensorflow 2.15.1": (
        "import tensorflow as tf\ntf.constant([7]) > 0.5",
        "TypeError: Cannot convert 0.5 to EagerTensor of dtype int32",
    ),
}


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def compare(release, code, error):
    package = release.split()[0]
    body = f"{release}, Python 3.11\n\n```python\n{code}\n```\n\n```\n{error}\n```"
    report = read_report(Thread("bench/mark", 1, "It crashes", body), package)
    request, lab = Request(report, f"It crashes\n{body}", allow=(package,), bisect=False), Lab()
    evidence = reproduce(request, lab)
    with Runner(lab, request) as runner:
        bench = open_bench(runner, evidence, None)
        scripts = (bench.script.replace("7", str(8 + n)) for n in range(ROUNDS))
        changes = [bench.with_script(script, "").change for script in scripts]
        forked = statistics.median(seconds(bench.attempt, change) for change in changes)
        programs = map(bench.tester.program, changes)
        fresh = statistics.median(seconds(runner.run, bench.start.spec, each) for each in programs)
    print(f"{release}: a variant {forked:.2f} s, a fresh run {fresh:.2f} s: {forked / fresh:.2f}")


if __name__ == "__main__":
    for path in sys.argv[1:]:
        results = map(json.loads, Path(path).read_text().splitlines())
        took = [each for result in results if (each := result["repro"]["diagnosis_seconds"])]
        print(f"{path}: median {statistics.median(took)} s of {len(took)}, worst {max(took)} s")
    for release, (code, error) in REPORTS.items():
        compare(release, code, error)
