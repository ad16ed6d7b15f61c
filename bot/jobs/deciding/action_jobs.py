"""The jobs that carry out actions."""

import time
from datetime import datetime

from bot.github.errors import InstallationGoneError, RefusedError
from bot.github.issues import LiveIssue
from bot.github.roles import at_least, role_of
from bot.history.sync_repository import refresh_project
from bot.jobs import triage
from bot.jobs.context import Context, RepoScope
from bot.jobs.deciding import decisions
from bot.jobs.deciding.commands import new_commands, obey_commands
from bot.jobs.deciding.decisions import DecisionError
from bot.jobs.deciding.drafts import load_draft
from bot.jobs.deciding.label_decisions import latest_label_action
from bot.jobs.deciding.verbs import ask_for_triage
from bot.jobs.reading.issue_copy import read_issue
from bot.jobs.reading.thread_state import record_thread_state
from bot.jobs.requests import start_action
from bot.jobs.writing.reconcile import carry_out_actions
from bot.store.core import Database
from bot.store.decisions import actions
from bot.store.decisions.actions import APPROVALS, BY_TRIAGE, COMMENT, Action
from bot.store.decisions.replies import Asker, get_reply
from bot.store.queue import jobs
from bot.store.queue.jobs import Job
from bot.store.results.triages import triaged_at
from bot.triage.records import stored_project

LOST_AFTER_SECONDS = 300


def write(context: Context, job: Job) -> None:
    """Carries out all of the issue's due actions, and reports on the one that the job names."""
    assert job.repo is not None and job.number is not None
    db, stored = context.db, context.reachable(job.repo)
    repo = job.repo
    if stored is None:
        _end_offline(db, repo, job.number)
    elif any(action.kind not in BY_TRIAGE for action in _pending(db, repo, job.number)):
        try:
            with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
                repo = scope.repo
                carry_out_actions(scope, catch_up(scope, job.number))
        except InstallationGoneError as gone:
            if gone.status != 403:  # else it is only suspended
                _end_offline(db, repo, job.number)
            raise
    _clear_parked(db, repo, job.number)
    if said := actions.refusal_of(db, job.arguments.get("action", 0)):
        raise RefusedError(said)  # so that Operations shows it too


def catch_up(scope: RepoScope, number: int) -> LiveIssue:
    """Reads the issue, and heeds what was said there whose delivery is still on its way."""
    issue = read_issue(scope, number)
    project, _ = refresh_project(scope.db, scope.client, scope.repo)
    if new_commands(issue, get_reply(scope.db, scope.repo, number)):
        obey_commands(scope, issue, project.config, None)
    record_thread_state(scope, issue)
    return issue


def retriage(context: Context, job: Job) -> None:
    assert job.repo is not None and job.number is not None
    db, stored = context.db, context.reachable(job.repo)
    asked = actions.get_action(db, job.repo, job.arguments.get("action", 0))
    if asked and asked.state != "pending":
        return
    asker: Asker = "write"
    only_open = bool(asked and not asked.content["even_if_closed"])
    by_role = stored_project(db, job.repo).config.run.who == "write"
    if stored and (by_role or only_open):
        with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
            if asked and only_open and read_issue(scope, job.number).thread.state == "closed":
                actions.move_action(db, asked, "failed", "closed")
                return
            if by_role:
                role = role_of(scope.client, scope.repo, job.arguments["by"])
                asker = "write" if at_least(role, "write") else "triage"
    ask_for_triage(db, job.repo, job.number, asker, job.arguments["version"])
    if asked:
        actions.begin_action(db, asked)
    triage.run(context, job)
    _clear_parked(db, job.repo, job.number)


def post(context: Context, job: Job) -> None:
    """Handles a `post` job from 0.1.0, which did not store which triage was approved."""
    assert job.repo is not None and job.number is not None
    db, issue, by = context.db, (job.repo, job.number), job.arguments["by"]
    draft, made = load_draft(db, *issue), triaged_at(db, *issue)
    if draft and made and COMMENT not in actions.latest_actions(db, *issue):
        seen = max(datetime.fromisoformat(made).timestamp(), draft.hold.at) <= job.created_at
        try:
            action = decisions.approve(db, draft, draft.digest if seen else "", by, release=True)
        except DecisionError as refusal:
            action = actions.add_action(db, *issue, "post", COMMENT, by, draft.content)
            actions.move_action(db, action, "failed", refusal.code)
        else:
            start_action(db, action)


def label(context: Context, job: Job) -> None:
    """Handles a `label` job from 0.1.0, whose decision the migration made a deferred action."""
    assert job.repo is not None and job.number is not None
    action = latest_label_action(context.db, job.repo, job.number, job.arguments["label"])
    if action and actions.move_action(context.db, action, "pending"):
        start_action(context.db, action)


def resume(context: Context) -> None:
    """Starts again any action whose job is gone, as after a crash between storing the two."""
    db = context.db
    for action in actions.open_actions(db, None, "pending"):
        lost = abs(time.time() - action.at) > LOST_AFTER_SECONDS
        if lost and not jobs.open_jobs(db, [action.repo], action.number, jobs.UNFINISHED):
            start_action(db, action)


def _pending(db: Database, repo: str, number: int) -> list[Action]:
    return [a for a in actions.latest_actions(db, repo, number).values() if a.state == "pending"]


def _end_offline(db: Database, repo: str, number: int) -> None:
    """Where there is no GitHub to write to, a decision on a label or a hold is done once stored."""
    for action in _pending(db, repo, number):
        if action.kind in (*APPROVALS, "take_down", "close"):
            actions.move_action(db, action, "failed", "no_access")
        elif action.kind not in BY_TRIAGE:
            actions.move_action(db, action, "done")


def _clear_parked(db: Database, repo: str, number: int) -> None:
    for job in jobs.open_jobs(db, [repo], number, ["parked"]):
        action = actions.get_action(db, repo, job.arguments.get("action", 0))
        if action and action.state != "failed":
            jobs.end_job(db, job)
