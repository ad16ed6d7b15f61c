"""What GitHub keeps of an issue's past: earlier texts, deleted comments and the bot's reactions."""

from dataclasses import dataclass, field
from typing import Any

from bot.github.access import Identity
from bot.github.client import Client
from bot.github.errors import RefusedError

_MOST_REVISIONS = 100  # beyond these, GitHub drops some from the middle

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
    comment_deleted_at: str | None = None  # when someone else last deleted a comment of the bot's

    def text_at(self, post: int | None, present: str, moment: str) -> str | None:
        """The text at that time, or None if unknown. An edit in the same second is later."""
        revisions = self.revisions.get(post)
        if not revisions or revisions[-1].at < moment:
            return present
        if len(revisions) >= _MOST_REVISIONS or revisions[0].at > moment:
            return None
        return [revisions[0], *(r for r in revisions if r.at < moment)][-1].text


def fetch_past(client: Client, me: Identity, node_id: str) -> Past | None:
    """Fetches the issue's edits and deleted comments. None if GitHub refuses."""
    revisions: dict[int | None, list[Revision]] = {}
    page = {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        try:
            issue = client.graphql(PAST_QUERY, id=node_id, after=page["endCursor"])["node"]
        except RefusedError:
            return None
        if not issue:
            return None
        for comment in filter(None, issue["comments"]["nodes"]):
            revisions[int(comment["fullDatabaseId"])] = _revisions(comment)
        page = issue["comments"]["pageInfo"]
    events = list(filter(None, issue["timelineItems"]["nodes"]))
    deletions = [
        event["createdAt"]
        for event in events
        if _is(me, event.get("deletedCommentAuthor")) and not _is(me, event["actor"])
    ]
    titles = [event["previousTitle"] for event in events if "previousTitle" in event]
    return Past(revisions | {None: _revisions(issue)}, titles, max(deletions, default=None))


def has_reacted(client: Client, me: Identity, repo: str, comment_id: int) -> bool:
    try:
        reactions = client.items(f"/repos/{repo}/issues/comments/{comment_id}/reactions")
        return any((reaction["user"] or {}).get("login") == me.login for reaction in reactions)
    except RefusedError:
        return False


def _revisions(post: Any) -> list[Revision]:
    """Despite its name, `diff` is the whole text. GitHub lists the newest first."""
    edits = reversed(list(filter(None, (post["userContentEdits"] or {}).get("nodes") or ())))
    found = (Revision(e["editedAt"], None if e["deletedAt"] else e["diff"] or "") for e in edits)
    return sorted(found, key=lambda revision: revision.at)


def _is(me: Identity, actor: Any) -> bool:
    """GraphQL names an App without its [bot]."""
    return bool(actor) and actor["login"].removesuffix("[bot]") == me.login.removesuffix("[bot]")
