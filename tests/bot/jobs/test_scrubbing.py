"""Text that leaves a thread leaves every post and table."""

import json
from dataclasses import replace

import pytest
import sqlalchemy as sa

from bot.github import pulls
from bot.github.issues import signed
from bot.history.outdated_records import erase_outdated_records
from bot.jobs.deciding import decisions, undo
from bot.jobs.deciding.label_decisions import decide_label
from bot.jobs.requests import request_sync
from bot.jobs.running.sweep import request_sweep
from bot.jobs.writing import scrubbing
from bot.store.decisions import actions, audit
from bot.store.decisions.holds import get_hold
from bot.store.decisions.replies import get_reply, save_reply
from bot.store.queue import jobs
from bot.store.results import sweeps
from bot.store.results.reproductions import get_reproduction
from bot.store.tracker import removals, search
from bot.store.tracker.issues import get_thread, issue_documents, save_threads
from classifiers.issue_format import thread_to_json
from tests.bot.jobs.deciding import post, stored
from tests.installed_app import REPO, RUNNABLE, VAGUE, yaml_lab

CANARY = "marzipan"  # an ordinary word, which no pattern for secrets would find
TITLE = "safe_dump crashes on a range"
LEAKY = RUNNABLE.replace("import yaml\n", f'import yaml\nowner = "{CANARY}"\n').replace(
    "(range(3))", "({owner: range(3)})"
)
CLEAN = LEAKY.replace(CANARY, "x")
TAGGED = f"""Loading crashes, with PyYAML 6.0.1 on Python 3.11 on Linux.

```python
import yaml
print(yaml.safe_load("!{CANARY} 1"))
```

```
Traceback (most recent call last):
  File "load.py", line 2, in <module>
    print(yaml.safe_load("!{CANARY} 1"))
yaml.constructor.ConstructorError: could not determine a constructor for the tag '!{CANARY}'
```"""
QUICK = "stages: {bisect: false, minimise: false, fixes: false}\n"


@pytest.fixture(autouse=True)
def quick_runs(app):
    app.context.lab = yaml_lab()
    app.configure(QUICK)


def places(app):
    """Where the canary is: among the tables, the jobs and what the bot has on GitHub."""
    with app.db.begin() as connection:
        names = sa.inspect(connection).get_table_names()
        found = {
            name: connection.execute(sa.text(f"SELECT * FROM {name}")).all()
            for name in names
            if not name.startswith("search_index")
        }
    found["jobs"] = app.db.workflows.rows(sa.text("SELECT * FROM workflow_status"))
    repo = app.github.repos[REPO]
    found["posts"] = [app.replies(number) for number in repo.issues]
    found["checks"] = repo.checks
    texts = {name: json.dumps(rows, default=_whole).lower() for name, rows in found.items()}
    return {name for name, text in texts.items() if CANARY in text}


def _whole(value):
    return list(value) if isinstance(value, sa.Row) else repr(value)  # a row's repr is cut short


def leaky_issue(app):
    number = app.report(LEAKY, TITLE)
    assert places(app) >= {"posts", "replies", "reproductions", "triage_documents"}
    return number


def edit_out(app, number, **options):
    """Returns the writes to GitHub that followed."""
    before = len(app.github.writes)
    app.github.edit_issue(REPO, number, body=CLEAN)
    app.settle(**options)
    return app.github.writes[before:]


def close(app, number):
    app.github.edit_issue(REPO, number, action="closed", state="closed", state_reason="not_planned")


STATES = {
    "closed": close,
    "held": lambda app, number: decisions.hold(app.db, REPO, number, "maya"),
    "off": lambda app, number: app.github.comment(REPO, number, "/triage off", "theo"),
    "shadow": lambda app, number: app.configure(QUICK + "shadow: true"),
    "locked": lambda app, number: app.github.edit_issue(
        REPO, number, "maya", "locked", locked=True
    ),
    "over budget": lambda app, number: app.limit(author_triages_per_hour=1),
    "run over budget": lambda app, number: app.limit(author_runs_per_hour=1),
    "comments off": lambda app, number: app.configure("stages: {comment: false, bisect: false}"),
}


@pytest.mark.parametrize("state", STATES)
def test_an_edit_only_takes_words_away_whatever_the_state(app, state):
    number = leaky_issue(app)
    search.index_issues(app.db, REPO)
    STATES[state](app, number)
    app.settle()
    (comment,), runs = app.replies(number), app.ran.count("reproduce")

    writes = edit_out(app, number)
    assert places(app) == set()
    assert app.replies(number) == [comment.replace(CANARY, "[removed]")]
    assert [method for method, _ in writes] == ["PATCH"]
    assert app.triage(number).assessment.thread_digest == get_thread(app.db, REPO, number).digest
    assert removals.pending_issues(app.db) == []
    assert get_hold(app.db, REPO, number).held == (state == "held")
    assert get_reply(app.db, REPO, number).muted == (state == "off")
    if state in ("closed", "off", "locked", "over budget"):
        assert app.ran.count("reproduce") == runs


