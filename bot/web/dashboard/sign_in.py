"""Signing in: with GitHub, or by the one-time link that `reprobot serve` prints."""

import hmac
import secrets
import time
from urllib.parse import quote, unquote

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug import Response

from bot.github import sign_in as github
from bot.github.errors import GitHubError
from bot.store import sessions
from bot.store.core import Database
from bot.store.sessions import Session
from bot.web.dashboard.access import SESSION_COOKIE, ask_for_roles, seal
from bot.web.dashboard.site import local_path, set_cookie, site, to

LINK_SECONDS = 24 * 3600
OPERATOR_SECONDS = 30 * 24 * 3600
GITHUB_SECONDS = 8 * 3600  # as long as GitHub's token lasts

_ATTEMPT_COOKIE = "reprobot_sign_in"

blueprint = Blueprint("sign_in", __name__)


def local_sign_in_link(db: Database, base_url: str) -> str:
    """Whoever opens it first is the operator, who sees and may do everything."""
    return f"{base_url.rstrip('/')}/auth/link?token={sessions.issue_link(db, LINK_SECONDS)}"


@blueprint.get("/sign-in")
def show() -> ResponseReturnValue:
    return _page()


@blueprint.get("/auth/link")
def by_link() -> ResponseReturnValue:
    db = site().db
    if request.method == "GET" and sessions.redeem_link(db, request.args.get("token", "")):
        session = Session(time.time() + OPERATOR_SECONDS)
        return _start(sessions.new_secret(), session, to("home.show"))
    if sessions.get_session(db, request.cookies.get(SESSION_COOKIE, "")):
        return redirect(to("home.show"))
    return _page(
        "That link has been used, is more than a day old, or a newer one was printed."
    ), 403


@blueprint.get("/auth/github")
def to_github() -> ResponseReturnValue:
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(48)
    try:
        response = redirect(github.authorize_url(site().settings, _callback(), state, verifier))
    except GitHubError as error:
        return _page(f"This server is not set up for that: {error}."), 503
    wanted = quote(request.args.get("next", "")[:1000], safe="")
    set_cookie(response, _ATTEMPT_COOKIE, f"{state}.{verifier}.{wanted}", 600)
    return response


@blueprint.get(github.CALLBACK_PATH)
def from_github() -> ResponseReturnValue:
    state, verifier, wanted = [*request.cookies.get(_ATTEMPT_COOKIE, "").split(".", 2), "", ""][:3]
    if not state or not hmac.compare_digest(state.encode(), request.args.get("state", "").encode()):
        return _page("That sign-in was not begun in this browser, or took too long."), 403
    if "code" not in request.args:
        return _page("GitHub did not sign you in."), 403
    settings = site().settings
    try:
        token = github.exchange_code(settings, request.args["code"], _callback(), verifier)
        login = github.user_login(settings, token.access)
        roles = ask_for_roles(token.access)
    except GitHubError as error:
        return _page(f"{error}."), 403 if error.status == 401 else 502
    secret, now = sessions.new_secret(), time.time()
    expires_at = min(now + GITHUB_SECONDS, token.expires_at or float("inf"))
    session = Session(expires_at, login, seal(secret, token.access), roles, now)
    response = _start(secret, session, local_path(unquote(wanted), to("home.show")))
    response.delete_cookie(_ATTEMPT_COOKIE)
    return response


@blueprint.post("/sign-out")
def sign_out() -> Response:
    sessions.end_session(site().db, request.cookies[SESSION_COOKIE])
    response = redirect(to("sign_in.show"), 303)
    response.delete_cookie(SESSION_COOKIE)
    return response


def _page(problem: str | None = None) -> str:
    app = site().settings.app
    with_github = bool(app and app.client_id and app.client_secret)
    return render_template("sign_in.html", problem=problem, with_github=with_github)


def _callback() -> str:
    return (site().settings.public_url or request.host_url.rstrip("/")) + github.CALLBACK_PATH


def _start(secret: str, session: Session, destination: str) -> Response:
    sessions.start_session(site().db, secret, session)
    response = redirect(destination)
    set_cookie(response, SESSION_COOKIE, secret, session.expires_at - time.time())
    return response
