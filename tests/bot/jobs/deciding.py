"""A maintainer's decisions, as the dashboard's routes store them."""

from bot.jobs.deciding import decisions
from bot.jobs.deciding.drafts import load_draft
from bot.jobs.requests import request_write
from bot.store.decisions import actions
from tests.installed_app import REPO


def post(app, number, seen=None, by="maya"):
    """Presses Post on a page that showed the draft `seen`, or else the present one."""
    draft = load_draft(app.db, REPO, number)
    action = decisions.approve(app.db, draft, (seen or draft).digest, by, release=True)
    request_write(app.db, action)
    return action


def stored(app, action):
    return actions.get_action(app.db, REPO, action.id)


def outcome(app, action):
    return stored(app, action).state, stored(app, action).reason
