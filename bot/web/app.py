"""Puts the web application together."""

from flask import Flask

from bot.settings import Settings
from bot.store.database import Database
from bot.store.jobs import add_deliveries
from bot.store.spool import Spool
from bot.web import dashboard, monitoring, webhook
from bot.web.health import Health


def create_app(
    settings: Settings, db: Database, spool: Spool | None = None, health: Health | None = None
) -> Flask:
    app, health = Flask("reprobot", static_folder=None), health or Health(db)
    keep = spool.put if spool else lambda delivery: add_deliveries(db, [delivery])
    webhook.register(app, settings, keep, health)
    monitoring.register(app, settings, db, health, spool)
    dashboard.register(app, settings, db)
    return app
