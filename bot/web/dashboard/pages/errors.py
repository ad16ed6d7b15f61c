"""Errors that keep coming back: the list, one group's places and causes, and its rule."""

from functools import partial

from flask import Blueprint, Response, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from bot.history import regrouping
from bot.history.error_reports import error_history
from bot.history.known_fixes import known_fixes
from bot.history.recurring import (
    Errors,
    Member,
    Part,
    RecurringError,
    merged_into,
    readable,
    recurring_errors,
)
from bot.history.rule_drafts import DraftError, draft_rule
from bot.history.trends import by_series
from bot.store.tracker import inbox
from bot.triage.rulebook import RULES_PATH
from bot.web.dashboard.access import viewer
from bot.web.dashboard.pages.quality import Column
from bot.web.dashboard.paging import requested_page
from bot.web.dashboard.progress import Progress
from bot.web.dashboard.site import REPO, chosen_numbers, done, notify, site, to

GROUP = f"{REPO}/errors/groups/<key>"

_TOP_CAUSES = 10
_LEVELS = ("place", "cause", "wording")
_RULE_FIELDS = ("title", "cause", "explanation", "advice")

blueprint = Blueprint("errors", __name__)


@blueprint.get(f"{REPO}/errors")
def show(repo: str) -> str:
    search = request.args.get("q", "").strip()[:300]
    words = search.casefold().replace("…", " ").split()[:20]
    ready = site().background.result(f"errors of {repo}", partial(error_history, site().db, repo))
    errors = _errors(repo) if ready else None
    found = [g for g in (errors.groups if errors else ()) if not words or g.mentions(words)]
    found.sort(key=lambda group: not group.rising)
    page = requested_page(len(found), 25)
    return render_template(
        "errors.html",
        groups=found[page.start : page.stop],
        top=errors.top_causes(_TOP_CAUSES) if errors and not words and page.number == 1 else (),
        trends=errors and errors.trends,
        page=page,
        search=search,
        progress={**progress(repo), "busy": errors is None},
    )


@blueprint.get(f"{REPO}/errors/progress")
def progress(repo: str) -> Progress:
    busy = site().background.is_busy(f"errors of {repo}")
    return {"busy": busy, "text": "Reading the history for the first time. It can take minutes."}


@blueprint.get(GROUP)
def group(repo: str, key: str) -> ResponseReturnValue:
    errors = _errors(repo)
    if not errors.group(key) and (now_in := errors.group(merged_into(key, errors.moves))):
        return redirect(to("errors.group", repo=repo, key=now_in.key))
    whole = errors.group(key) or abort(404)
    chosen = {level: request.args[level] for level in _LEVELS if request.args.get(level)}
    part, names = _narrowed(whole, chosen)
    page = requested_page(part.count)
    return render_template(
        "error_group.html",
        group=whole,
        part=part,
        chosen=chosen,
        names=names,
        releases=[Column(name, (n,)) for name, n in by_series(part.versions).items()],
        trends=errors.trends,
        fixes=known_fixes(site().db, repo, part),
        rules=errors.rules_of(whole),
        rows=list(inbox.rows(site().db, repo, part.numbers[page.start : page.stop])),
        members={member.number: member for member in part.members[page.start : page.stop]},
        regrouped=bool(regrouping.moves_into(errors, whole)),
        page=page,
        readable=readable,
    )


@blueprint.get(f"{GROUP}/rule")
def rule(repo: str, key: str) -> ResponseReturnValue:
    """Nothing is stored: a rule takes effect once it is committed to the repository."""
    errors = _errors(repo)
    whole = errors.group(key) or abort(404)
    typed = {name: "\n".join(request.args.get(name, "").splitlines()) for name in _RULE_FIELDS}
    texts = {name: text.strip() for name, text in typed.items() if text.strip()}
    draft, mistake = None, None
    try:
        draft = draft_rule(whole, known_fixes(site().db, repo, whole), texts, errors.members)
    except DraftError as error:
        mistake = str(error)
    if draft and "download" in request.args:
        attached = {"Content-Disposition": f'attachment; filename="{draft.file_name}"'}
        return Response(draft.text, mimetype="application/yaml", headers=attached)
    return render_template(
        "error_rule.html", group=whole, texts=texts, draft=draft, mistake=mistake, folder=RULES_PATH
    )


@blueprint.post(f"{REPO}/errors/merge")
def merge(repo: str) -> ResponseReturnValue:
    ticked = set(request.form.getlist("group"))
    groups = [each for each in _errors(repo).groups if each.key in ticked]
    if len(groups) < 2:
        return done("merge_two", to("errors.show", repo=repo))
    key = regrouping.merge_groups(site().db, repo, groups, viewer().login)
    return notify(redirect(to("errors.group", repo=repo, key=key), 303), "merged")


@blueprint.post(f"{GROUP}/split")
def split(repo: str, key: str) -> ResponseReturnValue:
    """Takes out the ticked issues, or all with one place, cause or wording."""
    whole = _errors(repo).group(key) or abort(404)
    level, _, part_key = request.form.get("part", "").partition("-")
    members: tuple[Member, ...]
    if level in _LEVELS:
        members = _narrowed(whole, {level: part_key})[0].members
        subjects = {member.part_key(level) for member in members}
    else:
        ticked = set(chosen_numbers())
        members = tuple(member for member in whole.members if member.number in ticked)
        subjects = set()
    if not 0 < len(members) < whole.count:
        return done("split_some", to("errors.group", repo=repo, key=key))
    # By number too, since an earlier split may have placed them by a narrower subject.
    subjects |= {f"issue-{member.number}" for member in members}
    key = regrouping.split_group(site().db, repo, whole, subjects, viewer().login)
    return notify(redirect(to("errors.group", repo=repo, key=key), 303), "split")


@blueprint.post(f"{GROUP}/undo")
def undo(repo: str, key: str) -> ResponseReturnValue:
    errors = _errors(repo)
    regrouping.undo_moves(site().db, repo, errors, errors.group(key) or abort(404), viewer().login)
    return done("undone_regrouping", to("errors.show", repo=repo))


def _errors(repo: str) -> Errors:
    return recurring_errors(site().db, repo, with_held=viewer().can_act(repo))


def _narrowed(whole: RecurringError, chosen: dict[str, str]) -> tuple[Part, dict[str, str]]:
    """The reports with these keys, by level, and the name that each key stands for."""
    part: Part = whole
    names = {}
    for level, key in chosen.items():
        parts = {"place": part.places, "cause": part.causes, "wording": part.wordings}[level]
        part = next((each for each in parts if each.key == key), None) or abort(404)
        names[level] = part.name
    return part, names
