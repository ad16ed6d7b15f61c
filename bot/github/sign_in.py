"""Signing a person in with GitHub, and what they may see."""

import hashlib
import time
from base64 import urlsafe_b64encode
from dataclasses import dataclass, field
from urllib.parse import urlencode

import requests

from bot.github.client import TIMEOUT_SECONDS, Client
from bot.github.errors import GitHubError, RefusedError, UnavailableError
from bot.github.roles import Role, role_from_permissions
from bot.settings import Settings

CALLBACK_PATH = "/auth/callback"


@dataclass(frozen=True)
class UserToken:
    access: str = field(repr=False)
    expires_at: float | None = None


def authorize_url(settings: Settings, redirect_uri: str, state: str, verifier: str) -> str:
    challenge = urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).rstrip(b"=")
    query = {
        "client_id": _oauth_client(settings)["client_id"],
        "redirect_uri": redirect_uri,
        "state": state,
        "code_challenge": challenge,
        "code_challenge_method": "S256",
    }
    return f"{settings.web_url}/login/oauth/authorize?{urlencode(query)}"


def exchange_code(settings: Settings, code: str, redirect_uri: str, verifier: str) -> UserToken:
    return _token(settings, code=code, redirect_uri=redirect_uri, code_verifier=verifier)


def user_login(settings: Settings, access: str) -> str:
    return str(Client(settings.api_url, lambda: access).get("/user")["login"])


def user_repositories(settings: Settings, access: str) -> dict[int, Role]:
    """The person's role in each of the App's repositories that they can access, by its id."""
    client = Client(settings.api_url, lambda: access)
    roles = {}
    for installation in client.items("/user/installations", under="installations"):
        path = f"/user/installations/{installation['id']}/repositories"
        try:
            for repo in client.items(path, under="repositories"):
                roles[repo["id"]] = role_from_permissions(repo.get("permissions") or {})
        except RefusedError:
            continue  # suspended, or behind a single sign-on that the person has not passed
    return roles


def _oauth_client(settings: Settings) -> dict[str, str]:
    app = settings.app
    if app is None or not app.client_id or not app.client_secret:
        raise GitHubError("signing in needs REPROBOT_CLIENT_ID and REPROBOT_CLIENT_SECRET")
    return {"client_id": app.client_id, "client_secret": app.client_secret}


def _token(settings: Settings, **grant: str) -> UserToken:
    try:
        answer = requests.post(
            f"{settings.web_url}/login/oauth/access_token",
            data=_oauth_client(settings) | grant,
            headers={"Accept": "application/json"},
            timeout=TIMEOUT_SECONDS,
            allow_redirects=False,
        ).json()
    except requests.RequestException as error:
        raise UnavailableError(f"no usable answer from {settings.web_url} to a sign-in") from error
    if "access_token" not in answer:  # refusals arrive as 200
        reason = answer.get("error_description") or answer.get("error") or "no reason given"
        raise RefusedError(f"GitHub refused the sign-in: {reason}", 401)
    lasts = answer.get("expires_in")
    return UserToken(answer["access_token"], time.time() + lasts if lasts else None)
