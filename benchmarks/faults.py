"""1,000 deliveries under faults: none may be lost, and no comment doubled.

Real `reprobot` processes work against the tests' fake GitHub. Deliveries are shuffled and repeated,
GitHub answers 5xx and 429 and drops connections before and after acting, and processes get kill -9.
A delivery that finds the server down is not sent again, as on GitHub.

usage: faults.py [sqlite] [postgresql]
"""

import contextlib
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import requests

from bot.github.issues import signed
from bot.store.database import open_database
from bot.store.queue import jobs
from bot.store.tracker.issues import get_thread
from bot.triage.records import load_triage
from tests.fake_github import BOT, FakeGitHub, Fault
from tests.installed_app import OLD_PYTHON, REPO
from tests.postgres import free_port, new_database, running_postgres
from tests.processes import start, until

ISSUES, DELIVERIES, REPEATS, KILLS = 250, 1000, 150, 8
NO_BUDGETS = {
    f"REPROBOT_{name}": "1000000"
    for name in ("WRITES_PER_MINUTE", "WRITES_PER_HOUR", "REPOSITORY_TRIAGES_PER_HOUR")
}


class Trouble:
    """Spoils one read in 200 and one write in ten."""

    def __init__(self, chance):
        self.chance, self.counts = chance, Counter()

    def __call__(self, method, path):
        if self.chance.random() > (0.005 if method == "GET" else 0.1):
            return None
        kind, fault = self.chance.choices(
            [
                ("5xx", Fault(500)),
                ("5xx after acting", Fault(502, applied=True)),
                ("dropped", Fault()),
                ("answer lost", Fault(applied=True)),
                ("429", Fault(429, headers={"Retry-After": "1"})),
            ],
            weights=[2, 2, 1, 3, 1],
        )[0]
        self.counts[kind] += 1
        return fault


class Cluster:
    def __init__(self, folder, variables, workers):
        port = free_port()
        self.site, self.folder, self.variables = f"http://127.0.0.1:{port}", folder, variables
        serve = ["serve", "--port", str(port), *(["--no-workers"] if workers else [])]
        self.commands = [serve, *[["worker"]] * workers]
        self.running = [start(folder, *command, **variables) for command in self.commands]
        self.kills = 0

    def kill_one(self):
        which = self.kills % len(self.commands)
        self.running[which].kill()
        self.running[which] = start(self.folder, *self.commands[which], **self.variables)
        self.kills += 1

    def is_up(self):
        with contextlib.suppress(requests.RequestException):
            return requests.get(f"{self.site}/healthz", timeout=5).ok

    def close(self):
        for process in self.running:
            process.kill()


def act(github, chance):
    """One thing that a person does. A reporter's answer must end up in the triage."""
    opened = len(github.repos[REPO].issues)
    if opened < ISSUES and (opened < 10 or chance.random() < 0.35):
        title = f"Loader {opened} crashes with a TypeError"
        github.open_issue(REPO, title, OLD_PYTHON, f"u{opened}")
        return
    issue = github.issue(REPO, chance.randint(max(1, opened - 80), opened))
    roll = chance.random()
    if roll < 0.3:
        github.edit_issue(REPO, issue.number, body=f"{issue.body}\n\nIt is Python 3.11.")
    elif roll < 0.5:
        github.comment(REPO, issue.number, "/triage", issue.author)
    else:
        github.comment(REPO, issue.number, "I see this too.", f"u{chance.randrange(ISSUES)}")


def by_people(github):
    return [d for d in github.deliveries if d.payload["sender"]["login"] != BOT]


def send_all(github, cluster, db, chance):
    webhook, rounds = f"{cluster.site}/webhook", 50
    for turn in range(1, rounds + 1):
        while len(by_people(github)) < DELIVERIES * turn // rounds:
            act(github, chance)
        batch = github.unsent() + chance.sample(by_people(github), REPEATS // rounds)
        chance.shuffle(batch)
        for place, delivery in enumerate(batch):
            if place == len(batch) * 3 // 4 and cluster.kills < KILLS * turn // rounds:
                cluster.kill_one()
            acknowledged = delivery.status
            github.send(delivery, webhook)
            delivery.status = acknowledged or delivery.status
        until(cluster.is_up, 600)
        # Keeps pace with the workers, so that the kills fall across all of the work.
        until(lambda: sum(job.not_before < time.time() for job in unfinished(db)) < 40, 600)


def unfinished(db):
    return [job for job in jobs.open_jobs(db, states=jobs.UNFINISHED) if job.queue != "history"]


def count_lost(github, db):
    unknown = sum(not jobs.is_remembered(db, delivery.guid) for delivery in by_people(github))
    wrong = 0
    for issue in github.repos[REPO].issues.values():
        replies, stored = github.replies(REPO, issue.number), get_thread(db, REPO, issue.number)
        people = [comment for comment in issue.comments if comment.author != BOT]
        triage = load_triage(db, REPO, issue.number)
        wrong += not (
            triage
            and ("python" in triage.assessment.report.versions) == ("Python 3.11" in issue.body)
            and replies == [signed(text) for text in [triage.comment] if text]
            and "bug" in issue.labels
            and all(comment.reactions for comment in people if comment.body == "/triage")
            and [c.id for c in stored.comments if not c.by_bot] == [c.id for c in people]
        )
    return unknown + wrong + len(jobs.open_jobs(db, states=["parked"]))


def count_doubled(github):
    """Every comment ever created counts, even one that was deleted again."""
    created = Counter(
        d.payload["issue"]["id"]
        for d in github.deliveries
        if d.event == "issue_comment"
        and (d.payload["action"], d.payload["sender"]["login"]) == ("created", BOT)
    )
    return sum(count > 1 for count in created.values())


def measure(name, folder, url, workers):
    chance, trouble, started = random.Random(5), Trouble(random.Random(6)), time.monotonic()
    with FakeGitHub() as github, open_database(url) as db:
        github.exchanges = None
        github.add_repo(REPO, files={".github/reprobot.yml": "package: PyYAML"})
        github.faults.append(trouble)
        places = {"REPROBOT_HOME": str(folder), "REPROBOT_DATABASE_URL": url}
        cluster = Cluster(folder, github.environment(folder) | places | NO_BUDGETS, workers)
        with contextlib.closing(cluster):
            until(cluster.is_up, 600)
            send_all(github, cluster, db, chance)
            missed = sum(delivery.status == 0 for delivery in by_people(github))
            time.sleep(1)  # for the last deliveries to become jobs
            until(lambda: not unfinished(db), 1200)
        lost, doubled = count_lost(github, db), count_doubled(github)
    faults = ", ".join(f"{count} {kind}" for kind, count in sorted(trouble.counts.items()))
    print(f"{name}: {len(by_people(github))} deliveries on {ISSUES} issues, {REPEATS} repeats,")
    print(f"  {missed} sent while down, {cluster.kills} kills, {faults}")
    print(
        f"  {lost} lost, {doubled} doubled (target 0 and 0), {time.monotonic() - started:.0f} s",
        end=" ",
    )
    print("MISS" if lost or doubled else "ok", flush=True)
    return not (lost or doubled)


def main(databases):
    held = []
    if "sqlite" in databases:
        with tempfile.TemporaryDirectory() as folder:
            held.append(measure("SQLite", Path(folder), f"sqlite:///{folder}/reprobot.db", 0))
    if "postgresql" in databases:
        with tempfile.TemporaryDirectory() as folder, running_postgres() as server:
            held.append(measure("PostgreSQL, three workers", Path(folder), new_database(server), 3))
    return 0 if held and all(held) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["sqlite", "postgresql"]))
