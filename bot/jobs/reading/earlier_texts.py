"""Tells the store what has left a thread, in a workflow run whose database never held it."""

from collections.abc import Sequence
from dataclasses import replace

from bot.github.issue_past import Past
from bot.store.core import Database
from bot.store.tracker.removals import note_earlier_text
from classifiers.thread import Comment, Thread


def note_edits(db: Database, thread: Thread, past: Past) -> None:
    """From GitHub's history of the title, the body and each comment."""
    posts = {None: Comment("", thread.author), **{c.id: c for c in thread.comments if not c.by_bot}}
    earlier = [(post, r.text) for key, post in posts.items() for r in past.revisions.get(key, ())]
    earlier += [(posts[None], title) for title in past.titles]
    note_comments(db, thread, [replace(post, body=text) for post, text in earlier if text])


def note_comments(db: Database, thread: Thread, earlier: Sequence[Comment]) -> None:
    """`earlier` are comments that the thread has had, and may no longer have."""
    note_earlier_text(db, replace(thread, comments=(*thread.comments, *earlier)), thread)
