"""A repository's issues, grouped by what they need next."""

import csv
import io
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from flask import Blueprint, Response, abort, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue
from numpy.typing import NDArray
from werkzeug import Response as BaseResponse

from bot.jobs.deciding import decisions
from bot.jobs.requests import can_post, request_triage
from bot.masking import masked
from bot.store.decisions.actions import open_actions
from bot.store.tracker import inbox, search
from bot.store.tracker.inbox import Filters, Row
from bot.triage.records import stored_project
from bot.web.dashboard import words
from bot.web.dashboard.access import viewer
from bot.web.dashboard.pages import actions, review
from bot.web.dashboard.paging import requested_page
from bot.web.dashboard.progress import Progress
from bot.web.dashboard.site import REPO, chosen_numbers, done, local_path, set_cookie, site, to

PREVIEW = 5  # issues of each group, when all groups are shown

_FILTERS_COOKIE = "reprobot_inbox"
_PARAMETERS = ("q", "state", "kind", "verdict", "label", "posting", "owner")
_CSV_COLUMNS = (
    *("number", "title", "author", "state", "created_at", "labels", "next_action", "finding"),
    *("kind", "verdict", "version", "error", "suggested_labels", "posted"),
)

blueprint = Blueprint("inbox", __name__)


@blueprint.get(REPO)
def show(repo: str) -> BaseResponse:
    db, may_act = site().db, viewer().can_act(repo)
    indexed = not request.args.get("q") or _index(repo)
    working = actions.progress(repo) if may_act else None
    groups, group = _groups(repo), _group()
    page = requested_page(len(groups.get(group, ())))
    if group:
        shown = {group: groups[group][page.start : page.stop]} if group in groups else {}
    else:
        each = max(PREVIEW, 30 // max(len(groups), 1))
        shown = {action: numbers[:each] for action, numbers in groups.items()}
    project, chosen = stored_project(db, repo), request.args.get("label")
    names = sorted({*(project.labels or ()), *filter(None, [chosen])}, key=str.casefold)
    page_text = render_template(
        "inbox.html",
        labels={name: name for name in names},
        counts={action: len(numbers) for action, numbers in groups.items()},
        sections={
            action: list(inbox.rows(db, repo, numbers.tolist()))
            for action, numbers in shown.items()
        },
        group=group,
        owners={owner: owner for owner in inbox.owners(db, repo, with_held=may_act)},
        page=page,
        query={name: request.args[name] for name in _PARAMETERS if request.args.get(name)},
        stored=bool(groups) or inbox.has_issues(db, repo),
        indexing=None if indexed else {**search_progress(repo), "busy": True},
        progress=working,
        failed=len(open_actions(db, repo, "failed")) if may_act else 0,
        shadow=project.config.shadow,
        can_post=can_post(site().settings, db, repo),
    )
    response = make_response(page_text)
    set_cookie(response, _FILTERS_COOKIE, request.full_path.removesuffix("?")[:2000], 24 * 3600)
    return response


@blueprint.get(f"{REPO}/search/progress")
def search_progress(repo: str) -> Progress:
    busy = site().background.is_busy(f"search of {repo}")
    return {"busy": busy, "text": "Reading the history for the search. Some matches are missing."}


@blueprint.get(f"{REPO}/inbox.csv")
def export(repo: str) -> Response:
    if request.args.get("q"):
        search.index_issues(site().db, repo)
    groups, group = _groups(repo), _group()
    numbers = [n for name, found in groups.items() if group in ("", name) for n in found.tolist()]
    response = Response(_csv(inbox.rows(site().db, repo, numbers)), mimetype="text/csv")
    response.headers["Content-Disposition"] = 'attachment; filename="inbox.csv"'
    return response


@blueprint.post(f"{REPO}/bulk")
def bulk(repo: str) -> ResponseReturnValue:
    db, by, action = site().db, viewer().login, request.form.get("action")
    rows = list(inbox.rows(db, repo, chosen_numbers()))
    numbers, back = [row.number for row in rows], _as_last_seen(repo)
    if not numbers:
        return done("none_chosen", back)
    if action == "triage":
        return _triage(repo, rows)
    if action == "post":
        return review.post_reviewed(repo, numbers, from_sweep=False)
    if action not in ("dismiss", "restore"):
        abort(400, "There is no such action.")
    for number in numbers:
        decisions.dismiss(db, repo, number, action == "dismiss", by)
    return done("dismissed" if action == "dismiss" else "restored", back)


def _as_last_seen(repo: str) -> str:
    """The inbox's address, with the filters that it last had."""
    plain = to("inbox.show", repo=repo)
    last = local_path(request.cookies.get(_FILTERS_COOKIE), plain)
    return last if last.startswith(f"{plain}?") else plain


def _triage(repo: str, rows: list[Row]) -> ResponseReturnValue:
    """It asks first where that would comment on a closed issue."""
    db, answer = site().db, request.form.get("closed")
    speaks = can_post(site().settings, db, repo) and not stored_project(db, repo).config.shadow
    if speaks and not answer and any(row.state == "closed" for row in rows):
        numbers, back = [row.number for row in rows], request.form.get("back")
        return redirect(to("review.closed", repo=repo, number=numbers, back=back), 303)
    for row in rows:
        if row.state != "closed" or not speaks or answer == "include":
            closed_too = row.state == "closed" or not speaks
            request_triage(db, repo, row.number, viewer().login, even_if_closed=closed_too)
    return done("queued", to("inbox.show", repo=repo))


def _index(repo: str) -> bool:
    """False while the search is still reading a long history."""
    db = site().db
    for _ in range(2):  # the first may only collect an earlier reading's end
        if search.is_indexed(db, repo):
            return True
        site().background.result(f"search of {repo}", partial(search.index_issues, db, repo))
        if site().background.is_busy(f"search of {repo}"):
            return False
    return True


def _group() -> str:
    group = request.args.get("group", "")
    return group if group in words.ACTIONS else ""


def _groups(repo: str) -> dict[str, NDArray[np.int64]]:
    asked = {name: request.args.get(name, "")[:200].strip() for name in _PARAMETERS}
    asked["state"] = asked["state"] if asked["state"] in words.STATES else "open"
    filters = Filters(asked.pop("q"), **asked)
    found = inbox.numbers_by_action(site().db, repo, filters, with_held=viewer().can_act(repo))
    return {action: found[action] for action in words.ACTIONS if action in found}


def _csv(rows: Iterable[Row]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, quoting=csv.QUOTE_ALL)
    buffer.write("\ufeff")  # without it, Excel does not read UTF-8
    writer.writerow(_CSV_COLUMNS)
    for row in rows:
        writer.writerow(_cell(getattr(row, column)) for column in _CSV_COLUMNS)
        if buffer.tell() > 2**16:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def _cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from taking the text for a formula."""
    text = ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)
    text = masked(text)
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text
