"""What other issues' records copy of an issue: a link with its title, or a fix from its thread.

A mention is an item of a list, anywhere in a stored document, that has the issue's `repo` and
`number`, or whose `suggestion` has.
"""

import json
from collections.abc import Callable, Collection, Iterator
from typing import Any

import sqlalchemy as sa

from bot.store.core import Database, metadata, tables_with
from bot.store.results.triages import Summary, triages
from bot.store.tracker.listings import listings
from bot.store.tracker.repositories import list_repositories

Document = dict[str, Any]
Change = Callable[[Document], Document | None]

_DOCUMENTS = {
    "triage_documents": ("document",),
    "sweep_documents": ("document",),
    "trials": ("triage",),
    "causes": ("document",),
    "reproductions": ("request", "evidence", "earlier"),
}
_MOST_SEARCHED = 20  # numbers; for more, every document is read


def rewrite_mentions(
    db: Database,
    repo: str,
    numbers: Collection[int] | None,
    change: Change,
    mend: Callable[[Document, Document], Document] = lambda old, new: new,
) -> set[tuple[str, int]]:
    """Replaces each mention of these issues, or with None of any, by its `change`; None drops it.

    `mend` has the last word on each changed document. Returns the issues whose triage changed.
    """
    stored = {repository.repo for repository in list_repositories(db)} | {repo}
    changed = set()
    for column, key in _candidates(db, repo, numbers):
        row = [column.table.c[name] == value for name, value in key.items()]
        raw = sa.type_coerce(column, sa.Text)
        while text := db.scalar(sa.select(raw).where(*row)):
            old = json.loads(text)
            new = _rewritten(old, _test(repo, numbers, key["repo"], old, stored), change)
            if new == old:
                break
            update = column.table.update().where(*row, raw == text)  # else it is read again
            values = {column.name: mend(old, new)}
            with db.begin() as connection:
                if not connection.execute(update.values(values)).rowcount:
                    continue
            if column.table.name == "triage_documents":
                changed.add((key["repo"], key["number"]))
            break
    return changed


def _candidates(
    db: Database, repo: str, numbers: Collection[int] | None
) -> Iterator[tuple[sa.Column[Any], dict[str, Any]]]:
    """The columns and rows whose text may hold a mention."""
    tables_with()  # which defines them
    for name, columns in _DOCUMENTS.items():
        table = metadata.tables[name]
        key = dict.fromkeys((*table.primary_key, table.c.repo))
        for column in (table.c[each] for each in columns):
            text = sa.type_coerce(column, sa.Text)
            likely: sa.ColumnElement[bool] = text.is_not(None)
            if numbers is None:
                named = text.contains(f'"repo":{json.dumps(repo)}', autoescape=True)
                likely = named & (table.c.repo != repo)
            elif len(numbers) <= _MOST_SEARCHED:
                spellings = (f'"number":{number}{end}' for number in numbers for end in ",}")
                likely = sa.or_(sa.false(), *map(text.contains, spellings))
            yield from ((column, row._asdict()) for row in db.rows(sa.select(*key).where(likely)))


def _test(
    repo: str, numbers: Collection[int] | None, home: str, document: Document, stored: set[str]
) -> Callable[[Any], bool]:
    """Tells the mentions in a document of `home`, which may predate a repository's renaming."""
    home_then = document.get("triage", {}).get("assessment", {}).get("repo")

    def is_mention(item: Any) -> bool:
        source = item.get("suggestion", item) if isinstance(item, dict) else None
        if not isinstance(source, dict) or not (name := source.get("repo")):
            return False
        if name == home_then or (name not in stored and home_then is None):
            name = home
        elif name not in stored and numbers is not None:  # an upstream's former name
            name = repo if repo != home else name
        return name == repo and (numbers is None or source.get("number") in numbers)

    return is_mention


def _rewritten(value: Any, is_mention: Callable[[Any], bool], change: Change) -> Any:
    if isinstance(value, dict):
        return {name: _rewritten(each, is_mention, change) for name, each in value.items()}
    if not isinstance(value, list):
        return value
    items = []
    for item in value:
        if not is_mention(item):
            items.append(_rewritten(item, is_mention, change))
        elif (kept := change(item)) is not None:
            items.append(kept)
    return items


def restate_triage(db: Database, repo: str, number: int, summary: Summary) -> None:
    """Updates what lists show of a triage whose mentions changed. It keeps its date."""
    listed = {"next_action": summary.next_action, "commented": summary.commented}
    issue = {"repo": repo, "number": number}
    with db.begin() as connection:
        connection.execute(listings.update().filter_by(**issue).values(listed))
        connection.execute(triages.update().filter_by(**issue).values(finding=summary.finding))


def rewrite_samples(db: Database, repo: str, numbers: Collection[int], change: Change) -> None:
    """The same for the sample comments, with their issues' titles, of the stored backtest."""
    tables_with()
    models = metadata.tables["models"]
    own = models.c.repo == repo, models.c.name == "backtest"
    summary: Document = db.scalar(sa.select(models.c.summary).where(*own)) or {}
    old = summary.get("samples", [])
    new = _rewritten(old, lambda sample: sample["number"] in numbers, change) if old else old
    if new != old:
        db.execute(models.update().where(*own).values(summary=summary | {"samples": new}))


def retitle_mentions(db: Database, repo: str, titles: dict[int, str]) -> None:
    """Gives every copy of these issues' titles its new text."""

    def retitled(item: Document) -> Document:
        return item | {"title": titles[item["number"]]} if "title" in item else item

    rewrite_mentions(db, repo, titles, retitled)
    rewrite_samples(db, repo, titles, retitled)
