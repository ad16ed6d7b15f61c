"""How fast `reprobot serve` acknowledges deliveries, while it runs code and works on them.

The baseline is a bare Flask handler on the same web server that commits one SQLite row. It is
measured while the sandbox is just as busy. The load comes from a process of its own.
"""

import http.client
import logging
import multiprocessing
import sqlite3
import statistics
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import waitress
from flask import Flask, request

from bot.store.database import open_database
from bot.store.queue import jobs
from tests.fake_github import FakeGitHub
from tests.installed_app import REPO, RUNNABLE, VAGUE
from tests.postgres import free_port
from tests.processes import running, until

RATE, PACED_SECONDS, FLAT_OUT_SECONDS, CONNECTIONS = 50, 20, 10, 8
BUSY = RUNNABLE.replace("import yaml\n", "import yaml\nsum(range(10**13))\n")


def serve_bare(port, path):
    app, local = Flask(__name__), threading.local()
    sqlite3.connect(path).executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (guid, body)")

    @app.post("/webhook")
    def webhook():
        if not hasattr(local, "db"):
            local.db = sqlite3.connect(path, timeout=60)
        with local.db:
            row = request.headers["X-GitHub-Delivery"], request.get_data()
            local.db.execute("INSERT INTO t VALUES (?, ?)", row)
        return "", 202

    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    waitress.serve(app, host="127.0.0.1", port=port, threads=8, _quiet=True)


def post(connection, delivery):
    body, headers = delivery
    connection.request("POST", "/webhook", body, headers | {"X-GitHub-Delivery": uuid.uuid4().hex})
    answer = connection.getresponse()
    answer.read()
    assert answer.status == 202, answer.status


def paced(port, deliveries):
    """Milliseconds from when each was due, so that a stall counts against all that it delays."""
    start = time.perf_counter() + 0.2

    def send(place):
        due = start + place / RATE
        time.sleep(max(due - time.perf_counter(), 0))
        connection = http.client.HTTPConnection("127.0.0.1", port)
        post(connection, deliveries[place])
        connection.close()
        return (time.perf_counter() - due) * 1000

    with ThreadPoolExecutor(32) as pool:
        return list(pool.map(send, range(len(deliveries))))


def flat_out(port, deliveries):
    """Deliveries a second."""
    end = time.perf_counter() + FLAT_OUT_SECONDS

    def send(_):
        connection, count = http.client.HTTPConnection("127.0.0.1", port), 0
        while time.perf_counter() < end:
            post(connection, deliveries[count % len(deliveries)])
            count += 1
        return count

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        return sum(pool.map(send, range(CONNECTIONS))) / FLAT_OUT_SECONDS


def measure(load, port, deliveries):
    waits = load.submit(paced, port, deliveries).result()
    rate = load.submit(flat_out, port, deliveries).result()
    return statistics.median(waits), statistics.quantiles(waits, n=100)[98], rate


def main(folder):
    spawn, url = multiprocessing.get_context("spawn"), f"sqlite:///{folder}/reprobot.db"
    port, bare_port = free_port(), free_port()
    bare = spawn.Process(target=serve_bare, args=(bare_port, folder / "bare.db"), daemon=True)
    bare.start()
    with FakeGitHub() as github, open_database(url) as db, ProcessPoolExecutor(1, spawn) as load:
        github.exchanges = None
        config = "package: PyYAML\nrun: {seconds: 300}"
        github.add_repo(REPO, files={".github/reprobot.yml": config})
        variables = github.environment(folder) | {"REPROBOT_HOME": str(folder)}
        variables["REPROBOT_DATABASE_URL"] = url
        for name in ("WRITES_PER_MINUTE", "WRITES_PER_HOUR", "REPOSITORY_TRIAGES_PER_HOUR"):
            variables[f"REPROBOT_{name}"] = "1000000"  # so that the workers never rest
        with running(folder, "serve", "--port", str(port), **variables) as server:
            site = server.said(r"Serving on (\S+)")
            github.open_issue(REPO, "safe_dump crashes on a range", BUSY)
            github.send(github.deliveries[0], f"{site}/webhook")

            def sandbox_is_busy():
                runs = jobs.open_jobs(db, number=1, states=["running"])
                return any("running" in (job.progress or "").lower() for job in runs)

            until(sandbox_is_busy)
            del github.deliveries[:]
            for n in range(RATE * PACED_SECONDS):
                github.open_issue(REPO, f"Loader {n} crashes with a TypeError", VAGUE, f"u{n}")
            deliveries = [(delivery.body, delivery.headers) for delivery in github.deliveries]
            baseline = measure(load, bare_port, deliveries)
            ours = measure(load, port, deliveries)
            assert sandbox_is_busy()
    for name, (median, p99, rate) in (("bare Flask", baseline), ("reprobot", ours)):
        print(f"{name:<10}  paced: median {median:.1f} ms, p99 {p99:.1f} ms; most: {rate:.0f}/s")
    p99, ratio = ours[1], ours[2] / baseline[2]
    print(f"p99 {p99:.1f} ms, target under 100:", "ok" if p99 < 100 else "MISS")
    print(f"throughput {ratio:.2f} of bare Flask, target 0.8:", "ok" if ratio >= 0.8 else "MISS")
    return p99 < 100 and ratio >= 0.8


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
