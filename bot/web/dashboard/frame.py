"""What surrounds every page: headers, navigation, notices, error pages and template helpers."""

from typing import Any
from urllib.parse import quote

from flask import Blueprint, Flask, g, make_response, render_template, request
from werkzeug import Response
from werkzeug.exceptions import HTTPException, NotFound

from bot.jobs.deciding.decisions import DecisionError
from bot.web.dashboard import formats, markdown, words
from bot.web.dashboard.access import visible_repositories
from bot.web.dashboard.action_view import action_view
from bot.web.dashboard.site import NOTICE_COOKIE, done, set_cookie, site, to

_LAST_REPO_COOKIE = "reprobot_repo"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def install(app: Flask, dashboard: Blueprint) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    urls = {"github_url": _github_url, "commit_url": _commit_url, "source_url": _source_url}
    app.jinja_env.globals.update(urls, to=to, words=words)
    app.jinja_env.filters.update(formats.FILTERS, markdown=markdown.render, action_view=action_view)
    app.context_processor(_surroundings)
    app.register_error_handler(NotFound, lambda error: _finish(_error_page(error)))
    dashboard.register_error_handler(HTTPException, _error_page)
    dashboard.register_error_handler(DecisionError, _refused)
    dashboard.after_request(_finish)


def _commit_url(repo: str, commit: str) -> str | None:
    issue = _github_url(repo, 1)
    return f"{issue.rsplit('/', 2)[0]}/commit/{commit}" if issue else None


def _source_url(repo: str, source: str, line: int) -> str | None:
    issue = _github_url(repo, 1)
    return f"{issue.rsplit('/', 2)[0]}/blob/{quote(source)}#L{line}" if issue else None


def _github_url(repo: str, number: int) -> str | None:
    """None for what was only imported: it may be from another tracker."""
    stored = next((r for r in visible_repositories() if r.repo == repo), None)
    if stored is None or stored.private is None:
        return None
    return f"{site().settings.web_url}/{repo}/issues/{number}"


def _surroundings() -> dict[str, Any]:
    if "viewer" not in g:
        return {"viewer": None}
    names = [repository.repo for repository in visible_repositories()]
    last = request.cookies.get(_LAST_REPO_COOKIE)
    repo = g.get("repo") or (last if last in names else next(iter(names), None))
    g.notice_shown = True
    return {
        "viewer": g.viewer,
        "repo_names": names,
        "repo": repo,
        "can_act": bool(repo and g.viewer.can_act(repo)),
        "notice": words.NOTICES.get(request.cookies.get(NOTICE_COOKIE, "")),
        "refusal": words.REFUSALS.get(request.cookies.get(NOTICE_COOKIE, "")),
        "here": request.full_path.removesuffix("?"),
    }


def _refused(error: DecisionError) -> Response:
    """Back to the page, which shows how things stand now and why nothing was decided."""
    place = request.view_args or {}
    page = to("issue.show", **place) if "number" in place else to("inbox.show", repo=g.repo)
    return done(f"refused_{error.code}", page)


def _error_page(error: HTTPException) -> Response:
    explanations = {
        404: "There is no such page, or you have no access to it.",
        413: "That is more text than the dashboard takes at once (4 MB).",
        500: "Something went wrong in reprobot. The server's log has the details.",
    }
    status = error.code or 500
    explanation = explanations.get(status, error.description)
    page = render_template("problem.html", title=error.name, status=status, why=explanation)
    return make_response(page, status)


def _finish(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "dashboard.static":
        response.headers["Cache-Control"] = "no-store"
    if g.get("notice_shown") and NOTICE_COOKIE in request.cookies:
        response.delete_cookie(NOTICE_COOKIE)
    if g.get("repo") and g.repo != request.cookies.get(_LAST_REPO_COOKIE):
        set_cookie(response, _LAST_REPO_COOKIE, g.repo, 365 * 24 * 3600)
    return response
