"""Edits, two people's decisions, undoing, repeated deliveries and refusals, in any order.

Each write is judged as it reaches the fake GitHub, against what people have seen and decided.
"""

import os
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from flask import request
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from bot.github.issues import signed
from bot.jobs.deciding import decisions, undo
from bot.jobs.deciding.decisions import DecisionError
from bot.jobs.deciding.drafts import load_draft
from bot.jobs.deciding.label_decisions import decide_label
from bot.jobs.queue.execution import execute
from bot.jobs.requests import request_triage
from bot.store.decisions import actions
from bot.store.decisions.holds import get_hold
from bot.store.decisions.replies import get_reply
from bot.store.queue import jobs
from bot.store.tracker import inbox
from tests.bot.jobs.deciding import post, stored
from tests.installed_app import REPO, VAGUE

EXAMPLES = int(os.environ.get("INTERLEAVINGS", 10))
DANGERS = ("This is a heap buffer overflow.", "An attacker can read any file.")
WARNING = "Careful, this is a security issue."
BODIES = st.builds(
    lambda danger, detail: f"{danger}\n\n{VAGUE}\n\n{detail}",
    st.sampled_from(["", "", *DANGERS]),
    st.sampled_from(["", "I use PyYAML 6.0.1."]),
)
LABELS = st.sampled_from(["bug", "documentation"])
REQUESTS = st.sampled_from(
    [
        *(("POST", "/comments$"), ("PATCH", "/comments/"), ("DELETE", "/comments/")),
        *(("POST", "/labels$"), ("DELETE", "/labels/"), ("GET", r"/issues/\d+$")),
    ]
)
FAULTS = st.sampled_from([{"status": 502}, {"status": 502, "applied": True}, {"status": 403}])
WHO = st.sampled_from(["maya", "theo"])
SOME = st.integers(0, 7)
THEN = st.integers(0, 3)  # how many jobs run before the next thing happens


class Clock:
    """GitHub's times are whole seconds, so each step of the test takes two."""

    now = time.time() - 10**6

    def tick(self):
        self.now += 2
        return self.now


