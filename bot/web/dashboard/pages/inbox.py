"""A repository's issues, grouped by what they need next."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain

from flask import Blueprint, Response, abort, render_template, request
from flask.typing import ResponseReturnValue

from bot.jobs.requests import can_post, request_post, request_triage
from bot.store import audit, inbox, issues, triages
from bot.store.inbox import Filters, Row
from bot.triage.records import load_triage, stored_project
from bot.web.dashboard import words
from bot.web.dashboard.access import viewer
from bot.web.dashboard.paging import requested_page
from bot.web.dashboard.site import REPO, chosen_numbers, done, site, to

PREVIEW = 5  # issues of each group, when all groups are shown

_PARAMETERS = ("q", "state", "kind", "verdict", "label")
_CSV_COLUMNS = (
    *("number", "title", "author", "state", "created_at", "labels", "next_action", "finding"),
    *("kind", "verdict", "version", "error", "suggested_labels"),
)

blueprint = Blueprint("inbox", __name__)


@blueprint.get(REPO)
def show(repo: str) -> str:
    db, groups, group = site().db, _groups(repo), _group()
    page = requested_page(len(groups.get(group, ())))
    if group:
        shown = {group: groups[group][page.start : page.stop]} if group in groups else {}
    else:
        each = max(PREVIEW, 30 // max(len(groups), 1))
        shown = {action: numbers[:each] for action, numbers in groups.items()}
    return render_template(
        "inbox.html",
        counts={action: len(numbers) for action, numbers in groups.items()},
        sections={action: list(inbox.rows(db, repo, numbers)) for action, numbers in shown.items()},
        group=group,
        page=page,
        query={name: request.args[name] for name in _PARAMETERS if request.args.get(name)},
        stored=bool(groups) or issues.count_issues(db, repo) > 0,
        shadow=stored_project(db, repo).config.shadow,
        can_post=can_post(site().settings, db, repo),
    )


@blueprint.get(f"{REPO}/inbox.csv")
def export(repo: str) -> Response:
    groups, group = _groups(repo), _group()
    numbers = groups.get(group, []) if group else list(chain(*groups.values()))
    response = Response(_csv(inbox.rows(site().db, repo, numbers)), mimetype="text/csv")
    response.headers["Content-Disposition"] = 'attachment; filename="inbox.csv"'
    return response


@blueprint.post(f"{REPO}/bulk")
def bulk(repo: str) -> ResponseReturnValue:
    db, by, action = site().db, viewer().login, request.form.get("action")
    numbers = [row.number for row in inbox.rows(db, repo, chosen_numbers())]
    back = to("inbox.show", repo=repo)
    if not numbers:
        return done("none_chosen", back)
    if action == "triage":
        for number in numbers:
            audit.record(db, repo, number, by, "asked for a triage")
            request_triage(db, repo, number, by)
        return done("queued", back)
    if action == "post":
        return done(_post(repo, numbers), back)
    if action not in ("dismiss", "restore"):
        abort(400, "There is no such action.")
    triages.set_dismissed(db, repo, numbers, action == "dismiss")
    for number in numbers:
        said = "marked it done" if action == "dismiss" else "moved it back to the inbox"
        audit.record(db, repo, number, by, said)
    return done("dismissed" if action == "dismiss" else "restored", back)


def _post(repo: str, numbers: list[int]) -> str:
    """A held issue is released only from its own page, where the maintainer has seen it."""
    db = site().db
    if not can_post(site().settings, db, repo):
        abort(409, "reprobot has no access to this repository on GitHub.")
    ready = [n for n in numbers if (t := load_triage(db, repo, n)) and t.comment and not t.held]
    for number in ready:
        audit.record(db, repo, number, viewer().login, "asked for the comment to be posted")
        request_post(db, repo, number, viewer().login)
    return "posting" if ready == numbers else "posting_some" if ready else "nothing_to_post"


def _group() -> str:
    group = request.args.get("group", "")
    return group if group in words.ACTIONS else ""


def _groups(repo: str) -> dict[str, list[int]]:
    asked = {name: request.args.get(name, "")[:200].strip() for name in _PARAMETERS}
    state = asked["state"] if asked["state"] in words.STATES else "open"
    filters = Filters(asked["q"], state, asked["kind"], asked["verdict"], asked["label"])
    found = inbox.numbers_by_action(site().db, repo, filters)
    if not viewer().can_act(repo):
        found.pop("held", None)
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
    is_formula = text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula else text
