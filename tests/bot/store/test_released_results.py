"""Results as the released versions stored them, where any other result counted as a pass.

Each released_results_SCHEMA.json.gz is a dump of the tables that one version wrote, with its real
sandbox, for reports on `tally` 1.1. The releases are 1.0 to 1.3:

1. `total` gives another wrong sum from 1.2 on. So does a "workaround". Try it has it too.
2. `half` no longer raises from 1.2 on.
3. `mean` gives another wrong value in 1.2, and the expected one in 1.3.
4. `top` gave another wrong value in 1.0. On main and in pull request 6 it gives yet others.
5. No code.

The last issue waits for its run. All others were swept, and approvals of 1 and 2 are pending.
"""

import gzip
import json
import re
import time
from pathlib import Path

import pytest
import sqlalchemy as sa

from bot.github.issues import signed
from bot.history.sweep_approval import run_mark, swept_triage
from bot.history.sweep_outcome import outcome_of
from bot.jobs.deciding.drafts import load_draft
from bot.jobs.requests import start_action
from bot.jobs.running.reproduction import evidence_of
from bot.store.decisions import actions
from bot.store.decisions.holds import get_hold
from bot.store.queue import jobs
from bot.store.results import sweeps, trials
from bot.store.results.reproductions import get_reproduction
from bot.store.results.triages import triages
from bot.store.results.verifications import verifications
from bot.store.tracker.listings import listings
from bot.triage.causes import cause_of, stored_causes
from bot.triage.holds import _findings, check_triage
from bot.triage.records import from_document, load_triage, summarise
from tests.bot.jobs.test_released_decisions import upgraded
from tests.fake_github.model import BOT, Comment
from tests.installed_app import InstalledApp

REPO = "acme/tally"
FIRST, SECOND = "0004", "0011"
CLAIMS = re.compile(r"(?i)\bfixed\b|\bpass(es|ed)?\b|regression|the fix is")
FAST = {"queues": ("fast",), "clean": False}

released = pytest.mark.parametrize("schema", [FIRST, SECOND])


def stored_rows(schema):
    dump = Path(__file__).with_name(f"released_results_{schema}.json.gz")
    rows = json.loads(gzip.decompress(dump.read_bytes()))
    rows["trials"][0]["created_at"] = time.time()
    return rows


def opened(tmp_path, schema, rows=None):
    return upgraded(f"sqlite:///{tmp_path}/released.db", rows or stored_rows(schema), schema)


def applied(triage):
    return {label.name for label in triage.labels if label.apply}


@released
def test_only_what_was_fixed_still_says_so(database_url, schema):
    rows = stored_rows(schema)
    with upgraded(database_url, rows, schema) as db:
        changed, fixed, later, older, vague = (load_triage(db, REPO, n) for n in range(1, 6))
        pasted = from_document(trials.get_trial(db, rows["trials"][0]["id"]).triage)
        for triage in (changed, swept_triage(db, REPO, 1), pasted):
            found = triage.evidence
            assert (found.status, found.fixed_in, found.fixed_by) == ("changed", None, None)
            assert [(c.before, c.after, c.version) for c in found.changes] == [
                ("108", "209", "1.2")
            ]
            assert not any(fix.verified for fix in found.fixes)
            assert "209" in triage.comment and not CLAIMS.search(triage.comment)
            assert applied(triage) <= {"bug", "confirmed"}
        assert (fixed.evidence.fixed_in, fixed.evidence.last_failing) == ("1.2", "1.1")
        assert "**Fixed in 1.2**" in fixed.comment and "fixed" in applied(fixed)
        assert (later.evidence.status, later.evidence.fixed_in) == ("fixed", None)
        assert [f.suggestion.requirements for f in later.evidence.fixes] == [("tally==1.3",)]
        assert (older.evidence.broke_in, older.evidence.before_first) == (None, "1.0")
        assert not CLAIMS.search(older.comment) and "regression" not in applied(older)
        assert "version" in vague.asked

        for number, triage in enumerate((changed, fixed, later, older), 1):
            assert evidence_of(get_reproduction(db, REPO, number)) == triage.evidence
            assert triage.evidence.symptom.statement in triage.evidence.script
            line = db.first(triages.select().filter_by(number=number))
            listed = db.first(listings.select().filter_by(number=number))
            summary, result = summarise(triage), sweeps.get_result(db, REPO, number)
            assert (listed.next_action, line.finding) == (summary.next_action, summary.finding)
            assert set(listed.suggested.split()) == set(line.labels) == applied(triage)
            assert (result.outcome, result.cause) == outcome_of(triage.evidence)[:2]
            assert (listed.sweep_outcome, result.fixed_in) == (
                result.outcome,
                triage.evidence.fixed_in,
            )
        assert not CLAIMS.search(sweeps.get_result(db, REPO, 1).reason)


