"""Registers the App by GitHub's manifest flow."""

from typing import Any
from urllib.parse import quote

import yaml

from bot.github.client import Client
from bot.github.sign_in import CALLBACK_PATH
from bot.resources import resource
from bot.settings import AppCredentials, Settings


def shipped_manifest() -> dict[str, Any]:
    return dict(yaml.safe_load(resource("app.yaml").read_bytes()))


def build_manifest(public_url: str, redirect_url: str, **changes: object) -> dict[str, Any]:
    return shipped_manifest() | {
        "url": public_url,
        "hook_attributes": {"url": f"{public_url}/webhook", "active": True},
        "redirect_url": redirect_url,
        "callback_urls": [public_url + CALLBACK_PATH],
        **changes,
    }


def registration_url(settings: Settings, organization: str | None, state: str) -> str:
    owner = f"/organizations/{quote(organization, safe='')}" if organization else ""
    return f"{settings.web_url}{owner}/settings/apps/new?state={state}"


def convert_code(settings: Settings, code: str) -> tuple[AppCredentials, str]:
    """The new App's credentials and the address of its page. A code works once, for an hour."""
    anonymous = Client(settings.api_url, lambda: None)
    app = anonymous.write("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    credentials = AppCredentials(
        str(app["id"]), app["pem"], app["webhook_secret"], app["client_id"], app["client_secret"]
    )
    return credentials, app["html_url"]