class Maintainers(RuleBasedStateMachine):
    def __init__(self, app, clock, shadow):
        super().__init__()
        self.app, self.db, self.github, self.clock, self.shadow = (
            app,
            app.db,
            app.github,
            clock,
            shadow,
        )
        self.number = None
        self.held = False  # from when the store says so, until a release is done
        self.cleared = set()  # the dangers that a release has covered
        self.approval = None  # the one that stands: its action, the draft seen and the thread then
        self.withdrawn = False
        self.restorable = set()  # comments that have been public
        self.wanted = {}  # by label: the last word on whether it is there
        self.pages, self.breaches, self.interruption = [], [], None

    @property
    def issue(self):
        return self.github.issue(REPO, self.number)

    @property
    def text(self):
        said = (c.body for c in self.issue.comments if not c.author.endswith("[bot]"))
        return "\n".join([self.issue.body, *said])

    @initialize(body=BODIES)
    def open(self, body):
        self.github.faults[:] = [self.judge]
        self.github.deliveries.clear()
        self.number = self.github.open_issue(REPO, "Loader crashes with a TypeError", body)
        self.app.deliver(*self.github.unsent())
        self.run(1)
        self.look()

    def judge(self, method, path):
        if method == "GET" and path.endswith("/events") and self.interruption:
            self.interruption = self.interruption()
        body = request.get_json(silent=True) or {}
        if method not in ("POST", "PATCH") or not ("body" in body or "labels" in body):
            return
        action, seen, text = self.approval or (None, None, None)
        approved = action and text == self.text and stored(self.app, action).state == "pending"
        danger = any(d in self.text and d not in self.cleared for d in (*DANGERS, WARNING))
        free = not (self.shadow or self.held or danger or self.withdrawn)
        if "labels" in body:
            allowed = {*(seen.labels if approved else ()), *filter(self.wanted.get, self.wanted)}
            fine = free or set(body["labels"]) <= allowed
        else:
            restored = not self.held and self.withdrawn and body["body"] in self.restorable
            fine = free or restored or (approved and body["body"] == signed(seen.comment or ""))
        if not fine:
            self.breaches.append((method, body))

    def run(self, count, pick=0):
        for _ in range(count):
            due = [j for j in jobs.open_jobs(self.db, states=jobs.UNFINISHED) if j.queue == "fast"]
            if not due:
                break
            execute(self.app.context, due[pick % len(due)])
            self.observe()
        return bool(count and due)

    def observe(self):
        self.restorable.update(self.app.replies(self.number))
        held = get_hold(self.db, REPO, self.number).held
        if self.approval and stored(self.app, self.approval[0]).state == "done":
            action, _, text = self.approval
            self.approval, self.withdrawn = None, False
            if action.kind == "release":
                self.held = False
                self.cleared |= {d for d in (*DANGERS, WARNING) if d in text}
        assert held or not self.held, "a hold ended that nobody released"
        self.held = held
        assert self.breaches == []
        self.check_what_is_shown()

    def check_what_is_shown(self):
        """Nothing is shown as done that GitHub lacks, nor as pending with no job to do it."""
        waiting = jobs.open_jobs(self.db, [REPO], self.number)
        if self.github.unsent() or any(job.state != "parked" for job in waiting):
            return
        latest = actions.latest_actions(self.db, REPO, self.number).values()
        assert [action for action in latest if action.state == "pending"] == []
        [row] = inbox.rows(self.db, REPO, [self.number])
        assert (row.unfinished == "failed") == any(action.state == "failed" for action in latest)
        if row.unfinished or waiting:
            return
        public = self.app.replies(self.number)
        assert get_reply(self.db, REPO, self.number).posted == bool(public)
        for action in latest:
            if (action.kind, action.state) == ("label", "done") and action.content["accepted"]:
                assert action.content["label"] in self.issue.labels

    # On GitHub

    @rule(body=BODIES, then=THEN)
    def edit(self, body, then):
        self.github.edit_issue(REPO, self.number, body=body)
        self.deliver(then)

    @rule(body=st.sampled_from([WARNING, "/triage hold", "/triage", "Thanks."]), then=THEN)
    def comment(self, body, then):
        self.github.comment(REPO, self.number, body, "maya")
        self.deliver(then)

    @rule(label=LABELS, then=THEN)
    def toggle_label(self, label, then):
        self.wanted[label] = label not in self.issue.labels
        change = self.github.add_label if self.wanted[label] else self.github.remove_label
        change(REPO, self.number, label, "theo")
        when = datetime.fromtimestamp(self.clock.tick(), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        self.issue.events[-1] = (*self.issue.events[-1][:3], when)
        self.deliver(then)

    def deliver(self, then):
        if then:
            self.app.deliver(*reversed(self.github.unsent()))
            self.run(then - 1, then)

    @rule(pick=SOME, then=THEN)
    def deliver_again(self, pick, then):
        delivery = self.github.deliveries[pick % len(self.github.deliveries)]
        delivery.guid = uuid.uuid4().hex
        self.app.deliver(delivery)
        self.run(then, pick)

    @rule(asked=REQUESTS, fault=FAULTS, times=st.integers(1, 2))
    def fail(self, asked, fault, times):
        self.github.fail(*asked, times=times, **fault)

    # In the dashboard

    @rule()
    def look(self):
        self.pages.append(load_draft(self.db, REPO, self.number))

    @rule(reload=st.booleans(), who=WHO, then=THEN)
    def press_post(self, reload, who, then):
        if reload:
            self.look()
        seen = self.pages[-1]
        said = (c.body for c in seen.thread.comments if not c.by_bot)
        with suppress(DecisionError):
            action = post(self.app, self.number, seen, who)
            self.approval = action, seen, "\n".join([seen.thread.body, *said])
        self.run(then, then)

    @rule(between=THEN)
    def both_post_and_one_undoes(self, between):
        """From the same page. The two posts are one step, so what stood before comes back."""
        self.run(20)
        is_well = len(self.github.faults) == 1 and not (self.interruption or self.held)
        if not (self.shadow and is_well) or self.app.replies(self.number):
            return
        self.press_post(True, "maya", between)
        self.press_post(False, "theo", 20)
        last = actions.latest_actions(self.db, REPO, self.number).get(actions.COMMENT)
        if last and (last.kind, last.state) == ("post", "done"):
            undo.undo(self.db, last, "maya")
            self.approval, self.withdrawn = None, get_reply(self.db, REPO, self.number).withdrawn
            self.run(20)
            assert self.app.replies(self.number) == []

    @rule(during_a_job=st.booleans(), then=THEN)
    def press_hold(self, during_a_job, then):
        def hold():
            decisions.hold(self.db, REPO, self.number, "maya")
            self.held, self.approval = True, None

        self.interruption = hold if during_a_job else hold()
        self.run(then)

    @rule(then=THEN)
    def take_down(self, then):
        decisions.take_down(self.db, REPO, self.number, "maya")
        self.withdrawn, self.approval = True, None
        self.run(then, then)

    @rule(label=LABELS, accepted=st.booleans(), who=WHO, then=THEN)
    def decide(self, label, accepted, who, then):
        decide_label(self.db, REPO, self.number, label, accepted, who)
        self.wanted[label] = accepted
        self.run(then, then)

    @rule(then=THEN)
    def triage_again(self, then):
        request_triage(self.db, REPO, self.number, "maya")
        self.run(then, then)

    @rule(pick=SOME, then=THEN)
    def retry(self, pick, then):
        """From a page that may be out of date, or from Operations."""
        if taken := actions.actions_on(self.db, REPO, [self.number]):
            with suppress(DecisionError):
                undo.retry(self.db, taken[pick % len(taken)], "maya")
        for job in jobs.open_jobs(self.db, states=["parked"])[pick % 2 :: 2]:
            jobs.postpone_job(self.db, job, 0)
        self.run(then, pick)

    @rule(pick=SOME, then=THEN)
    def undo(self, pick, then):
        taken = [a for a in actions.actions_on(self.db, REPO, [self.number]) if undo.can_undo(a)]
        if not taken:
            return
        action = taken[pick % len(taken)]
        with suppress(DecisionError):
            undo.undo(self.db, action, "maya")
            if action.kind == "label":
                self.wanted[action.content["label"]] = self.last_on(action.subject)["present"]
            elif action.kind == "hold":
                self.held = False
            elif action.subject == actions.COMMENT:
                self.approval = None
                self.withdrawn = get_reply(self.db, REPO, self.number).withdrawn
        self.run(then, pick)

    def last_on(self, subject):
        return actions.latest_actions(self.db, REPO, self.number)[subject].content

    # Once GitHub is well again

    def teardown(self):
        if self.number is None:
            return
        self.github.faults[:], self.interruption = [self.judge], None
        for job in jobs.open_jobs(self.db, states=["parked"]):
            jobs.postpone_job(self.db, job, 0)
        for _ in range(100):
            self.app.deliver(*self.github.unsent())
            for action in filter(undo.can_retry, actions.actions_on(self.db, REPO, [self.number])):
                undo.retry(self.db, action, "maya")
            if not self.run(1):
                break
        latest = actions.latest_actions(self.db, REPO, self.number)
        assert [action for action in latest.values() if action.state == "pending"] == []
        self.check_labels(latest)
        self.check_comment(latest.get(actions.COMMENT))

    def check_labels(self, latest):
        for label, present in self.wanted.items():
            action = latest.get(f"label {label}")
            # An undone decision leaves the label to the bot, and shadow mode defers the rest.
            if not action or (
                action.state != "deferred" and action.content["accepted"] is not None
            ):
                assert (label in self.issue.labels) == present, (label, action)

    def check_comment(self, action):
        public = self.app.replies(self.number)
        assert len(public) <= 1
        assert get_reply(self.db, REPO, self.number).posted == bool(public)
        draft = load_draft(self.db, REPO, self.number)
        if action and (action.kind, action.state) == ("take_down", "done"):
            assert public in ([], [signed(action.content["comment"] or "")])
        elif self.shadow and action and action.state == "done":
            assert public == [signed(c) for c in [action.content["comment"]] if c]
        elif not (self.shadow or self.held or self.withdrawn):
            assert public == [signed(c) for c in [draft.comment] if c]


@pytest.mark.parametrize("shadow", [False, True], ids=["live", "shadow"])
def test_nothing_held_or_unseen_is_written_and_the_last_decision_stands(app, monkeypatch, shadow):
    app.configure(f"shadow: {shadow}\nstages: {{related: false}}")
    budgets = ("repository_triages_per_hour", "author_triages_per_hour", "writes_per_hour")
    app.limit(**dict.fromkeys((*budgets, "writes_per_minute"), 10**6))
    app.github.exchanges, clock = None, Clock()
    monkeypatch.setattr(actions, "time", SimpleNamespace(time=clock.tick))
    run_state_machine_as_test(
        lambda: Maintainers(app, clock, shadow),
        settings=settings(max_examples=EXAMPLES, stateful_step_count=20, phases=[Phase.generate]),
    )
    app.github.exchanges = []