def test_commits_causes_and_checks_are_corrected(database_url):
    with upgraded(database_url, stored_rows(SECOND), SECOND) as db:
        found = {number: load_triage(db, REPO, number).evidence for number in range(1, 5)}
        assert found[1].changes[0].commit == found[2].fixed_by
        assert "Fixed by the same commit" not in load_triage(db, REPO, 2).comment
        [on_main] = found[4].changes
        assert (on_main.branch, on_main.after, on_main.commit.label) == ("main", "307", "#50")
        assert (found[4].standing, found[4].fixed_by, found[4].broke_by) == ("present", None, None)
        assert [each.reproduction.baseline.transcript for each in found.values()] == [0, 0, 0, 1]
        assert stored_causes(db, REPO) == {n: cause_of(each) for n, each in found.items()}
        assert db.scalar(sa.select(verifications.c.result))["state"] == "unknown"
        assert sweeps.get_result(db, REPO, 2).run_mark == run_mark(db, REPO, 2)


def test_a_released_issue_is_not_held_again(tmp_path):
    rows = stored_rows(SECOND)
    [old] = (json.loads(r["document"]) for r in rows["triage_documents"] if r["number"] == 3)
    hold = {"repo": REPO, "number": 3, "held": False, "actor": "maya", "at": 1, "version": 2}
    rows["holds"] = [hold | {"cleared": json.dumps([*_findings(from_document(old))])}]
    with opened(tmp_path, SECOND, rows) as db:
        check_triage(db, load_triage(db, REPO, 3))
        assert not get_hold(db, REPO, 3).held


@pytest.mark.parametrize("damage", ["{", "[1]", '{"format": 1, "triage": {"evidence": {"a": 1}}}'])
def test_a_damaged_document_costs_only_its_own_issue(tmp_path, damage):
    rows = stored_rows(SECOND)
    [row] = (row for row in rows["triage_documents"] if row["number"] == 1)
    row["document"] = damage
    with opened(tmp_path, SECOND, rows) as db:
        assert sweeps.get_result(db, REPO, 1).outcome == "unknown"
        assert load_triage(db, REPO, 4).evidence.broke_in is None


@pytest.fixture
def app(github, app_settings, schema, tmp_path):
    """The present version on that database, and GitHub as it was left, but with 2 unlinked."""
    rows = stored_rows(schema)
    for row in (*rows["triage_documents"], *rows["sweep_documents"]):
        if row["number"] == 2:  # else its "Fixed by the same commit as #1" is untrue too
            row["document"] = row["document"].replace("Fixed by the same commit", "Shares")
    files = {".github/reprobot.yml": json.loads(rows["repositories"][0]["config_text"])}
    github.add_repo(REPO, roles={"maya": "write"}, files=files)
    remote = github.repos[REPO]
    rows["repositories"][0] |= {"github_id": remote.id, "installation_id": remote.installation}
    issues = sorted(rows["issue_documents"], key=lambda row: row["key"])
    for issue in (json.loads(row["document"]) for row in issues[:5]):
        said = [c for c in issue["comments"] if c["user"]["login"] != BOT]
        said = [Comment(c["user"]["login"], c["body"], c["id"]) for c in said]
        github.open_issue(
            REPO, issue["title"], issue["body"], labels=issue["labels"], comments=said
        )
    for reply in (reply for reply in rows["replies"] if reply["comment_id"]):
        comment = Comment(BOT, signed(json.loads(reply["comment"])), reply["comment_id"])
        github.issue(REPO, reply["number"]).comments.append(comment)
    github.deliveries.clear()
    with opened(tmp_path, schema, rows) as db:
        for action in actions.open_actions(db, None, "pending"):  # the dump has no jobs of DBOS's
            start_action(db, action)
        yield InstalledApp(github, app_settings, db)


@released
def test_an_approval_of_an_untrue_claim_fails_and_nothing_new_is_posted(app, github):
    before = [github.replies(REPO, number) for number in (1, 3, 4, 5)]
    app.settle(**FAST)
    states = [actions.latest_actions(app.db, REPO, number)["comment"].state for number in (1, 2)]
    assert states == ["failed", "done"]
    assert [github.replies(REPO, number) for number in (1, 3, 4, 5)] == before
    [approved] = github.replies(REPO, 2)
    assert "**Fixed in 1.2**" in approved


@pytest.mark.parametrize("schema", [SECOND])
def test_an_approval_is_posted_in_its_own_words_though_they_would_now_be_others(app, github):
    action = actions.latest_actions(app.db, REPO, 2)["comment"]
    assert action.content["comment"] != load_draft(app.db, REPO, 2, from_sweep=True).comment
    github.issue(REPO, 2).comments.clear()
    app.settle(**FAST)
    assert github.replies(REPO, 2) == [signed(action.content["comment"])]


@released
def test_the_next_triage_edits_the_comment_and_runs_nothing_again(app, github):
    app.settle(**FAST)
    ticket = get_reproduction(app.db, REPO, 4).ticket
    jobs.add_job(app.db, "triage", "fast", REPO, 4)
    app.settle(**FAST)
    assert get_reproduction(app.db, REPO, 4).ticket == ticket
    [comment] = github.replies(REPO, 4)
    assert not CLAIMS.search(comment)
    assert "regression" not in github.issue(REPO, 4).labels
