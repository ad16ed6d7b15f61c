"""Times reading, labelling and linking one issue, beside plain scikit-learn.

usage: triage_speed.py FILE...

The files hold one repository's issues, about 32,000 for the targets, and some must have labels.
The newest 300 are triaged and the rest are the history. For ten times the history the index is
stacked ten deep, each copy's rows standing for other stored issues.
"""

import gc
import sys
import tempfile
import time
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from bot.cli.issue_files import read_threads
from bot.config import Config
from bot.history.train import train_repository
from bot.store.database import open_database
from bot.store.issues import delete_issue, iter_threads, save_threads
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge, shelf
from bot.triage.knowledge.catalogue import save_catalogue
from bot.triage.values import Project
from classifiers.duplicates.index import Index
from classifiers.duplicates.segment import Segment

NEW, WARM_UP = 300, 20
P95_MS = 50
TEN_TIMES = 3


def text(thread):
    return f"{thread.title}\n{thread.body}"


def plain_triage(history):
    words = TfidfVectorizer(sublinear_tf=True)
    vectors = words.fit_transform(map(text, history))
    rows = [row for row, thread in enumerate(history) if thread.labels]
    if not rows:
        sys.exit("no issue has a label: add a file with some")
    model = LinearSVC().fit(vectors[rows], [history[row].labels[0] for row in rows])

    def triage(thread):
        vector = words.transform([text(thread)])
        cosines = (vectors @ vector.T).toarray().ravel()
        return model.predict(vector), np.argpartition(-cosines, 10)[:10]

    return triage


def our_triage(db):
    knowledge, project = Knowledge(db), Project()

    def triage(thread):
        problems = assess(thread, project, knowledge).problems
        if problems:
            sys.exit(f"a stage failed: {problems}")

    return triage


def milliseconds(triage, threads):
    gc.freeze()  # as the command line does; and the history in memory here is no part of the work
    times = []
    for thread in threads:
        started = time.perf_counter()
        triage(thread)
        times.append(1000 * (time.perf_counter() - started))
    return np.percentile(times[WARM_UP:], [50, 95])


def stack_ten_deep(db, repo):
    catalogue = shelf.current_catalogue(db, repo)
    index, random = catalogue.index, np.random.default_rng(0)
    (segment,) = index.segments
    records = np.tile(index.records, 10)
    copies = records["number"][len(index.records) :]
    copies[:] = random.permutation(copies)
    deep = Segment(segment.terms, sparse.vstack(10 * [segment.postings], "csc"))
    index = Index(index.lexicon, (deep,), records, np.ones(len(records), bool))
    save_catalogue(db, repo, replace(catalogue, index=index))


def main(files):
    with tempfile.TemporaryDirectory() as folder, open_database(f"sqlite:///{folder}/db") as db:
        threads = [thread for file in files for thread in read_threads(file, None, sys.exit)]
        repo = threads[0].repo
        save_threads(db, threads)
        threads = list(iter_threads(db, repo))
        history, new = threads[:-NEW], threads[-NEW:]
        for thread in new:
            delete_issue(db, repo, thread.number)
        train_repository(db, repo, Config())
        plain, plain_p95 = milliseconds(plain_triage(history), new)
        median, p95 = milliseconds(our_triage(db), new)
        stack_ten_deep(db, repo)
        deep, deep_p95 = milliseconds(our_triage(db), new)

    print(f"{len(history):,} issues; plain: median {plain:.1f} ms, p95 {plain_p95:.1f} ms")
    results = [
        ("p95", p95, P95_MS),
        ("median, against plain", median, plain),
        (f"median with ten times the history (p95 {deep_p95:.1f} ms)", deep, TEN_TIMES * median),
    ]
    for name, figure, target in results:
        print(
            f"{name}: {figure:.1f} ms (at most {target:.1f}) {'ok' if figure <= target else 'MISS'}"
        )
    return any(figure > target for _, figure, target in results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
