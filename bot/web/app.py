"""Puts the web application together."""

from flask import Flask

from bot.settings import Settings
from bot.store.database import Database
from bot.store.jobs import add_deliveries
from bot.store.spool import Spool
from bot.web import dashboard, monitoring, webhook


def create_app(settings: Settings, db: Database, spool: Spool | None = None) -> Flask:
    app = Flask("reprobot", static_folder=None)
    webhook.register(app, settings, spool.put if spool else lambda one: add_deliveries(db, [one]))
    monitoring.register(app, settings, db)
    dashboard.register(app, settings, db)
    return app
