"""Puts the web application together."""

from flask import Flask

from bot.settings import Settings
from bot.store.database import Database
from bot.web import dashboard, monitoring, webhook


def create_app(settings: Settings, db: Database) -> Flask:
    app = Flask("reprobot", static_folder=None)
    webhook.register(app, settings, db)
    monitoring.register(app, settings, db)
    dashboard.register(app, settings, db)
    return app
