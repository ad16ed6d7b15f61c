"""What GitHub keeps of an issue's past: earlier texts, deleted comments and the bot's reactions."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from bot.github.access import Identity
from bot.github.client import Client
from bot.github.errors import NotFoundError, RefusedError

log = logging.getLogger(__name__)

_MOST_REVISIONS = 100  # beyond these, GitHub drops some from the middle
_MARK = "eyes"
_MOST_EVENTS = 100  # as the query asks for

PAST_QUERY = """
query($id: ID!, $after: String) {
  node(id: $id) {
    ... on Issue {
      ...edits
      comments(first: 50, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { fullDatabaseId ...edits }
      }
      timelineItems(last: 100, itemTypes: [COMMENT_DELETED_EVENT, RENAMED_TITLE_EVENT]) {
        nodes {
          ... on CommentDeletedEvent { createdAt actor { login } deletedCommentAuthor { login } }
          ... on RenamedTitleEvent { previousTitle }
        }
      }
    }
  }
}
fragment edits on Comment { userContentEdits(first: 100) { nodes { editedAt deletedAt diff } } }
"""


@dataclass(frozen=True)
class Revision:
    at: str
    text: str | None  # None if it was deleted from the history


@dataclass(frozen=True)
class Past:
    # By comment, or None for the body. Oldest first, the original included; none if never edited.
    revisions: dict[int | None, list[Revision]] = field(default_factory=dict)
    titles: list[str] = field(default_factory=list)
    deletions: tuple[str, ...] = ()  # when someone else deleted a comment under the bot's login
    titles_lost: bool = False  # there may have been more of them
    unread: bool = False  # GitHub gave a part at most, so nothing is known

    def lost(self, post: int | None) -> list[str]:
        """A name for each gap in the post's history: a text that was deleted or dropped."""
        revisions = self.revisions.get(post, [])
        gaps = [f"{post} {revision.at}" for revision in revisions if revision.text is None]
        return [*gaps, f"{post} overflow"] if len(revisions) >= _MOST_REVISIONS else gaps

    def text_at(self, post: int | None, present: str, moment: str) -> str | None:
        """The text at that time, or None if unknown. An edit in the same second is later."""
        if self.unread:
            return None
        revisions = self.revisions.get(post)
        if not revisions or revisions[-1].at < moment:
            return present
        if len(revisions) >= _MOST_REVISIONS or revisions[0].at > moment:
            return None
        return [revisions[0], *(r for r in revisions if r.at < moment)][-1].text


def fetch_past(client: Client, me: Identity, node_id: str) -> Past | None:
    """Fetches the issue's edits and deleted comments. None if the server has no GraphQL.

    Any other refusal, and an answer that lacks a part, give a past that is `unread`.
    """
    try:
        return _fetch_whole(client, me, node_id)
    except NotFoundError as error:
        log.warning("there is no edit history to read: %s", error)
        return None
    except RefusedError as error:
        log.warning("the edit history can't be read: %s", error)
        return Past(unread=True)


def _fetch_whole(client: Client, me: Identity, node_id: str) -> Past:
    revisions: dict[int | None, list[Revision]] = {}
    page = {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        answer = client.graphql(PAST_QUERY, whole=True, id=node_id, after=page["endCursor"])
        issue = answer.get("node") or {}
        for comment in _nodes(issue, "comments"):
            revisions[int(comment["fullDatabaseId"])] = _revisions(comment)
        page = issue["comments"]["pageInfo"]
    events = _nodes(issue, "timelineItems")
    deletions = [
        event["createdAt"]
        for event in events
        if _is(me, event.get("deletedCommentAuthor")) and not _is(me, event["actor"])
    ]
    titles = [event["previousTitle"] for event in events if "previousTitle" in event]
    revisions[None] = _revisions(issue)
    return Past(revisions, titles, tuple(deletions), len(events) >= _MOST_EVENTS)


def has_reacted(client: Client, me: Identity, repo: str, comment_id: int) -> bool:
    try:
        reactions = client.items(f"/repos/{repo}/issues/comments/{comment_id}/reactions")
        return any((reaction["user"] or {}).get("login") == me.login for reaction in reactions)
    except RefusedError:
        return False


def own_mark(client: Client, me: Identity, repo: str, number: int) -> tuple[int, str] | None:
    """The id and time of the bot's reaction to the issue itself."""
    with suppress(RefusedError):
        for reaction in client.items(f"/repos/{repo}/issues/{number}/reactions", content=_MARK):
            if (reaction["user"] or {}).get("login") == me.login:
                return reaction["id"], reaction["created_at"]
    return None


def renew_mark(client: Client, repo: str, number: int, old: int | None) -> None:
    path = f"/repos/{repo}/issues/{number}/reactions"
    if old:
        client.write("DELETE", f"{path}/{old}")
    client.write("POST", path, {"content": _MARK})


def _revisions(post: Any) -> list[Revision]:
    """Despite its name, `diff` is the whole text. GitHub lists the newest first."""
    edits = reversed(_nodes(post, "userContentEdits"))
    found = (Revision(e["editedAt"], None if e["deletedAt"] else e["diff"] or "") for e in edits)
    return sorted(found, key=lambda revision: revision.at)


def _nodes(owner: Any, connection: str) -> list[Any]:
    """An empty connection comes as an empty list, so a null is a part that GitHub left out."""
    nodes = (owner.get(connection) or {}).get("nodes")
    if nodes is None or None in nodes:
        raise RefusedError(f"GitHub left `{connection}` out of its answer")
    return list(nodes)


def _is(me: Identity, actor: Any) -> bool:
    """GraphQL names an App without its [bot]."""
    return bool(actor) and actor["login"].removesuffix("[bot]") == me.login.removesuffix("[bot]")
