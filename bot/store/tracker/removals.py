"""Text that left a thread, from when the store notices until the bot's posts have lost it too.

Every saved thread passes through `note_changes`, so it makes no difference whether a delivery, a
sync or an import brought the change.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import sqlalchemy as sa

from bot.store.core import Database, JsonText, issue_key, metadata, upsert
from bot.store.tracker import quotes
from bot.store.tracker.listings import lock_issue
from bot.store.tracker.repositories import repositories
from classifiers.reading.advice import find_suggestions
from classifiers.reading.report import read_report
from classifiers.removal import Removal, removal, strings_in
from classifiers.thread import Thread

removals = sa.Table(
    "removals",
    metadata,
    *issue_key(),
    sa.Column("digests", JsonText, nullable=False),
    sa.Column("triaged", sa.Boolean, nullable=False),
)


@dataclass(frozen=True)
class Pending:
    removal: Removal
    triaged: bool = False  # its triage was erased, and a new one is owed


def note_changes(connection: sa.Connection, old: Thread, new: Thread) -> Thread:
    """Erases what `old` said and `new` does not. Returns `new` as it is to be stored."""
    if new.number is None or (_said(old) == _said(new) and old.comments == new.comments):
        return new
    issue = new.repo, new.number
    if pending := _read(connection, *issue):  # an edit can be undone
        _write(connection, *issue, replace(pending, removal=pending.removal.without(_said(new))))
    if not set(_said(old)) <= set(_said(new)):
        _note(connection, old, new)
    pending = _read(connection, *issue)
    return quotes.with_masked_posts(new, pending.removal) if pending else new


def note_earlier_text(db: Database, earlier: Thread, present: Thread) -> None:
    """As `note_changes`, for an earlier text that the store did not hold as the thread."""
    assert present.number is not None
    with db.begin() as connection:
        lock_issue(connection, present.repo, present.number)
        _note(connection, earlier, present)


def has_lost_text(old: Thread, new: Thread) -> bool:
    return bool(removal(_said(old), _said(new)))


def get_pending(db: Database, repo: str, number: int) -> Pending | None:
    with db.begin() as connection:
        return _read(connection, repo, number)


def pending_issues(db: Database) -> list[tuple[str, int]]:
    return [tuple(row) for row in db.rows(sa.select(removals.c.repo, removals.c.number))]


def erase_again(db: Database, thread: Thread, gone: Removal) -> bool:
    """Erases what a job with the earlier text has stored since. True if that was a triage."""
    assert thread.number is not None
    with db.begin() as connection:
        place = connection, thread.repo, thread.number
        lock_issue(*place)
        quotes.mask_kept_comments(*place, gone, spare=thread.digest)
        return quotes.erase_results(*place, gone, spare=thread.digest)


def finish(db: Database, repo: str, number: int, done: Pending) -> bool:
    """Forgets the digests. False if more has left the thread since `done` was read."""
    with db.begin() as connection:
        lock_issue(connection, repo, number)
        if _read(connection, repo, number) not in (done, None):
            return False
        connection.execute(removals.delete().filter_by(repo=repo, number=number))
    return True


def _note(connection: sa.Connection, old: Thread, new: Thread) -> None:
    assert new.number is not None
    issue = new.repo, new.number
    quotes.erase_search_words(connection, *issue)
    linked = quotes.erase_linked_code(connection, new)
    everything = removal([*_said(old), *linked], _said(new))
    if not everything:
        return
    report = read_report(old)
    # Of other people's words the bot keeps only what it read as a fix. The rest, such as "I
    # reproduced it too", would be mistaken for its own.
    said = [c.body for c in old.comments if not c.by_bot]
    read = [old.title, old.body, *map(_unquoted, old.reporter_posts[1:]), *linked]
    read += [*strings_in(report), *(code for post in said for code in _fenced(_unquoted(post)))]
    public = _projects_words(connection, new.repo)
    kept = everything.only([*read, *old.reporter_posts]).without(public)
    if not kept:
        return
    gone = kept.only(read)
    _erase(connection, *issue, gone, kept)
    if gone.quoted_in([report.error, report.other_errors, report.error_output]):
        quotes.mask_error_headlines(connection, new.repo, gone)
    if gone.quoted_in([report.suggestions, find_suggestions(old, None, report.package)]):
        _erase_borrowed(connection, *issue, gone)


def _erase_borrowed(connection: sa.Connection, repo: str, number: int, gone: Removal) -> None:
    """A fix from one thread is tried on related issues, and passed on from those."""
    seen, lenders = {(repo, number)}, [(repo, number)]
    while lenders:
        for issue in quotes.borrowers(connection, *lenders.pop(), gone) - seen:
            seen.add(issue)
            lenders.append(issue)
            _erase(
                connection, *issue, gone.without(_said(quotes.stored_thread(connection, *issue)))
            )


def _erase(
    connection: sa.Connection, repo: str, number: int, gone: Removal, kept: Removal | None = None
) -> None:
    """`gone` is what a post may quote, and `kept` what a result may hold, if that is more."""
    before = _read(connection, repo, number) or Pending(Removal())
    quotes.mask_kept_comments(connection, repo, number, gone)
    triaged = quotes.erase_results(connection, repo, number, kept or gone)
    _write(connection, repo, number, Pending(before.removal | gone, before.triaged or triaged))


def _said(thread: Thread) -> Collection[str]:
    return [thread.title, thread.body, *(c.body for c in thread.comments if not c.by_bot)]


def _unquoted(post: str) -> str:
    """Without quoted lines, which may be the bot's own."""
    return "\n".join(line for line in post.splitlines() if not line.startswith("> "))


def _fenced(post: str) -> list[str]:
    return post.split("```")[1::2]


def _projects_words(connection: sa.Connection, repo: str) -> list[str]:
    """What the bot says because the project does, such as its package's name."""
    config = connection.scalar(sa.select(repositories.c.config_text).filter_by(repo=repo))
    return [repo, config or ""]


def _read(connection: sa.Connection, repo: str, number: int) -> Pending | None:
    row = connection.execute(removals.select().filter_by(repo=repo, number=number)).first()
    return Pending(Removal(frozenset(row.digests)), row.triaged) if row else None


def _write(connection: sa.Connection, repo: str, number: int, pending: Pending) -> None:
    facts = {"digests": sorted(pending.removal.digests), "triaged": pending.triaged}
    upsert(connection, removals, [{"repo": repo, "number": number, **facts}])
