"""Times every dashboard page with a large history stored, beside a bare Flask list of its issues.

usage: dashboard.py FILE... [--home FOLDER]

The issues are imported and indexed as a user would. Triaging and running them all would take days,
so an even sample is assessed, and every issue is stored with the triage of one of those and with
made-up runs, a reply and a sweep result. That gives the tables their real size; only time is
measured. With --home, the database is kept there and used again.
"""

import argparse
import statistics
import sys
import tempfile
import time
from dataclasses import asdict, replace
from itertools import cycle
from pathlib import Path

import sqlalchemy as sa
from flask import Flask, render_template_string

from bot.cli.issue_files import read_threads
from bot.history.recurring import recurring_errors
from bot.history.sweep_outcome import result_of
from bot.repro.evidence import Evidence, RunRecord
from bot.settings import Settings
from bot.store import issues, sweeps, triages
from bot.store.database import open_database, upsert
from bot.store.replies import replies
from bot.store.repositories import list_repositories
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.records import summarise, to_document
from bot.triage.values import Project
from bot.web.app import create_app
from bot.web.dashboard import local_sign_in_link

TARGET_MS = 200
SAMPLE = 100
REPEATS = 15

RUNS = tuple(
    RunRecord("search", "library", f"2.{minor}", "3.11", "reproduced", output="a log line\n" * 40)
    for minor in range(6)
)
FAILING = Evidence(
    "reproduced", version="2.0", latest="reproduced", latest_version="2.5", runs=RUNS
)
EVIDENCE = (
    FAILING,
    replace(FAILING, latest="not_reproduced"),
    Evidence("not_runnable", "it needs a GPU", "accelerator"),
)


def fill(db, repo, numbers):
    knowledge, sample = Knowledge(db), []
    threads = issues.get_threads(db, repo, numbers[:: max(len(numbers) // SAMPLE, 1)])
    for thread, evidence in zip(threads.values(), cycle(EVIDENCE)):
        assessment = assess(thread, Project(), knowledge)
        triage = compose(assessment, evidence if assessment.request else None)
        result = asdict(result_of(0, triage, "", lambda _: None))
        sample.append((to_document(triage), summarise(triage), result))
    pairs = list(zip(numbers, cycle(sample)))
    for start in range(0, len(pairs), 1000):
        batch = pairs[start : start + 1000]
        triages.save_triages(db, [(repo, n, document, line) for n, (document, line, _) in batch])
        with db.begin() as connection:
            rows = [{**result, "repo": repo, "number": n} for n, (*_, result) in batch]
            upsert(connection, sweeps.sweep_results, rows)
            rows = [{"repo": repo, "number": n, "first_posted_at": time.time()} for n, _ in batch]
            upsert(connection, replies, rows)


def bare_list(db, repo):
    """A count and the newest 50 titles, with no sign-in, groups or triages."""
    app, table = Flask("bare"), issues.issues

    @app.get("/")
    def page():
        with db.begin() as connection:
            own = table.c.repo == repo
            count = connection.scalar(sa.select(sa.func.count()).where(own))
            newest = table.select().where(own).order_by(table.c.number.desc()).limit(50)
            rows = connection.execute(newest).all()
        template = "{{ count }}{% for row in rows %}<p>{{ row.title }}{% endfor %}"
        return render_template_string(template, count=count, rows=rows)

    return app.test_client()


def measure(client, address):
    """Median and worst wall time and median CPU time, in ms, once the page has been seen."""
    while "data-progress" in client.get(address).text:
        time.sleep(0.2)
    walls, cpus = [], []
    for _ in range(REPEATS):
        wall, cpu = time.perf_counter(), time.process_time()
        answer = client.get(address)
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
        if answer.status_code != 200:
            sys.exit(f"{address} answered {answer.status_code}")
    return statistics.median(walls), max(walls), statistics.median(cpus)


def pages(db, repo, numbers):
    sizes = {t.number: len(t.body) for t in issues.iter_threads(db, repo) if t.number is not None}
    rendered = max((n for n in sizes if sizes[n] <= 30_000), key=sizes.get)
    base = f"/repos/{repo if '/' in repo else f'~/{repo}'}"
    return {
        "inbox": base,
        "inbox, last page of a group": f"{base}?group=unsure&page=99999",
        "inbox, search": f"{base}?q=keras+error",
        "inbox, search with no match": f"{base}?q=zzzzzz&state=all",
        "inbox, filters": f"{base}?kind=bug&label=bug",
        "issue": f"{base}/issues/{numbers[len(numbers) // 2]}",
        "issue, longest as Markdown": f"{base}/issues/{rendered}",
        "issue, longest": f"{base}/issues/{max(sizes, key=sizes.get)}",
        "errors": f"{base}/errors",
        "sweep": f"{base}/sweep",
        "sweep, last page": f"{base}/sweep?outcome=unknown&page=99999",
        "quality": f"{base}/quality",
        "operations": "/operations",
        "try it": "/try",
    }


def main(files, home):
    settings = Settings.from_environment({"REPROBOT_HOME": str(home)})
    with open_database(settings.database_url) as db:
        started = time.perf_counter()
        saved = issues.save_threads(db, (t for f in files for t in read_threads(f, None, sys.exit)))
        print(f"import: {saved.added:,} new issues in {time.perf_counter() - started:.1f} s")
        repo = list_repositories(db)[0].repo
        numbers = issues.issue_numbers(db, repo)
        recurring_errors(db, repo)  # builds the index, as `reprobot train` would
        if triages.get_triage(db, repo, numbers[-1]) is None:
            fill(db, repo, numbers)
        client = create_app(settings, db).test_client()
        client.get(local_sign_in_link(db, ""))
        print(
            f"{len(numbers):,} issues with triages; median, worst and CPU ms of {REPEATS} requests"
        )
        line = "{:30} {:6.1f} {:6.1f} {:6.1f}"
        print(line.format("baseline: bare Flask list", *measure(bare_list(db, repo), "/")))
        missed = False
        for name, address in pages(db, repo, numbers).items():
            figures = measure(client, address)
            missed |= figures[0] >= TARGET_MS
            verdict = "ok" if figures[0] < TARGET_MS else "MISS"
            print(line.format(name, *figures), f" target {TARGET_MS}  {verdict}", flush=True)
    return missed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(arguments.files, arguments.home or scratch))
