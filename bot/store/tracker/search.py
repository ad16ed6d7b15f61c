"""Full-text search of stored issues, by SQLite's FTS5 or PostgreSQL's text search.

Text is split into words here, so that both find the same. The index is brought up to date before a
search, and so costs an import or a webhook nothing.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from bot.store.core import Database, SafeText, metadata, upsert
from bot.store.tracker.issues import get_threads, issues
from bot.store.tracker.listings import listing_of, listings
from classifiers.thread import Thread

MAX_TERMS = 8
MAX_CHARACTERS = 100_000  # of one thread

_BATCH = 200
_LONGEST_WORD = 64
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # each character is a word
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_HUMP = re.compile(r"(?<=[A-Za-z])(?=([A-Z][a-z]\w{0,40}))")
_TERM = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]?|([^\s"“”„«»]+)')
_NUMBER = re.compile(r"(#?)([0-9]{1,10})")
_BREAK = "\ue000"  # a word that nobody can search for, so that no phrase spans two texts

# The migration builds `search_index` on this table, in each database's own way.
search_texts = sa.Table(
    "search_texts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),  # the listing's
    sa.Column("repo", SafeText, nullable=False),
    sa.Column("number", sa.BigInteger, nullable=False),
    sa.Column("words", SafeText, nullable=False),
    sa.Index(None, "repo", "number"),
)


@dataclass(frozen=True)
class _Phrase:
    words: Sequence[str]
    whole: bool  # else its last word may go on


def is_indexed(db: Database, repo: str) -> bool:
    return db.first(_unindexed(repo).limit(1)) is None


def index_issues(db: Database, repo: str) -> None:
    """Adds to the search index the issues that have changed since the last call."""
    while True:
        due = db.rows(_unindexed(repo).limit(_BATCH))
        if not due:
            return
        threads = get_threads(db, repo, [row.number for row in due])
        texts = {number: _indexed_text(thread) for number, thread in threads.items()}
        with db.begin() as connection:
            # Any that has changed or gone in the meantime is left out.
            same = sa.tuple_(listings.c.id, listings.c.unindexed).in_(
                [(row.id, row.unindexed) for row in due]
            )
            read = listings.update().where(listings.c.id.in_([row.id for row in due]), same)
            key = listings.c.id, listings.c.repo, listings.c.number
            rows = connection.execute(read.values(unindexed=None).returning(*key)).mappings().all()
            upsert(
                connection, search_texts, [{**r, "words": texts.get(r["number"], "")} for r in rows]
            )


def compact_index(db: Database) -> None:
    """Drops the words of issues that have changed or gone. FTS5 only marks them until it merges."""
    changed = sa.select(listings.c.id).where(listings.c.unindexed > 0)
    with db.begin() as connection:
        connection.execute(search_texts.delete().where(search_texts.c.id.in_(changed)))
        if db.path:
            connection.exec_driver_sql("INSERT INTO search_index(search_index) VALUES ('optimize')")


def matching(db: Database, typed: str) -> Iterator[sa.ColumnElement[bool]]:
    """Conditions on `listings`: every word and "quoted phrase" is there. #N is that issue."""
    phrases = []
    for quoted, bare in _TERM.findall(typed)[:MAX_TERMS]:
        phrase = _Phrase(_words(quoted or bare), whole=not bare[-1:].isalnum())
        if number := _NUMBER.fullmatch(bare):
            is_it = listings.c.number == int(number[2])
            yield is_it if number[1] else is_it | _containing(db, [phrase])
        elif phrase.words:
            phrases.append(phrase)
        elif signs := (quoted or bare).strip():  # such as `**`, which the index leaves out
            yield sa.exists().where(
                listing_of(issues), issues.c.title.contains(signs, autoescape=True)
            )
    if phrases:
        yield _containing(db, phrases)


def _containing(db: Database, phrases: Sequence[_Phrase]) -> sa.ColumnElement[bool]:
    if db.engine.dialect.name == "sqlite":
        query = " ".join(f'"{" ".join(p.words)}"{"" if p.whole else "*"}' for p in phrases)
        index = sa.table("search_index", sa.column("rowid"), sa.column("words"))
        return listings.c.id.in_(sa.select(index.c.rowid).where(index.c.words.match(query)))
    text = search_texts.c.words
    vector = sa.func.array_to_tsvector(sa.func.string_to_array(text, sa.literal_column("' '")))
    query = " & ".join(
        " & ".join(f"'{word}'" for word in p.words) + ("" if p.whole else ":*") for p in phrases
    )
    in_order = (
        sa.func.strpos(" " + text + " ", f" {' '.join(p.words)}{' ' if p.whole else ''}") > 0
        for p in phrases
        if len(p.words) > 1
    )
    found = vector.bool_op("@@")(sa.cast(query, postgresql.TSQUERY))
    return listings.c.id.in_(sa.select(search_texts.c.id).where(found, *in_order))


def _unindexed(repo: str) -> sa.Select[int, int, int]:
    query = sa.select(listings.c.id, listings.c.number, listings.c.unindexed)
    return query.where(listings.c.repo == repo, listings.c.unindexed > 0)


def _indexed_text(thread: Thread) -> str:
    """A word of the title or author is found by any part, and `ValueError` by `error` anywhere."""
    posts = (thread.body, *(comment.body for comment in thread.comments if not comment.by_bot))
    said = "\n".join((thread.title, *posts))[:MAX_CHARACTERS]
    words, heading = _words(said), _words(f"{thread.author} {thread.title[:300]}")
    parts = {word[start:] for word in heading for start in range(len(word))}
    parts.update(_words(" ".join(set(_HUMP.findall(said)))))
    extra = (" ".join(_words(thread.author)), *sorted(parts.difference(words)))
    return f" {_BREAK} ".join(filter(None, (" ".join(words), *extra)))


def _words(text: str) -> list[str]:
    """Without regard to case or accents."""
    if not text.isascii():
        bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
        text = unicodedata.normalize("NFC", bare)
    return [word[:_LONGEST_WORD] for word in _WORD.findall(text.lower())]
