"""Times every dashboard page with 3,000 and with 30,000 issues stored, and a bare Flask list.

usage: dashboard.py FILE... [--home FOLDER]

The issues are imported and indexed as a user would; the smaller history is every tenth of them.
Triaging and running them all would take days, so a sample is assessed, and every issue is stored
with the triage of one of those and with made-up runs, a reply and a sweep result. One in ten also
has an action, and one in ten an unanswered question. That gives the tables their real size; only
time is measured. Requests to the two sizes alternate. With --home, the databases are kept there
and used again.
"""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import cycle, islice
from pathlib import Path

import sqlalchemy as sa
from flask import Flask, render_template_string

from bot.cli.issue_files import read_threads
from bot.history.recurring import recurring_errors
from bot.history.sweep_outcome import result_of
from bot.repro.evidence import Evidence
from bot.repro.findings import RunRecord
from bot.settings import Settings
from bot.store.core import upsert
from bot.store.database import open_database
from bot.store.decisions import actions
from bot.store.decisions.questions import record_question
from bot.store.decisions.replies import replies
from bot.store.results import sweeps, triages
from bot.store.tracker import issues, search
from bot.store.tracker.listings import update_listings
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.records import summarise, to_document
from bot.triage.values import Project
from bot.web.app import create_app
from bot.web.dashboard import local_sign_in_link

ISSUES = 30_000
TARGET_MS = 200
TARGET_GROWTH = 3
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


def assessed(db, threads):
    knowledge = Knowledge(db)
    for thread, evidence in zip(threads, cycle(EVIDENCE)):
        assessment = assess(thread, Project(), knowledge)
        triage = compose(assessment, evidence if assessment.request else None)
        result = asdict(result_of(0, triage, "", lambda _: None))
        yield to_document(triage), summarise(triage), result


def fill(db, threads, sample):
    """`sample` has a triage and a sweep result for each thread in turn."""
    repo, pairs = threads[0].repo, list(zip((t.number for t in threads), sample, strict=False))
    for thread in threads[3::10]:
        record_question(db, thread, ("version",))
        actions.add_action(db, repo, thread.number, "hold", "hold", "maya", state="done")
    for start in range(0, len(pairs), 1000):
        batch = [({"repo": repo, "number": n}, *rest) for n, rest in pairs[start : start + 1000]]
        with db.begin() as connection:
            upsert(connection, sweeps.sweep_results, [found | key for key, *_, found in batch])
            swept = [
                key | {"sweep_outcome": found["outcome"], "sweep_cause": found["cause"]}
                for key, *_, found in batch
            ]
            update_listings(connection, swept)
            posted = {"first_posted_at": time.time(), "timed": True}
            upsert(connection, replies, [key | posted for key, *_ in batch])
        triages.save_triages(db, [(repo, key["number"], doc, line) for key, doc, line, _ in batch])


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


def measure(clients, address):
    """For each client, the median wall and CPU time in ms, once the page has been seen."""
    for client in clients:
        while "data-progress" in client.get(address).text:
            time.sleep(0.2)
    times = [([], []) for _ in clients]
    for _ in range(REPEATS):
        for client, (walls, cpus) in zip(clients, times, strict=True):
            wall, cpu = time.perf_counter(), time.process_time()
            answer = client.get(address)
            walls.append(1000 * (time.perf_counter() - wall))
            cpus.append(1000 * (time.process_time() - cpu))
            if answer.status_code != 200:
                sys.exit(f"{address} answered {answer.status_code}")
    return [(statistics.median(walls), statistics.median(cpus)) for walls, cpus in times]


def pages(threads):
    repo, numbers = threads[0].repo, [thread.number for thread in threads]
    sizes = {thread.number: len(thread.body) for thread in threads}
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
        "review of ten": f"{base}/review?{'&'.join(f'number={n}' for n in numbers[:10])}",
        "waiting": f"{base}/silent",
        "actions": f"{base}/actions",
        "errors": f"{base}/errors",
        "sweep": f"{base}/sweep",
        "sweep, last page": f"{base}/sweep?outcome=unknown&page=99999",
        "quality": f"{base}/quality",
        "operations": "/operations",
        "try it": "/try",
    }


def main(files, home):
    read = (t for f in files for t in read_threads(f, None, sys.exit) if t.number is not None)
    large = list(islice({thread.number: thread for thread in read}.values(), ISSUES))
    small, repo, clients, bare, sample = large[::10], large[0].repo, [], [], []
    with ExitStack() as stack:
        for threads in (small, large):
            settings = Settings.from_environment({"REPROBOT_HOME": f"{home}/{len(threads)}"})
            db = stack.enter_context(open_database(settings.database_url))
            if triages.get_triage(db, repo, threads[-1].number) is None:
                issues.save_threads(db, threads)
                sample = sample or list(assessed(db, small[:: max(len(small) // SAMPLE, 1)]))
                # So that an issue has the same triage in both.
                each = len(threads) // len(small)
                fill(db, threads, (one for one in cycle(sample) for _ in range(each)))
            recurring_errors(db, repo)  # the first reading is not part of a page
            search.index_issues(db, repo)
            clients.append(create_app(settings, db).test_client())
            clients[-1].get(local_sign_in_link(db, ""))
            bare.append(bare_list(db, repo))
        print(f"Median ms of {REPEATS} requests (CPU ms), with {len(small):,} and {len(large):,}")
        report("baseline: bare Flask list", bare, "/")
        met = [report(name, clients, address) for name, address in pages(small).items()]
    print(f"{sum(met)} of {len(met)} pages within {TARGET_MS} ms and {TARGET_GROWTH} times")
    return not all(met)


def report(name, clients, address):
    (few, few_cpu), (many, many_cpu) = measure(clients, address)
    growth = many_cpu / few_cpu  # of CPU time, which other work on the machine disturbs least
    met = many < TARGET_MS and growth <= TARGET_GROWTH
    times = f"{few:6.1f} ({few_cpu:5.1f}) {many:6.1f} ({many_cpu:5.1f})"
    print(f"{name:30} {times} {growth:4.1f} times  {'ok' if met else 'MISS'}", flush=True)
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--home", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(arguments.files, arguments.home or scratch))
