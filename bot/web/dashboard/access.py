"""Who is asking, and whether they may. Where a request comes from counts for nothing."""

import base64
import hashlib
import hmac
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

from cryptography.fernet import Fernet
from flask import abort, g, redirect, request
from werkzeug import Response

from bot.github.errors import GitHubError
from bot.github.roles import Role, at_least
from bot.github.sign_in import user_repositories
from bot.store import sessions
from bot.store.tracker import repositories
from bot.store.tracker.repositories import Repository
from bot.web.dashboard.site import site, to

SESSION_COOKIE = "reprobot_session"
ROLES_LAST_SECONDS = 120
OPERATOR = "(operator)"  # no GitHub login has brackets
MAX_FORM_BYTES = 4 * 2**20

_SIGN_OUT = "dashboard.sign_in.sign_out"
_PUBLIC = {
    "dashboard.static",
    "dashboard.sign_in.show",
    "dashboard.sign_in.by_link",
    "dashboard.sign_in.to_github",
    "dashboard.sign_in.from_github",
}


@dataclass(frozen=True)
class Viewer:
    login: str
    roles: Mapping[str, str]  # by the name under which each repository is stored
    csrf_token: str

    @property
    def is_operator(self) -> bool:
        return self.login == OPERATOR

    def can_see(self, repo: str) -> bool:
        return self._has(repo, "read")

    def can_act(self, repo: str) -> bool:
        return self._has(repo, "triage")

    def _has(self, repo: str, needed: Role) -> bool:
        return self.is_operator or at_least(cast(Role, self.roles.get(repo, "none")), needed)


def viewer() -> Viewer:
    return cast(Viewer, g.viewer)


def visible_repositories() -> list[Repository]:
    return [repository for repository in _stored() if viewer().can_see(repository.repo)]


def guard() -> Response | None:
    """Reading a repository's pages takes the read role, and any POST to them the triage role."""
    request.max_content_length = request.max_form_memory_size = MAX_FORM_BYTES
    if request.endpoint in _PUBLIC:
        return None
    reading = request.method in ("GET", "HEAD")
    found = _signed_in(request.cookies.get(SESSION_COOKIE, ""))
    if found is None and reading:
        wanted = request.full_path.removesuffix("?")
        return redirect(to("sign_in.show", next=None if wanted == "/" else wanted))
    if found is None and request.endpoint == _SIGN_OUT:
        return redirect(to("sign_in.show"), 303)
    if found is None:
        abort(401, "You are not signed in, or your session has ended.")
    g.viewer = found
    sent = request.form.get("csrf", "")
    if not reading and not hmac.compare_digest(sent.encode(), found.csrf_token.encode()):
        abort(403, "That form was out of date, or came from another site. Reload it and try again.")
    if repo := (request.view_args or {}).get("repo"):
        # One answer for hidden and for absent, so that a private name cannot be probed for.
        if not any(repository.repo == repo for repository in visible_repositories()):
            abort(404)
        g.repo = repo
        if not reading:
            require_triage_role(repo)
    return None


def require_triage_role(repo: str) -> None:
    if not viewer().can_act(repo):
        abort(403, "This needs the triage role or higher in the repository.")


def seal(secret: str, token: str) -> str:
    """Encrypts a token with the browser's `secret`, so a copy of the database yields no token."""
    return _cipher(secret).encrypt(token.encode()).decode()


def ask_for_roles(token: str) -> dict[str, str]:
    """As a session stores them: by each repository's id."""
    return {str(key): role for key, role in user_repositories(site().settings, token).items()}


def _signed_in(secret: str) -> Viewer | None:
    session = sessions.get_session(site().db, secret) if secret else None
    if session is None:
        return None
    without_roles = Viewer(session.login or OPERATOR, {}, _derive(secret, "csrf").hex())
    if request.endpoint == _SIGN_OUT:  # which must work while GitHub is down
        return without_roles
    roles: Mapping[str, str] = session.roles
    if session.sealed_token and time.time() - session.checked_at > ROLES_LAST_SECONDS:
        try:
            roles = ask_for_roles(_cipher(secret).decrypt(session.sealed_token).decode())
        except GitHubError as error:
            if error.status == 401:
                sessions.end_session(site().db, secret)
                return None
            g.viewer = without_roles  # so that the page has its Sign out button
            abort(503, "GitHub could not confirm your access just now. Try again in a minute.")
        sessions.update_roles(site().db, secret, roles)
    # A name can pass to another repository; an id can't.
    by_name = {r.repo: roles[str(r.github_id)] for r in _stored() if str(r.github_id) in roles}
    return replace(without_roles, roles=by_name)


def _stored() -> list[Repository]:
    if "repositories" not in g:
        g.repositories = repositories.list_repositories(site().db)
    return cast(list[Repository], g.repositories)


def _cipher(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(_derive(secret, "token")))


def _derive(secret: str, purpose: str) -> bytes:
    return hmac.digest(secret.encode(), purpose.encode(), hashlib.sha256)