def test_on_an_open_issue_the_text_goes_before_the_run_and_the_result_follows(app):
    number = leaky_issue(app)
    edit_out(app, number, queues=("fast", "downloads"))
    assert places(app) == set()
    app.settle()
    (comment,) = app.replies(number)
    assert 'owner = "x"' in comment and "[removed]" not in comment


def test_the_reply_to_minimise_loses_the_text_and_the_title(app, github):
    number = app.report(TAGGED, f"safe_load crashes on {CANARY}")
    app.say(number, "/triage minimise", "theo")
    reply = github.issue(REPO, number).comments[-1]
    assert "A minimal example" in reply.body and CANARY in reply.body

    body = TAGGED.replace(CANARY, "tag")
    github.edit_issue(REPO, number, title="safe_load crashes on a tag", body=body)
    app.settle()
    assert places(app) == set()
    assert "[removed]" in reply.body and len(app.replies(number)) == 2


def test_a_deleted_comment_takes_its_code_with_it(app, github):
    number = app.report("Dumping crashes with an error, with PyYAML 6.0.1.", TITLE)
    comment = github.comment(REPO, number, LEAKY, "reporter")
    app.settle()
    assert "posts" in places(app)
    close(app, number)
    github.delete_comment(REPO, number, comment, "maya")
    app.settle()
    assert places(app) == set()


def test_a_change_to_what_the_bot_never_used_costs_nothing(app, github):
    number = leaky_issue(app)
    quoted = "\n".join(f"> {line}" for line in app.replies(number)[0].splitlines())
    said = [
        github.comment(REPO, number, "I reproduced this on the newest release too.", "bystander"),
        github.comment(REPO, number, f"{quoted}\n\nThanks!", "bystander"),
    ]
    app.settle()
    close(app, number)
    before, ticket = github.writes, get_reproduction(app.db, REPO, number).ticket
    for comment in said:
        github.delete_comment(REPO, number, comment, comment.author)
        app.settle()
    assert github.writes == before
    assert get_reproduction(app.db, REPO, number).ticket == ticket
    assert app.triage(number).evidence


def test_what_the_reporter_quoted_leaves_the_store_and_is_not_masked_in_the_comment(app, github):
    number = app.report(RUNNABLE, TITLE)
    quoted = "\n".join(f"> {line}" for line in [*app.replies(number)[0].splitlines(), CANARY])
    comment = github.comment(REPO, number, f"{quoted}\n\nThanks!", "reporter")
    app.settle()
    assert "reproductions" in places(app)
    close(app, number)
    before = github.writes
    github.delete_comment(REPO, number, comment, "reporter")
    app.settle()
    assert (places(app), github.writes) == (set(), before)


def test_decisions_stand_and_undo_does_not_bring_the_text_back(app, github):
    app.configure(QUICK + "shadow: true")
    number = app.report(LEAKY, TITLE)
    post(app, number)
    app.settle()
    decide_label(app.db, REPO, number, "question", True, "maya")
    app.github.remove_label(REPO, number, "bug", "maya")  # so that the second post is another
    app.settle()
    decisions.dismiss(app.db, REPO, number, True, "maya")
    second = post(app, number)
    app.settle()
    assert "actions" in places(app)

    edit_out(app, number)
    assert places(app) == set()
    assert actions.is_dismissed(app.db, REPO, number) and "question" in app.labels(number)
    undo.undo(app.db, stored(app, second), "maya")
    app.settle()
    assert places(app) == set() and "[removed]" in app.replies(number)[0]


def test_a_sync_that_finds_the_edit_cleans_a_sweep_a_check_and_the_audit(app, github):
    github.permissions |= {"checks": "write"}
    number = app.report(LEAKY.replace("an object'", f"an object of {CANARY}'"), TITLE)
    request_sweep(app.db, REPO, "maya")
    app.settle()
    sweeps.mark_approved(app.db, REPO, number, "maya")
    headline = app.triage(number).assessment.report.error.line
    audit.record(app.db, REPO, None, "maya", "split a group of errors", headline)
    check = pulls.Check(f"reprobot: #{number}", "neutral", "Can't tell", f"It needs '{CANARY}'.")
    with app.context.scope(REPO, None, None) as scope:
        pulls.write_check(scope.client, REPO, "a" * 40, scope.me.login, check)
    save_reply(app.db, REPO, number, checked=["a" * 40])
    assert places(app) >= {"sweep_documents", "audit", "checks"}

    github.edit_issue(REPO, number, body=CLEAN)
    github.deliveries.clear()
    request_sync(app.db, REPO)
    app.settle()
    assert places(app) == set()
    assert sweeps.get_result(app.db, REPO, number).approved_by == "maya"


