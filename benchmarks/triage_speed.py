"""Times what `triage --no-run` does for one issue, beside plain scikit-learn.

usage: triage_speed.py FILE...

The files hold one repository's issues, about 32,000 for the targets, and some must have labels.
The newest 300 are triaged and the rest are the history. For ten times the history the index is
stacked ten deep, each copy's rows standing for other stored issues.

The two take turns, ten issues at a time, and are timed by CPU so that a busy machine matters less.
"""

import gc
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from bot.cli.issue_files import read_threads
from bot.config import Config, Stages
from bot.history.train import train_repository
from bot.store.database import open_database
from bot.store.tracker.issues import delete_issue, iter_threads, save_threads
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge, model_cache
from bot.triage.knowledge.catalogue import save_catalogue
from bot.triage.values import Project
from classifiers.duplicates.index import Index
from classifiers.duplicates.segment import Segment

NEW, WARM_UP = 300, 20
P95_MS = 50
OF_PLAIN = 0.3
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
    knowledge, project = Knowledge(db), Project(Config(stages=Stages(run=False)))

    def triage(thread):
        problems = assess(thread, project, knowledge).problems
        if problems:
            sys.exit(f"a stage failed: {problems}")

    return triage


def milliseconds(triages, threads):
    """Each one's median and 95th percentile."""
    gc.freeze()  # as the command line does; and the history in memory here is no part of the work
    times = [[] for _ in triages]
    for start in range(0, len(threads), 10):
        for triage, taken in zip(triages, times, strict=True):
            for thread in threads[start : start + 10]:
                started = time.process_time()
                triage(thread)
                taken.append(1000 * (time.process_time() - started))
    return [np.percentile(taken[WARM_UP:], [50, 95]) for taken in times]


def megabytes_kept(url, thread):
    """What a process holds of the repository's models once it has triaged an issue."""
    with open_database(url) as db:
        tracemalloc.start()
        our_triage(db)(thread)
        gc.collect()
        kept = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
    return kept / 1e6


def stack_ten_deep(db, repo):
    catalogue = model_cache.current_catalogue(db, repo)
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
        both = plain_triage(history), our_triage(db)
        (plain, plain_p95), (median, p95) = milliseconds(both, new)
        memory = megabytes_kept(f"sqlite:///{folder}/db", new[0])
        stack_ten_deep(db, repo)
        [(deep, deep_p95)] = milliseconds([our_triage(db)], new)

    print(f"{len(history):,} issues; plain: median {plain:.1f} ms, p95 {plain_p95:.1f} ms")
    print(f"models in memory: {memory:.1f} MB")
    results = [
        ("p95", p95, P95_MS),
        (f"median, {median / plain:.2f} of plain", median, OF_PLAIN * plain),
        (f"median with ten times the history (p95 {deep_p95:.1f} ms)", deep, TEN_TIMES * median),
    ]
    for name, figure, target in results:
        print(
            f"{name}: {figure:.1f} ms (at most {target:.1f}) {'ok' if figure <= target else 'MISS'}"
        )
    return any(figure > target for _, figure, target in results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else __doc__)
