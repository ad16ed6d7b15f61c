"""2,000 deliveries while the machine, the index and GitHub fail, with no restart of the server.

Nothing may be lost, doubled or stranded, and memory must be flat. The traffic and GitHub's faults
are those of faults.py. Each fault of the machine begins amid deliveries, and then passes.

usage: soak.py [--deliveries 2000] [sqlite] [postgresql]
"""

import argparse
import contextlib
import os
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

import faults
import psutil

from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.repro.sandbox.canaries import proven_sandbox
from bot.repro.sandbox.pythons import fetch_python
from bot.store.database import open_database
from bot.store.decisions import audit
from bot.store.queue import jobs
from bot.store.tracker.issues import issue_numbers
from tests.bot.repro.environments.conftest import PackageIndex
from tests.fake_github import FakeGitHub
from tests.faults import Clock, disk_full, postgres_disk_full, serving
from tests.installed_app import REPO
from tests.postgres import new_database, running_postgres
from tests.processes import start, until

BATCH, PATIENCE, MOST_GROWTH = 20, 900, 1.1
REPORT = """Turning no gears crashes, with {name} 1.0 on Python 3.11 on Linux.

```python
import time, {name}
time.sleep({seconds})
{name}.turn(0)
```

```
Traceback (most recent call last):
  File "go.py", line 3, in <module>
    {name}.turn(0)
ZeroDivisionError: division by zero
```"""


