"""Reminds a silent reporter, once, where the project has asked for that. Nothing is closed."""

import time
from datetime import UTC, datetime, timedelta

from bot.config import Config
from bot.jobs.context import Context, RepoScope
from bot.jobs.deciding.action_jobs import catch_up
from bot.jobs.writing.label_plan import folded
from bot.jobs.writing.notes import is_silenced, write_note
from bot.jobs.writing.writer import closed_to_writes
from bot.store.core import Database
from bot.store.decisions.questions import (
    Question,
    get_question,
    mark_reminded,
    record_question,
    silent_reporters,
)
from bot.store.decisions.replies import get_reply
from bot.store.queue.jobs import LOW, Job, add_job
from bot.store.tracker.repositories import list_repositories
from bot.triage.comment.questions import reminder
from bot.triage.records import load_triage, stored_project

_DAY = timedelta(days=1).total_seconds()


def schedule(context: Context) -> None:
    db, today = context.db, f"{time.time() // _DAY:.0f}"
    for repo in (stored.repo for stored in list_repositories(db)):
        config = stored_project(db, repo).config
        if config.ask.remind_after_days is None or not context.reachable(repo):
            continue
        for question in (silent.question for silent in silent_reporters(db, repo)):
            if _is_due(db, question, config):
                once = f"remind:{repo}#{question.number}:{today}"
                add_job(db, "remind", "fast", repo, question.number, once=once, priority=LOW)


def run(context: Context, job: Job) -> None:
    assert job.repo is not None and job.number is not None
    if stored := context.reachable(job.repo):
        with context.scope(stored.repo, stored.installation_id, stored.github_id) as scope:
            _remind(scope, job.number)


def due_at(question: Question, config: Config) -> datetime | None:
    """When the reminder is due, or None if there is to be none."""
    days = config.ask.remind_after_days
    if days is None or question.reminded_at or config.shadow:
        return None
    return datetime.fromisoformat(question.asked_at) + timedelta(days=days)


def _is_due(db: Database, question: Question, config: Config) -> bool:
    due = due_at(question, config)
    if due is None or due > datetime.now(UTC) or not (config.stages.ask and config.stages.comment):
        return False
    return not is_silenced(db, question.repo, question.number)


def _remind(scope: RepoScope, number: int) -> None:
    """Goes by the issue as it is now, since a delivery may have been missed."""
    db, repo = scope.db, scope.repo
    issue = catch_up(scope, number)
    config = stored_project(db, repo).config
    question, triage = get_question(db, repo, number), load_triage(db, repo, number)
    if not question or not triage or not _is_due(db, question, config):
        return
    if issue.thread.state != "open" or issue.comments_problem or closed_to_writes(scope, issue):
        return
    waiting = folded([triage.assessment.waiting_label]) & folded(get_reply(db, repo, number).labels)
    if not issue.own_comments or waiting - folded(issue.thread.labels):
        record_question(db, issue.thread, ())  # a person took the question back
    elif not question.unheard_in(issue.thread):
        record_question(db, issue.thread, question.details)
    else:
        write_note(scope, issue, "reminder", reminder(config, question.details), "sent a reminder")
        mark_reminded(db, repo, number)
