"""Who reprobot is on GitHub: the App in one of its installations, or the holder of a token."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from github import Auth
from jwt import PyJWTError

from bot.github.client import Client
from bot.github.errors import GitHubError, InstallationGoneError, NotFoundError, RefusedError
from bot.settings import Settings

ACTIONS_LOGIN = "github-actions[bot]"
VIEWER_QUERY = "query { viewer { login } }"
_TOKEN_SECONDS = 50 * 60  # of the hour that GitHub gives
_JWT_SECONDS = 120  # of the five minutes that PyGithub gives


@dataclass(frozen=True)
class Identity:
    login: str
    exclusive: bool  # nobody else acts under this login


class Access:
    """Hands out clients. Tokens live in this object's memory and nowhere else."""

    def __init__(
        self, settings: Settings, before_write: Callable[[int], None] = lambda installation: None
    ) -> None:
        self.settings = settings
        self.app = Client(settings.api_url, self._jwt)
        self._before_write = before_write
        self._clients: dict[int, Client] = {}
        self._tokens: dict[int, tuple[str, float]] = {}
        self._locks: dict[int, threading.Lock] = {}

    def client(self, installation: int | None) -> Client:
        """The installation's client; for None, the token's, or else an anonymous one."""
        key = installation or 0
        if key not in self._clients:
            self._clients[key] = Client(
                self.settings.api_url,
                lambda: self._installation_token(key) if key else self.settings.token,
                before_write=lambda: self._before_write(key),
                on_unauthorized=lambda: self.forget_token(key),
            )
        return self._clients[key]

    def installation_of(self, repo: str) -> int | None:
        """The id of the App's installation on a repository, or None if there is none."""
        if self.settings.app is None:
            return None
        try:
            return int(self.app.get(f"/repos/{repo}/installation")["id"])
        except NotFoundError:
            return None

    def identity(self, installation: int | None) -> Identity:
        if installation:
            return Identity(f"{self.registration['slug']}[bot]", exclusive=True)
        return self._token_holder

    def app_page(self) -> str:
        """The address of the App's page. GitHub is asked, as Enterprise uses other paths."""
        return str(self.registration.get("html_url") or self.settings.web_url)

    def forget_token(self, installation: int) -> None:
        self._tokens.pop(installation, None)

    @cached_property
    def registration(self) -> dict[str, Any]:
        """The App as GitHub knows it: slug, permissions and events."""
        return dict(self.app.get("/app"))

    @cached_property
    def _token_holder(self) -> Identity:
        try:
            return Identity(self.client(None).get("/user")["login"], exclusive=False)
        except RefusedError:  # an App's token has no user, and a workflow's is an App's
            pass
        try:
            login = self.client(None).graphql(VIEWER_QUERY)["viewer"]["login"]
            return Identity(f"{login.removesuffix('[bot]')}[bot]", exclusive=False)
        except RefusedError:
            return Identity(ACTIONS_LOGIN, exclusive=False)

    def _jwt(self) -> str:
        app = self.settings.app
        if app is None:
            raise GitHubError("this process has no App credentials; run `reprobot setup`")
        try:
            return _signed(app.id, app.private_key, int(time.time() // _JWT_SECONDS))
        except (ValueError, TypeError, PyJWTError) as error:
            raise GitHubError("the App's private key is not a usable RSA key") from error

    def _installation_token(self, installation: int) -> str:
        with self._locks.setdefault(installation, threading.Lock()):
            token, good_until = self._tokens.get(installation, ("", 0.0))
            if 0 < good_until - time.time() <= _TOKEN_SECONDS:  # else the clock was set back
                return token
            try:
                answer = self.app.write("POST", f"/app/installations/{installation}/access_tokens")
            except RefusedError as error:
                if error.status == 404 or "suspended" in str(error):
                    raise InstallationGoneError(str(error), error.status) from error
                raise GitHubError(str(error), error.status) from error
            self._tokens[installation] = (answer["token"], time.time() + _TOKEN_SECONDS)
            return str(answer["token"])


@lru_cache(maxsize=2)
def _signed(app_id: str, private_key: str, period: int) -> str:
    """Once a period, since loading the key takes longer than a request."""
    return Auth.AppAuth(app_id, private_key).token