class Soak:
    def __init__(self, folder, url, github, index, db, workers):
        self.folder, self.url, self.github, self.index, self.db = folder, url, github, index, db
        self.chance, self.clock = random.Random(5), Clock(folder / "clock")
        self.cache, self.reports, self.failed = private_cache(folder / "cache"), [], []
        self.variables = github.environment(folder) | faults.NO_BUDGETS | self.clock.variables
        self.variables |= {
            "REPROBOT_HOME": str(folder),
            "REPROBOT_DATABASE_URL": url,
            "REPROBOT_CACHE": str(self.cache.root),
            "UV_DEFAULT_INDEX": index.url,
        }
        self.cluster = faults.Cluster(folder, self.variables, workers)

    def expect(self, held, what):
        self.failed += [] if held else [what]

    def sent(self):
        return len(faults.by_people(self.github))

    def traffic(self, count=BATCH):
        """Shuffled, with some repeats. What is refused is not sent again, as on GitHub."""
        for _ in range(count):
            faults.act(self.github, self.chance)
        batch = self.github.unsent() + self.chance.sample(faults.by_people(self.github), count // 7)
        self.chance.shuffle(batch)
        for delivery in batch:
            acknowledged = delivery.status
            self.github.send(delivery, f"{self.cluster.site}/webhook")
            delivery.status = acknowledged or delivery.status

    def keep_pace(self):
        until(lambda: self.db_count("queued") < BATCH, PATIENCE)

    def db_count(self, state):
        return jobs.queue_counts(self.db).get(("fast", state), 0)

    def report(self, name, seconds=0):
        """In a repository of its own, on a package that nothing has asked the index about."""
        repo = f"acme/uses-{name}"
        self.github.add_repo(repo, files={".github/reprobot.yml": f"package: {name}"})
        self.github.open_issue(repo, "turn crashes", REPORT.format(name=name, seconds=seconds))
        self.reports.append(repo)
        self.traffic()
        return repo

    def publish(self, name):
        self.index.publish(name, "1.0", "2024-01-01", code="def turn(n):\n    return 1 / n\n")

    def wait_for_run(self, repo, state):
        """Until its run is under way; or with "waiting", until an outage has stopped it."""

        def reached():
            runs = [job for job in jobs.open_jobs(self.db, [repo]) if job.kind == "reproduce"]
            if state == "waiting":
                return any(job.error and job.outage for job in runs)
            return any((job.progress or "").startswith("Running") for job in runs)

        until(reached, PATIENCE)

    def processes(self):
        """The server and the workers, without the sandboxes."""
        top = [psutil.Process(running.process.pid) for running in self.cluster.running]
        return top + [c for c in top[0].children() if "spawn_main" in " ".join(c.cmdline())]

    def megabytes(self):
        return [process.memory_info().rss / 2**20 for process in self.processes()]

    def command(self, *arguments, **variables):
        return start(self.folder, *arguments, **self.variables | variables).process.wait()


def kill_a_worker(soak):
    """It is in the middle of a run. systemd, or `serve`, starts another in its place."""
    soak.publish("killed")
    soak.wait_for_run(soak.report("killed", seconds=5), "running")
    cluster, workers = soak.cluster, soak.processes()[1:]
    victim = until(lambda: next((worker for worker in workers if worker.children()), None))
    soak.expect(any(soak.cache.path("scratch").iterdir()), "the killed run had a checkout")
    victim.kill()
    for place, running in enumerate(cluster.running):
        if running.process.pid == victim.pid:
            running.process.wait()
            cluster.running[place] = start(soak.folder, "worker", **soak.variables)


def fill_the_disk(soak):
    soak.publish("crowded")
    soak.wait_for_run(soak.report("crowded", seconds=2), "running")
    soak.traffic()
    with contextlib.ExitStack() as outage:
        if soak.db.path is None:
            outage.enter_context(postgres_disk_full(soak.url))
        outage.enter_context(disk_full(*(r.process.pid for r in soak.cluster.running)))
        soak.traffic()
        soak.expect(not soak.cluster.is_up(), "/healthz failed while the disk was full")
        time.sleep(5)
    until(soak.cluster.is_up, PATIENCE)


def take_the_index_down(soak):
    soak.publish("down")
    soak.index.down = True
    soak.wait_for_run(soak.report("down"), "waiting")
    soak.index.down = False


def answer_with_a_sign_in_page(soak):
    soak.index.html, soak.index.projects["paged"] = True, [{"url": "/login", "filename": "Sign in"}]
    soak.wait_for_run(soak.report("paged"), "waiting")
    soak.index.html, soak.index.projects["paged"] = False, []
    soak.publish("paged")


def answer_404_for_a_while(soak):
    """It can't be told from a package that does not exist, so someone has to ask again."""
    repo = soak.report("late")
    until(lambda: soak.index.asked_about("late") and not jobs.open_jobs(soak.db, [repo]), PATIENCE)
    soak.publish("late")
    soak.github.comment(repo, 1, "/triage", "reporter")


def edit_during_a_run(soak):
    soak.publish("edited")
    repo = soak.report("edited", seconds=3000)
    soak.wait_for_run(repo, "running")
    soak.github.edit_issue(repo, 1, body=REPORT.format(name="edited", seconds=0))
    soak.traffic()
    logs = soak.cluster.running
    until(lambda: any("its run was cancelled" in log.output for log in logs), PATIENCE)


def correct_the_clock(soak):
    soak.traffic()
    with soak.clock.ahead(86_400):
        soak.traffic()
        until(lambda: soak.db_count("waiting"), PATIENCE)
        time.sleep(5)


def back_up(soak):
    """And restores it elsewhere. Whatever was stored before it began must be there."""
    backup, home = soak.folder / "backup", soak.folder / "elsewhere"
    before, url = set(issue_numbers(soak.db, REPO)), f"sqlite:///{home}/reprobot.db"
    soak.traffic()
    status = soak.command("backup", str(backup)) or soak.command(
        "restore", str(backup), REPROBOT_HOME=str(home), REPROBOT_DATABASE_URL=url
    )
    with open_database(url) as restored:
        soak.expect(not status and before <= set(issue_numbers(restored, REPO)), "a whole backup")


def let_a_year_pass(soak):
    for actor in (audit.BOT, "maya"):
        audit.record(soak.db, REPO, 1, actor, "removed the label", "ancient")
    ancient = audit.audit.c.detail == "ancient"
    with soak.db.begin() as connection:
        connection.execute(audit.audit.update().where(ancient).values(at="2001-01-01T00:00:00Z"))
    jobs.add_job(soak.db, "upkeep", "downloads")

    def actors():
        return [e.actor for e in audit.entries(soak.db, REPO, 1, 1000) if e.detail == "ancient"]

    until(lambda: audit.BOT not in actors(), PATIENCE)
    soak.expect(actors() == ["maya"], "an old decision was kept")


# The kill comes first, so that the memory measured is that of processes which saw all the rest.
FAULTS = (
    kill_a_worker,
    take_the_index_down,
    answer_with_a_sign_in_page,
    answer_404_for_a_while,
    edit_during_a_run,
    fill_the_disk,
    correct_the_clock,
    back_up,
    let_a_year_pass,
)


def private_cache(folder):
    """Empty but for the programs, so that every environment has to come from the index."""
    shared, private = Cache(default_cache_folder()), Cache(folder)
    proven_sandbox(shared)
    fetch_python(shared, "3.11")
    for name in ("bubblewrap", "python-3.11"):
        if (source := shared.path("programs", name)).exists():
            same_disk = source.stat().st_dev == folder.parent.stat().st_dev
            copy = os.link if same_disk else shutil.copy2
            shutil.copytree(source, private.folder("programs") / name, True, copy_function=copy)
    return private


def work(soak, deliveries):
    """The memory of each process halfway, and at the end."""
    due, halfway = list(FAULTS), None
    while soak.sent() < deliveries or due:
        if due and soak.sent() >= deliveries * 0.8 * (1 - len(due) / len(FAULTS)):
            print(f"  at {soak.sent()}: {due[0].__name__}", file=sys.stderr, flush=True)
            due.pop(0)(soak)
        soak.traffic()
        soak.keep_pace()
        if not halfway and soak.sent() >= deliveries / 2 and len(due) < len(FAULTS) / 2:
            halfway = soak.megabytes()
    time.sleep(1)  # for the last deliveries to become jobs
    with contextlib.suppress(TimeoutError):
        until(lambda: not faults.unfinished(soak.db), PATIENCE)
    return halfway, soak.megabytes()


def measure(name, folder, url, workers, deliveries):
    trouble, started = faults.Trouble(random.Random(6)), time.monotonic()
    folder.chmod(0o711)  # root's sandbox runs as another user
    with FakeGitHub() as github, serving(PackageIndex()) as index, open_database(url) as db:
        github.exchanges = None
        github.add_repo(REPO, files={".github/reprobot.yml": "package: PyYAML"})
        github.faults.append(trouble)
        soak = Soak(folder, url, github, index, db, workers)
        with contextlib.closing(soak.cluster):
            until(soak.cluster.is_up, PATIENCE)
            halfway, end = work(soak, deliveries)
        soak.expect(not any(soak.cache.path("scratch").iterdir()), "no checkout was left behind")
        unverified = [r for r in soak.reports if "Reproduced" not in "".join(github.replies(r, 1))]
        soak.expect(not unverified, f"reproduced: {unverified}")
        lost, doubled = faults.count_lost(github, db), faults.count_doubled(github)
        stranded = len(faults.unfinished(db))
    refused = sum(delivery.status == 503 for delivery in faults.by_people(github))
    growth = max(after / before for before, after in zip(halfway, end, strict=True))
    held = not (lost or doubled or stranded or soak.failed) and growth <= MOST_GROWTH
    memory = ", ".join(f"{a:.0f} to {b:.0f}" for a, b in zip(halfway, end, strict=True))
    print(f"{name}: {soak.sent()} deliveries, {refused} refused,", end=" ")
    print(f"{trouble.counts.total()} failed requests, {time.monotonic() - started:.0f} s")
    print(f"  MB of each process, halfway and at the end: {memory} (target {MOST_GROWTH}x)")
    for what in soak.failed:
        print(f"  not so: {what}")
    print(f"  {lost} lost, {doubled} doubled, {stranded} stranded:", "ok" if held else "MISS")
    return held


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--deliveries", type=int, default=2000)
    asked, held = parser.parse_args(), []
    if "sqlite" in asked.databases:
        with tempfile.TemporaryDirectory() as folder:
            url = f"sqlite:///{folder}/reprobot.db"
            held.append(measure("SQLite", Path(folder), url, 0, asked.deliveries))
    if "postgresql" in asked.databases:
        with tempfile.TemporaryDirectory() as folder, running_postgres() as server:
            name, url = "PostgreSQL, two workers", new_database(server)
            held.append(measure(name, Path(folder), url, 2, asked.deliveries))
    return 0 if held and all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
