"""The maintainers' dashboard: server-rendered pages, with no outside assets."""

from flask import Blueprint, Flask

from bot.settings import Settings
from bot.store.core import Database
from bot.web.dashboard import access, frame, sign_in
from bot.web.dashboard.pages import (
    actions,
    errors,
    home,
    inbox,
    issue,
    issue_actions,
    operations,
    quality,
    review,
    silent,
    sweep,
    trial,
)
from bot.web.dashboard.sign_in import local_sign_in_link
from bot.web.dashboard.site import RepoConverter, Site

__all__ = ["local_sign_in_link", "register"]


def register(app: Flask, settings: Settings, db: Database) -> None:
    app.extensions["dashboard"] = Site(settings, db)
    app.url_map.converters["repo"] = RepoConverter
    dashboard = Blueprint(
        "dashboard",
        __name__,
        template_folder="templates",
        static_folder="static",
        static_url_path="/assets",
    )
    # Every route under the blueprint passes the guard, so that a new one cannot forget to.
    dashboard.before_request(access.guard)
    frame.install(app, dashboard)
    pages = (home, inbox, issue, issue_actions, errors, silent, quality, sweep, operations, trial)
    for module in (sign_in, actions, review, *pages):
        dashboard.register_blueprint(module.blueprint)
    app.register_blueprint(dashboard)
