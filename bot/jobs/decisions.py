"""The jobs that carry out what a maintainer chose in the dashboard."""

from dataclasses import replace

from bot.github.errors import RefusedError
from bot.github.roles import at_least, role_of
from bot.jobs import triage
from bot.jobs.commands import ask_for_triage
from bot.jobs.context import Context, Visit
from bot.jobs.issue_copy import read_issue
from bot.jobs.writer import closed_to_writes, write_label, write_triage
from bot.store.jobs import Job
from bot.store.replies import Asker, save_reply
from bot.triage.compose import compose
from bot.triage.records import load_triage, record_triage, stored_project
from bot.triage.values import Triage


def retriage(context: Context, job: Job) -> None:
    assert job.repo is not None and job.number is not None
    asker: Asker = "write"
    stored = context.reachable(job.repo)
    if stored and stored_project(context.db, job.repo).config.run.who == "write":
        with context.visit(stored.repo, stored.installation_id, stored.github_id) as visit:
            role = role_of(visit.client, visit.repo, job.arguments["by"])
        asker = "write" if at_least(role, "write") else "triage"
    ask_for_triage(context.db, job.repo, job.number, asker, job.arguments["version"])
    triage.run(context, job)


def post(context: Context, job: Job) -> None:
    assert job.repo is not None and job.number is not None
    stored, result = context.reachable(job.repo), load_triage(context.db, job.repo, job.number)
    if stored is None or result is None:
        raise RefusedError("there is no triage to post, or the App is not installed there")
    with context.visit(stored.repo, stored.installation_id, stored.github_id) as visit:
        if result.held:
            save_reply(context.db, visit.repo, job.number, released=True)
            result = compose(result.assessment, result.evidence, release=True)
        post_triage(visit, job.number, result)


def post_triage(visit: Visit, number: int, result: Triage) -> list[str]:
    """Writes a finished triage on someone's word, and returns what it changed."""
    issue = read_issue(visit, number)
    if obstacle := closed_to_writes(visit, issue):
        raise RefusedError(f"nothing was written: {obstacle}")
    if issue.thread.digest != result.assessment.thread_digest:
        raise RefusedError("nothing was written: the thread has changed since; triage it again")
    save_reply(visit.db, visit.repo, number, **({} if issue.own_comments else {"comment_id": None}))
    result = replace(result, assessment=replace(result.assessment, repo=visit.repo))
    record_triage(visit.db, result)
    unrun = result.evidence is None and result.assessment.request is not None
    written = write_triage(visit, issue, result, settled=not unrun)
    if written.problems:
        raise RefusedError("; ".join([*written.changes, *(p.reason for p in written.problems)]))
    return written.changes


def label(context: Context, job: Job) -> None:
    assert job.repo is not None and job.number is not None
    stored, project = context.reachable(job.repo), stored_project(context.db, job.repo)
    if stored is None or project.config.shadow:
        return
    name, present = job.arguments["label"], job.arguments["present"]
    known = name.casefold() in (existing.casefold() for existing in project.labels or ())
    if present and not known and not project.config.labels.create:
        raise RefusedError(f"the repository has no label {name!r}, and labels.create is off")
    with context.visit(stored.repo, stored.installation_id, stored.github_id) as visit:
        write_label(visit, read_issue(visit, job.number), name, present=present)
        read_issue(visit, job.number)  # for the dashboard to show
