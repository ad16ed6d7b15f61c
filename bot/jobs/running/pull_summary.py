"""Judges a pull request in a workflow, which may only read, and has no stored run."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from bot.github import pulls
from bot.github.errors import NotFoundError
from bot.github.events import Event
from bot.github.issues import IssueGoneError
from bot.github.roles import at_least, role_of
from bot.history.sync_repository import refresh_project
from bot.jobs.context import Context, RepoScope
from bot.jobs.reading.issue_copy import read_issue
from bot.jobs.reading.recall import recall
from bot.jobs.running.clones import fetch_clone, local_clone
from bot.jobs.running.permission_to_run import permitted
from bot.jobs.writing.notes import is_silenced
from bot.masking import masked
from bot.repro.evidence import Review
from bot.repro.request import Request
from bot.review.verify import Proposal, verify
from bot.store.decisions.replies import get_reply
from bot.triage.assess import assess
from bot.triage.comment.verification import check_run
from bot.triage.values import Project


def pull_checks(context: Context, scope: RepoScope, number: int) -> Iterator[pulls.Check]:
    """One for each issue that it says it fixes, and that the bot may speak of."""
    project = refresh_project(scope.db, scope.client, scope.repo)[0]
    config, pull = (
        context.settings.cap(project.config),
        pulls.fetch_pull(scope.client, scope.repo, number),
    )
    if not (config.stages.run and config.stages.commits and pull.fixes):
        return
    base = f"refs/heads/{pull.base}"
    fetch_clone(context, scope, [f"refs/pull/{number}/head", base])
    clone = local_clone(context, scope.repo)
    assert clone
    proposal = Proposal(pull.head, base, None, not pull.from_fork, config.verify.test_seconds)
    for issue in pull.fixes:
        try:
            request = _request(context, scope, replace(project, config=config), issue)
        except (IssueGoneError, NotFoundError):
            continue
        if not is_silenced(scope.db, scope.repo, issue):
            review = Review("unknown", "the issue has no code that I may run")
            review = verify(request, context.lab, clone, proposal) if request else review
            yield check_run(issue, masked(review))


def _request(context: Context, scope: RepoScope, project: Project, number: int) -> Request | None:
    recall(context, scope, Event("pull_request", repo=scope.repo, number=number), None)
    thread, who = read_issue(scope, number).thread, project.config.run.who
    request = assess(thread, project, context.knowledge, published=context.lab.published).request
    if request is None or who == "everyone":
        return request
    roles = cache(partial(role_of, scope.client, scope.repo))
    approved = get_reply(scope.db, scope.repo, number).approved
    return permitted(request, thread, lambda login: at_least(roles(login), who), approved)
