"""Puts the web application together."""

import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from werkzeug.exceptions import ServiceUnavailable

from bot.settings import Settings
from bot.store.core import Database
from bot.store.queue.jobs import add_deliveries
from bot.store.queue.spool import Spool
from bot.web import dashboard, monitoring, webhook
from bot.web.health import Health

MOST_PAGES = 24  # at once. The server has more threads, which are left for deliveries


def create_app(
    settings: Settings, db: Database, spool: Spool | None = None, health: Health | None = None
) -> Flask:
    app, health = Flask("reprobot", static_folder=None), health or Health(db)
    keep = spool.put if spool else lambda delivery: add_deliveries(db, [delivery])
    _limit_pages(app)
    webhook.register(app, settings, keep, health)
    monitoring.register(app, settings, db, health, spool)
    dashboard.register(app, settings, db)
    return app


def _limit_pages(app: Flask) -> None:
    """A page may wait for GitHub. One too many is turned away at once."""
    turns, pages = threading.Semaphore(MOST_PAGES), app.wsgi_app
    busy = ServiceUnavailable("Too many pages are waiting. Try again in a moment.", retry_after=5)

    def limited(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if request.get("PATH_INFO") == "/healthz":
            return pages(request, respond)
        if not turns.acquire(blocking=False):
            return busy(request, respond)
        try:
            return pages(request, respond)
        finally:
            turns.release()

    app.wsgi_app = limited  # type: ignore[assignment]
