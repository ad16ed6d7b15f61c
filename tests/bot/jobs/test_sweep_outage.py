"""A sweep while the package index is down."""

from bot.jobs.running import sweep
from bot.repro.evidence import Evidence
from bot.store.queue import jobs
from bot.store.results import sweeps
from bot.store.tracker.issues import save_threads
from classifiers.thread import Thread
from tests.installed_app import REPO, RUNNABLE

DOWN = Evidence("not_runnable", "the index is down", "index")
NO_MODULE = Evidence("not_runnable", "it needs a module", "module")


def test_it_waits_for_the_index_and_replaces_no_result(app, monkeypatch):
    app.report()
    save_threads(app.db, [Thread(REPO, 7, "safe_dump crashes", RUNNABLE, "reporter")])
    monkeypatch.setattr(app.context.lab, "check", lambda: None)

    def cause_after(evidence):
        monkeypatch.setattr("bot.history.sweep.reproduce", lambda *_: evidence)
        app.wait()
        app.work(["downloads"])
        app.work(["slow"])
        result = sweeps.get_result(app.db, REPO, 7)
        return result and result.cause

    sweep.request_sweep(app.db, REPO, "maya")
    assert cause_after(DOWN) is None
    assert [job.outage for job in jobs.open_jobs(app.db) if job.kind == "sweep"] == [True]
    assert cause_after(NO_MODULE) == "module"

    sweep.request_sweep(app.db, REPO, "maya")
    assert {cause_after(DOWN) for _ in range(sweep.INDEX_RETRIES + 1)} == {"module"}
    assert sweeps.get_sweep(app.db, REPO).state == "finished"
