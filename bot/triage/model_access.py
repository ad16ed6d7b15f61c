"""Whether an issue may be sent to the operator's language model, and what pays for it."""

from functools import partial

from bot.model.client import Model, NoAnswer
from bot.settings import Settings
from bot.store.core import Database
from bot.store.decisions.holds import get_hold
from bot.store.queue.budgets import DAY, Budget, spend
from bot.store.tracker.bookmarks import get_bookmark, save_bookmark
from bot.triage.values import Assessment, Project

_UNIT = 1000  # tokens, in the daily budget


def model_for(
    settings: Settings, db: Database, project: Project, assessment: Assessment
) -> Model | None:
    """None unless the operator has named one, and the repository has switched it on."""
    if settings.model is None or not project.config.model.enabled:
        return None
    pay = partial(_pay, settings, db, project, assessment, [0])
    return Model(settings.model, settings.limits.model_seconds, pay)


def _pay(
    settings: Settings,
    db: Database,
    project: Project,
    assessment: Assessment,
    spent: list[int],
    tokens: int,
) -> None:
    """It is asked before each request, since a person may hold the issue at any moment."""
    repo, number, limits = assessment.repo, assessment.number, settings.limits
    hold = get_hold(db, repo, number or 0)
    if hold.held or (hold.cleared is None and "vulnerability" in assessment.report.topics):
        raise NoAnswer("a held issue is not sent")
    if project.private is not False and not project.config.model.private:
        raise NoAnswer("the repository is not known to be public, and `model.private` is off")
    name = f"model tokens of {number}"
    total = tokens + (get_bookmark(db, repo, name) or 0 if number else sum(spent))
    if total > limits.model_tokens_per_issue:
        raise NoAnswer("this issue's tokens are used up")
    daily = Budget("model tokens", limits.model_tokens_per_day // _UNIT, DAY)
    if spend(db, [daily], amount=-(-tokens // _UNIT)):
        raise NoAnswer("today's tokens are used up")
    spent.append(tokens)
    if number:
        save_bookmark(db, repo, name, total)
