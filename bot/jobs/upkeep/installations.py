"""What follows when the App is installed, uninstalled, or given other repositories."""

import logging

from bot.github.errors import NotFoundError
from bot.github.events import Event
from bot.github.repositories import installed_repositories
from bot.history.erasure import forget_repository
from bot.jobs.context import Context
from bot.jobs.requests import request_sync
from bot.jobs.running.clones import remove_unused_clones
from bot.jobs.writing.refusals import resume_refused
from bot.store.queue.rate_limits import delete_rate_limit
from bot.store.tracker.repositories import Repository, list_repositories

log = logging.getLogger(__name__)


def installation_changed(context: Context, event: Event) -> None:
    assert event.installation is not None
    db, installation = context.db, event.installation
    context.access.forget_token(installation)  # it has the old repositories and permissions
    held = [r for r in list_repositories(db) if r.installation_id == installation]
    if event.action == "deleted":
        for stored in held:
            forget_repository(db, stored.repo)
        delete_rate_limit(db, installation)
    elif not context.settings.allows(event.account):
        log.warning("refused: %s is not in REPROBOT_ALLOWED_ACCOUNTS", event.account)
        if event.action == "created":
            context.access.app.write("DELETE", f"/app/installations/{installation}")
    elif event.action != "suspend":
        current = _current_repositories(context, event, held)
        # GitHub's list decides: going from all repositories to some, the event names none.
        for stored in held:
            if stored.github_id not in current.values() and stored.repo not in current:
                forget_repository(db, stored.repo)
        names = [stored.repo for stored in held]
        for repo in current:
            if repo not in names or repo in event.added or event.name == "installation":
                request_sync(db, repo, installation)
        resume_refused(db, names)
    remove_unused_clones(context)


def _current_repositories(context: Context, event: Event, held: list[Repository]) -> dict[str, int]:
    """Their ids by name. A stored one may since have been renamed."""
    with context.github(event.installation) as client:
        try:
            return installed_repositories(client)
        except NotFoundError:
            known = (*(stored.repo for stored in held), *event.added)
            return {repo: 0 for repo in known if repo not in event.removed}
