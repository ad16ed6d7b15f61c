"""The steps of an inquiry that need the library's clone. Each fails alone."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from bot.repro.commits.library import Library
from bot.repro.commits.names import described
from bot.repro.commits.nightlies import search_nightlies
from bot.repro.commits.running import answer_on, on_commit
from bot.repro.commits.search import Search
from bot.repro.conclusion import change_in
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.findings import Change, Commit, Kind, Located, OnCommit, Range
from bot.repro.inquiry import Inquiry
from bot.repro.request import asked_pulls, asks_for_commits
from bot.repro.runner import NO_RUN, Attempt, OutOfTime

_USUAL_PROBES = 10


def on_default_branch(inquiry: Inquiry) -> Attempt | None:
    """Probes the pull requests that were asked for, and then the branch, whose attempt it gives."""
    runner, library = inquiry.runner, inquiry.runner.library
    problem = library.problem if library else None
    if library is None and asks_for_commits(runner.request):
        problem = "I have no clone of the library under test."
    try:
        if library and not problem:
            for number, commit in asked_pulls(runner.request):
                library.untrusted.add(commit)
                run = answer_on(runner, "requested", inquiry.start, commit, f"#{number}")[0]
                runner.log.add(OnCommit("pull", run))
            return _on_head(inquiry, library)
    except EnvironmentUnavailable as trouble:
        problem = str(trouble)
    if problem:
        runner.log.add(Located("change", f"I ran no commit. {problem}"))
    return None


def _on_head(inquiry: Inquiry, library: Library) -> Attempt | None:
    runner, clone, newest = inquiry.runner, library.clone, inquiry.releases[-1]
    main, attempt = answer_on(runner, "main", inquiry.start, clone.head, clone.branch)
    released, next_release = library.releases_around(clone.head)
    day = runner.lab.release_date(library.package, newest)
    unfetched = released != newest and day is not None and day > clone.entry(clone.head).day
    runner.log.add(OnCommit("main", replace(main, behind=bool(next_release) or unfetched)))
    return attempt


def locate_unreleased(inquiry: Inquiry, on_main: Attempt | None) -> None:
    """Finds the commit since the newest release where the default branch, or a nightly, differs."""
    found, newest = inquiry.so_far, inquiry.releases[-1]
    nightly = found.run_for("nightly")
    later = nightly.status if nightly and found.on_main == "unknown" else found.on_main
    if found.on_newest == "fixed" and found.on_main == "present" and on_main:
        _locate(replace(inquiry, start=on_main), "break", newest, None)
    elif found.status in ("present", "changed") and later == "fixed" and not found.fixed_by:
        _locate(inquiry, "fix", newest, None)
    elif found.symptom and found.main and (found.status, found.on_main) == ("present", "changed"):
        change = change_in(found.symptom, found.main)
        inquiry.runner.log.add(replace(change, branch=found.main.name or "the default branch"))
        _locate(inquiry, "change", newest, None)


def locate_later(inquiry: Inquiry) -> None:
    """Finds the commit in a later release that fixed it, or else changed it."""
    found, history = inquiry.so_far, inquiry.history
    of: Kind = "fix" if found.status == "fixed" else "change"
    edge = history.edge(history.later, ("fixed",) if of == "fix" else ("fixed", "changed"))
    if edge and found.status in ("fixed", "changed") and not found.fixed_by:
        _locate(inquiry, of, edge.near, edge.far)


def locate_earlier(inquiry: Inquiry) -> None:
    """Finds the first commit that fails, after a release that passes."""
    found, history = inquiry.so_far, inquiry.history
    edge = history.edge(history.earlier, ("fixed",))
    if edge and (found.broke_in or not edge.exact) and not found.broke_by:
        _locate(inquiry, "break", edge.far, edge.near)


def locate_change(inquiry: Inquiry, change: Change) -> None:
    """Finds the commit of a change that nobody reported, whose old result `start` has."""
    log, old, new = inquiry.runner.log, change.last_version, change.version
    others = (c for c in inquiry.so_far.changes if c.statement != change.statement)
    known = [each.commit for each in others if each.version == new]
    if old and new and None not in known:  # what hid another's commit would hide this one's
        found = _search(inquiry, "change", old, new, [*filter(None, known)])
        if isinstance(found, Commit):
            log.add(replace(change, commit=found))
        elif found:
            log.add(Located("change", found))


def try_related_commits(inquiry: Inquiry) -> None:
    """Tries the commits that fixed related issues. One fixes this too if its parent still fails."""
    runner, start, library = inquiry.runner, inquiry.start, inquiry.runner.library
    for commit in runner.request.related_commits if library and not library.problem else ():
        with suppress(*NO_RUN):  # the clone may lack it
            assert library
            if inquiry.so_far.status != "fixed" and library.releases_around(commit)[1]:
                continue  # it is in a release that still fails
            entry = library.clone.entry(commit)
            after, steady = answer_on(runner, "commit", start, commit)
            runner.log.add(OnCommit("related", after))
            if steady and entry.parents and after.status == "fixed":
                # In the same environment, so that the commit is all that differs.
                before = on_commit(runner, "commit", start, entry.parents[0], [steady.spec.version])
                if before.status == "present":
                    return runner.log.add(Located("fix", described(entry, library.package)))
    return None


def _locate(inquiry: Inquiry, of: Kind, old: str, new: str | None) -> None:
    if found := _search(inquiry, of, old, new):
        inquiry.runner.log.add(Located(of, found))


def _search(
    inquiry: Inquiry, of: Kind, old: str, new: str | None, likely: Sequence[Commit] = ()
) -> Commit | Range | str | None:
    """A sentence says why it found nothing. None means that there was nothing to search."""
    runner, start, library = inquiry.runner, inquiry.start, inquiry.runner.library
    found: Commit | Range | str | None = None
    if library and not library.problem and (new or inquiry.so_far.on_main != "unknown"):
        try:
            quick = cache(partial(_with_quicker_script, inquiry))
            found = Search(runner, start, of, quick).between(old, new, likely)
        except (EnvironmentUnavailable, OutOfTime) as trouble:
            where = f"between {old} and {new or 'the default branch'}"
            found = f"I could not find the commit {where}. {trouble}"
    if not isinstance(found, Commit) and runner.request.nightly:
        with suppress(*NO_RUN):
            found = search_nightlies(runner, start, of, old, new) or found
    return found


def _with_quicker_script(inquiry: Inquiry) -> Attempt | None:
    from bot.repro.minimise.shortcuts import quicker  # slow to import, and seldom needed

    start, found = inquiry.start, quicker(inquiry.runner, inquiry.so_far, _USUAL_PROBES)
    claim = replace(start.claim, baseline=found.baseline) if found else None
    return replace(start, program=found.program, claim=claim) if found and claim else None
