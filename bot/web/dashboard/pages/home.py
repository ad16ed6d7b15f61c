"""The first page: the viewer's repositories, or the inbox if there is only one."""

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from bot.store.tracker.inbox import open_counts
from bot.web.dashboard.access import viewer, visible_repositories
from bot.web.dashboard.paging import requested_page
from bot.web.dashboard.site import site, to

blueprint = Blueprint("home", __name__)


@blueprint.get("/")
def show() -> ResponseReturnValue:
    repositories = visible_repositories()
    if len(repositories) == 1:
        return redirect(to("inbox.show", repo=repositories[0].repo))
    page = requested_page(len(repositories), 24)
    cards = []
    for repository in repositories[page.start : page.stop]:
        with_held = viewer().can_act(repository.repo)
        cards.append((repository, open_counts(site().db, repository.repo, with_held=with_held)))
    return render_template("home.html", cards=cards, page=page)
