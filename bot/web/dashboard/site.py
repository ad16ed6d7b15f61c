"""What every page needs: the settings, the store, and addresses."""

from dataclasses import dataclass, field
from typing import Any

from flask import current_app, redirect, request, url_for
from werkzeug import Response
from werkzeug.routing import BaseConverter

from bot.repro.lab import Lab
from bot.settings import Settings
from bot.store.core import Database
from bot.web.dashboard.background import Background

NOTICE_COOKIE = "reprobot_notice"
MAX_NUMBER = 2**31 - 1
REPO = "/repos/<repo:repo>"
ISSUE = f"{REPO}/issues/<int(max={MAX_NUMBER}):number>"


@dataclass(frozen=True)
class Site:
    settings: Settings
    db: Database
    lab: Lab = field(default_factory=Lab)
    background: Background = field(default_factory=Background)


class RepoConverter(BaseConverter):
    """OWNER/NAME in an address. A name that has no owner is written ~/NAME."""

    regex = "[^/]+/[^/]+"
    part_isolating = False

    def to_python(self, value: str) -> str:
        return value.removeprefix("~/")

    def to_url(self, value: str) -> str:
        return super().to_url(value if "/" in value else f"~/{value}")


def site() -> Site:
    found: Site = current_app.extensions["dashboard"]
    return found


def to(endpoint: str, **values: Any) -> str:
    """A page's address, without the parameters that are empty."""
    given = {name: value for name, value in values.items() if value not in (None, "")}
    return url_for(f"dashboard.{endpoint}", **given)


def local_path(wanted: str | None, otherwise: str) -> str:
    """`wanted`, unless it could lead to another site."""
    if not wanted or not wanted.isascii() or not wanted.isprintable() or "\\" in wanted:
        return otherwise
    return wanted if wanted.startswith("/") and not wanted.startswith("//") else otherwise


def set_cookie(response: Response, name: str, value: str, seconds: float) -> None:
    behind_tls = (site().settings.public_url or "").startswith(f"https://{request.host}")
    secure = request.is_secure or behind_tls or request.headers.get("X-Forwarded-Proto") == "https"
    response.set_cookie(name, value, int(seconds), httponly=True, samesite="Lax", secure=secure)


def done(notice: str, otherwise: str) -> Response:
    """Redirects to the page that sent the form, which shows the notice of this name once."""
    return notify(redirect(local_path(request.form.get("back"), otherwise), 303), notice)


def notify(response: Response, notice: str) -> Response:
    set_cookie(response, NOTICE_COOKIE, notice, 60)
    return response


def chosen_numbers() -> list[int]:
    """The ticked rows of a list."""
    ticked = request.values.getlist("number", type=int)
    return list(dict.fromkeys(number for number in ticked if 0 <= number <= MAX_NUMBER))[:500]
