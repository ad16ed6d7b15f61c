"""Behind one author's flood of 50 slow reports, how many runs does another repository wait for?

A real `reprobot serve` with its two sandbox slots. A slow report sleeps, so that the figure does
not depend on how busy the machine is. Then a report is edited during its run, which must end it.
"""

import sys
import tempfile
import time
from pathlib import Path

from bot.store.database import open_database
from bot.store.queue import jobs
from tests.fake_github import FakeGitHub
from tests.installed_app import REPO, RUNNABLE
from tests.processes import running, until

FLOOD, OTHER = 50, "other/gadgets"
TITLE = "safe_dump crashes on a range"
NO_BUDGETS = {
    f"REPROBOT_{name}": "1000000" for name in ("AUTHOR_RUNS_PER_HOUR", "WRITES_PER_MINUTE")
}


def slow(seconds, mark):
    return RUNNABLE.replace(
        "import yaml\n", f"import time, yaml\ntime.sleep({seconds})  # {mark}\n"
    )


def runs(db, repo, *states):
    return [job for job in jobs.open_jobs(db, [repo], states=states) if job.kind == "reproduce"]


def main(folder):
    url = f"sqlite:///{folder}/reprobot.db"
    with FakeGitHub() as github, open_database(url) as db:
        github.exchanges = None
        config = "package: PyYAML\nrun: {seconds: 300}"
        for repo in (REPO, OTHER):
            github.add_repo(repo, files={".github/reprobot.yml": config})
        variables = github.environment(folder) | NO_BUDGETS | {"REPROBOT_HOME": str(folder)}
        with running(folder, "serve", "--port", "0", REPROBOT_DATABASE_URL=url, **variables) as bot:
            webhook = bot.said(r"Serving on (\S+)") + "/webhook"

            def send():
                return [github.send(delivery, webhook) for delivery in github.unsent()]

            for n in range(FLOOD):
                github.open_issue(REPO, TITLE, slow(15, n), "flooder")
            send()
            until(lambda: len(runs(db, REPO, "queued")) >= FLOOD * 0.7, 900)
            github.open_issue(OTHER, TITLE, slow(240, "first"))
            send()
            until(lambda: runs(db, OTHER, "queued", "running"), 900)
            queued = {job.id for job in runs(db, REPO, "queued")}
            [old] = until(lambda: runs(db, OTHER, "running"), 1800)
            overtook = len(queued - {job.id for job in runs(db, REPO, "queued")})

            until(lambda: "running" in (jobs.get_job(db, old.id).progress or "").lower())
            time.sleep(5)
            github.edit_issue(OTHER, 1, body=RUNNABLE)
            send()
            edited = time.monotonic()
            until(lambda: "its run was cancelled" in bot.output, 300)
            ended = time.monotonic() - edited
            until(lambda: "Reproduced" in "".join(github.replies(OTHER, 1)), 900)
    print(
        f"with {len(queued)} of the flood queued, {overtook} started first, target 1 at most:",
        end=" ",
    )
    print("ok" if overtook <= 1 else "MISS")
    print(
        f"a 240 s run ended {ended:.0f} s after its issue was edited:",
        "ok" if ended < 120 else "MISS",
    )
    return overtook <= 1 and ended < 120


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch)))