def test_a_fix_that_another_issue_borrowed_goes_too(app, github):
    first = app.report(RUNNABLE, TITLE)
    fix = f'Use this instead:\n```python\nimport yaml\nprint(yaml.safe_dump(["{CANARY}"]))\n```'
    advice = github.comment(REPO, first, fix, "maya")
    app.settle()
    second = app.report(RUNNABLE + "\nSame here.", TITLE, by="another")
    assert CANARY in json.dumps(get_reproduction(app.db, REPO, second).request)
    close(app, second)
    github.delete_comment(REPO, first, advice, "maya")
    app.settle()
    assert places(app) == set()


def test_an_outage_or_a_refusal_delays_only_the_posts(app, github):
    number = leaky_issue(app)
    close(app, number)
    github.fail("PATCH", "/comments/", status=502)
    edit_out(app, number, clean=False)
    assert places(app) == {"posts"}
    github.fail("PATCH", "/comments/", status=403)
    app.wait()
    app.settle(clean=False)
    (parked,) = jobs.open_jobs(app.db, states=["parked"])
    assert "still quotes text that left the thread" in parked.error and places(app) == {"posts"}
    scrubbing.schedule(app.context)
    app.settle()
    assert places(app) == set()


def test_a_comment_that_a_lock_keeps_from_being_edited_is_deleted(app, github):
    number = leaky_issue(app)
    STATES["locked"](app, number)
    github.fail("PATCH", "/comments/", status=403)
    edit_out(app, number)
    assert (places(app), app.replies(number)) == (set(), [])


def test_an_edit_that_is_undone_in_time_changes_no_post(app, github):
    number = leaky_issue(app)
    close(app, number)
    app.settle()
    thread, before = get_thread(app.db, REPO, number), github.writes
    save_threads(app.db, [replace(thread, body=CLEAN)])
    scrubbing.schedule(app.context)
    app.settle()
    assert github.writes == before


def test_text_that_left_before_the_upgrade_goes_within_the_hour(app, github):
    number = leaky_issue(app)
    close(app, number)
    app.settle()
    github.edit_issue(REPO, number, body=CLEAN)
    github.deliveries.clear()
    document = thread_to_json(replace(get_thread(app.db, REPO, number), body=CLEAN))
    app.db.execute(issue_documents.update().values(document=document))
    scrubbing.schedule(app.context)
    app.settle()
    assert places(app) == set()


def test_a_thread_that_has_only_grown_keeps_its_records(app, github):
    number = app.report(VAGUE)
    close(app, number)
    app.say(number, "Never mind.", "reporter")
    erase_outdated_records(app.db, REPO)
    assert app.triage(number) and removals.pending_issues(app.db) == []


def test_the_reporters_triage_updates_the_comment_on_their_closed_issue(app, github):
    app.configure("stages: {bisect: false, fixes: false}")
    noise = "".join(f"spare_{n} = {n}\n" for n in range(12))
    number = app.report(RUNNABLE, TITLE)
    close(app, number)
    longer = RUNNABLE.replace("import yaml\n", f"import yaml\n{noise}")
    github.edit_issue(REPO, number, body=longer)
    app.settle()
    assert "spare_1" not in app.replies(number)[0]

    assert app.say(number, "/triage", "reporter") == ["+1"]
    (comment,) = app.replies(number)
    assert comment == signed(app.triage(number).comment)
    assert "spare_1" in comment and "A minimal example" in comment

    before = github.writes  # it was asked once, and the issue is left alone again
    github.edit_issue(REPO, number, body=longer.replace("spare_0", "more = 1\nspare_0"))
    app.settle()
    assert github.writes == before


def test_a_bots_removal_of_a_persons_comment_counts(app, github):
    number = app.report("Dumping crashes with an error, with PyYAML 6.0.1.", TITLE)
    comment = github.comment(REPO, number, LEAKY, "reporter")
    app.settle()
    assert "posts" in places(app)
    github.delete_comment(REPO, number, comment, "secret-scanner[bot]")
    app.settle()
    assert places(app) == set()
