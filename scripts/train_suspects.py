"""Learns the weights that rank suspects, from fixed bugs and the places that their fixes changed.

usage: train_suspects.py CASES.jsonl ISSUES.jsonl.gz...

Each issue has `package`; NAME.places.json beside it has {"PACKAGE#NUMBER": {file: [functions]}}.
Each is reproduced and measured once, into CASES.jsonl, so a run that is cut off resumes. Only the
half whose key has an even SHA-256 is used: the other is for measuring.
"""

import gzip
import hashlib
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from bot.diagnosis.signals import signals
from bot.diagnosis.stage import Findings, NotAgain, open_bench, why_not_diagnosed
from bot.diagnosis.suspects import WEIGHTS, candidates_of
from bot.repro.recording import usual_lab
from bot.repro.reproduce import reproduce
from bot.repro.request import Request
from bot.repro.runner import NO_RUN, Runner
from bot.resources import resource
from classifiers.reading.report import read_report
from classifiers.thread import Thread

RIVALS = 40  # of each bug: the wrong functions that rank highest
STRENGTH = 1.0


def measure(issue):
    """Each candidate's signals, with 2 for a function of the fix and 1 for its file's others."""
    thread = Thread(issue["repo"], 1, issue["title"], issue["body"])
    day = date.fromisoformat(issue["created_at"][:10]) - timedelta(days=1)
    report, text = read_report(thread, issue["package"]), f"{thread.title}\n{thread.body}"
    request = Request(report, text, allow=(issue["package"],), bisect=False)
    lab, rows = usual_lab().as_of(day), []
    evidence = reproduce(request, lab)
    with Runner(lab, request) as runner, suppress(NotAgain, *NO_RUN):
        if not why_not_diagnosed(evidence):
            found = Findings(open_bench(runner, evidence, None))
            found.search()
            case = found.case()
            candidates = candidates_of(found.bench, case, found.sources)
            for function, each in zip(
                candidates, signals(case, candidates) if candidates else (), strict=True
            ):
                names = issue["places"].get(function.file)
                grade = 0 if names is None else 1 + bool({*function.name.split(".")} & {*names})
                rows.append([function.file, grade, {name: float(v) for name, v in each.items()}])
    return {"key": issue["key"], "rows": rows}


def fit(cases, strength=STRENGTH):
    """Pairwise logistic regression: each bug's best right functions against their rivals."""
    names = sorted(cases[0][0][2])
    tables = [
        (np.array([[row[2][n] for n in names] for row in rows]), np.array([row[1] for row in rows]))
        for rows in cases
    ]
    weights = np.array([float(name in ("like_text", "near_raise")) for name in names])
    for _ in range(4):
        pairs, shares = [], []
        for values, grades in tables:
            order = np.argsort(-values @ weights)
            right = order[grades[order] == grades.max()][:2]
            wrong = order[grades[order] == 0][:RIVALS]
            pairs += [values[a] - values[b] for a in right for b in wrong]
            shares += [1 / (len(right) * len(wrong) or 1)] * (len(right) * len(wrong))
        model = LogisticRegression(C=strength, fit_intercept=False, max_iter=1000)
        model.fit(
            [*pairs, *(-pair for pair in pairs)], [1] * len(pairs) + [0] * len(pairs), shares * 2
        )
        weights = (weights + model.coef_[0]) / 2 if _ else model.coef_[0]
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def training_issues(path):
    places = json.loads(Path(path.replace(".jsonl.gz", ".places.json")).read_text())
    with gzip.open(path, "rt") as lines:
        for issue in map(json.loads, lines):
            key = f"{issue['package']}#{issue['number']}"
            if hashlib.sha256(key.encode()).digest()[-1] % 2 == 0:
                yield issue | {"key": key, "places": places[key]}


def main(saved, *paths):
    Path(saved).touch()
    cases = {
        case["key"]: case["rows"] for case in map(json.loads, Path(saved).read_text().splitlines())
    }
    wanted = [each for path in paths for each in training_issues(path) if each["key"] not in cases]
    with ProcessPoolExecutor(2) as pool, Path(saved).open("a") as file:
        for case in pool.map(measure, wanted):
            cases[case["key"]] = case["rows"]
            print(json.dumps(case), file=file, flush=True)
    usable = [rows for rows in cases.values() if any(row[1] for row in rows)]
    resource(WEIGHTS).write_text(json.dumps(fit(usable), indent=1) + "\n")
    print(f"Learnt from {len(usable)} bugs.")


if __name__ == "__main__":
    main(*sys.argv[1:])
