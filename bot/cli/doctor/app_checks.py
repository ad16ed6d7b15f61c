"""Checks of the App: its credentials here, and its permissions and deliveries on GitHub."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bot.cli.doctor.finding import Finding
from bot.github import pulls
from bot.github.access import Access
from bot.github.errors import NotFoundError
from bot.github.manifest import shipped_manifest
from bot.settings import CREDENTIALS_FILE, Settings

_LEVELS = [None, "read", "write", "admin"]
_DELIVERY_REMEDIES = {
    401: "Make the App's webhook secret and REPROBOT_WEBHOOK_SECRET the same.",
    404: "Make the App's webhook URL end in /webhook.",
    413: "Let the reverse proxy pass bodies of 25 MB.",
}


def credentials(settings: Settings) -> Iterator[Finding]:
    app = settings.app
    if app is None:
        yield Finding("warn", "there is no App, so webhooks are refused", "Run `reprobot setup`.")
        return
    key_file = os.environ.get("REPROBOT_PRIVATE_KEY_FILE")
    for path in (settings.home / CREDENTIALS_FILE, *([Path(key_file)] if key_file else [])):
        if os.name == "posix" and path.exists() and path.stat().st_mode & 0o044:
            yield Finding("warn", f"other users can read {path}", f"chmod 600 {path}")
    if app.webhook_secret:
        yield Finding("ok", f"App {app.id}, with a key and a webhook secret")
    else:
        yield Finding("FAIL", "there is no webhook secret", "Set REPROBOT_WEBHOOK_SECRET.")
    if not (app.client_id and app.client_secret):
        remedy = "Set REPROBOT_CLIENT_ID and REPROBOT_CLIENT_SECRET."
        yield Finding("warn", "nobody can sign in to the dashboard with GitHub", remedy)


def on_github(settings: Settings, access: Access) -> Iterator[Finding]:
    if settings.app is None:
        if settings.token:
            yield Finding("ok", f"GITHUB_TOKEN acts as {access.identity(None).login}")
        return
    app = access.registration
    page = access.app_page()
    if lacking := _lacking(app):
        remedy = 'Grant them in the App\'s settings, under "Permissions & events".'
        yield Finding("FAIL", f"{app['slug']} lacks {lacking}", remedy)
    else:
        yield Finding("ok", f"{app['slug']} has the permissions and events that it needs")
    installations = list(access.app.items("/app/installations"))
    if not installations:
        yield Finding("warn", "it is installed nowhere", f"Install it: {page}/installations/new")
    for installation in installations:
        yield _installation(settings, installation, check_grants=not lacking)
    yield from _deliveries(access)


def for_pull_requests(access: Access, repo: str) -> Iterator[Finding]:
    if lacking := _lacking(access.app.get(f"/repos/{repo}/installation"), pulls.NEEDS):
        remedy = 'Grant them in the App\'s settings, under "Permissions & events", and accept them.'
        yield Finding("warn", f"`verify.pull_requests` needs {lacking}", remedy)


def _lacking(holder: Mapping[str, Any], wanted: Mapping[str, Any] | None = None) -> str:
    wanted, held = wanted or shipped_manifest(), holder.get("permissions") or {}
    permissions = [
        f"the permission {name}: {level}"
        for name, level in wanted["default_permissions"].items()
        if _LEVELS.index(held.get(name)) < _LEVELS.index(level)
    ]
    events = [f"the event {e}" for e in wanted["default_events"] if e not in holder["events"]]
    return ", ".join(permissions + events)


def _installation(settings: Settings, installed: Mapping[str, Any], check_grants: bool) -> Finding:
    account, page = (installed["account"] or {}).get("login", ""), installed.get("html_url")
    if not settings.allows(account):
        remedy = "Add it to REPROBOT_ALLOWED_ACCOUNTS, or uninstall the App there."
        return Finding("warn", f"installed on {account}, which is ignored", remedy)
    if installed.get("suspended_at"):
        return Finding("warn", f"suspended on {account}", f"Unsuspend it: {page}")
    if check_grants and (lacking := _lacking(installed)):
        return Finding("FAIL", f"{account} has not accepted {lacking}", f"Accept them: {page}")
    return Finding("ok", f"installed on {account}")


def _deliveries(access: Access) -> Iterator[Finding]:
    try:
        latest = next(access.app.items("/app/hook/deliveries"), None)
    except NotFoundError:
        yield Finding("warn", "this GitHub lists no deliveries, so missed ones can't be fetched")
        return
    if latest and 200 <= latest["status_code"] < 300:
        yield Finding("ok", f"the latest delivery arrived, at {latest['delivered_at']}")
    elif latest:
        fallback = "Check that `reprobot serve` is running where the App's webhook URL leads."
        remedy = _DELIVERY_REMEDIES.get(latest["status_code"], fallback)
        yield Finding("warn", f"the latest delivery failed: {latest['status']}", remedy)
