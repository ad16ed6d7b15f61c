"""Webhook deliveries: their signature, and the little of a payload that is worth keeping.

Deliveries come late, twice and out of order, so an event only says where to look. What is true
now is read from GitHub. The exception is a sign of a vulnerability, which counts even when its
words are gone by then: an event keeps its digest, and never the text.
"""

import hashlib
import hmac
import json
import re
from dataclasses import dataclass, replace
from typing import Annotated, Any
from urllib.parse import parse_qs

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from bot.errors import ReprobotError
from bot.github.issues import with_comments
from classifiers.reading.vulnerability import post_signs, title_signs
from classifiers.thread import Comment, Thread

MAX_PAYLOAD_BYTES = 25 * 2**20  # GitHub sends nothing larger

_NEEDS = {
    "issues": ("repository", "issue"),
    "issue_comment": ("repository", "issue", "comment"),
    "pull_request": ("repository", "pull_request"),
    "check_run": ("repository", "check_run"),
    "check_suite": ("repository", "check_suite"),
    "label": ("repository", "label"),
    "repository": ("repository",),
    "installation": ("installation",),
    "installation_repositories": ("installation",),
    "github_app_authorization": ("sender",),
}

_IRRELEVANT = re.compile(r"(un)?(assigned|pinned)|(de)?milestoned|field_.*")
_PULL_ACTIONS = ("opened", "reopened", "edited", "synchronize")

_Id = Annotated[int, Field(ge=0, lt=2**63)]
_Text = Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00]*$")]


class PayloadError(ReprobotError):
    """The body is not an event that GitHub would send."""


@dataclass(frozen=True)
class Event:
    name: str
    action: str = ""
    installation: int | None = None
    account: str = ""
    sender: str = ""
    repo: str | None = None
    repo_id: int | None = None
    number: int | None = None
    comment_id: int | None = None
    label: str | None = None
    old_name: str | None = None  # of a renamed label
    added: tuple[str, ...] = ()  # repositories
    removed: tuple[str, ...] = ()
    bot_account: bool = False  # Copilot's login has no [bot]
    reported: tuple[str, ...] = ()  # the signs in the title and the reporter's texts, old and new
    warned: tuple[str, ...] = ()  # those in someone else's comment
    warner: str = ""  # that comment's author
    warner_association: str | None = None
    commit: str | None = None  # whose checks are asked for again
    check: str | None = None  # the name, if only one is

    @property
    def by_bot(self) -> bool:
        return self.bot_account or self.sender.endswith("[bot]")


class _Account(BaseModel):
    login: _Text = ""
    type: _Text | None = None


class _Repository(BaseModel):
    id: _Id | None = None
    full_name: Annotated[str, StringConstraints(max_length=200, pattern=r"^[\w.-]+/[\w.-]+$")]


class _Installation(BaseModel):
    id: _Id
    account: _Account | None = None


class _Issue(BaseModel):
    number: Annotated[int, Field(gt=0, lt=2**31)]
    pull_request: Any = None
    title: Any = None  # texts are not validated, since no text may get a delivery refused
    body: Any = None
    user: _Account | None = None


class _Comment(BaseModel):
    id: _Id
    body: Any = None
    user: _Account | None = None
    author_association: _Text | None = None


class _Label(BaseModel):
    name: _Text


class _Check(BaseModel):
    head_sha: _Text
    name: Any = None


class _Before(BaseModel):
    value: _Text | None = Field(None, alias="from")


class _Changes(BaseModel):
    name: _Before | bool | None = None
    title: Any = None
    body: Any = None


class _Payload(BaseModel):
    action: _Text = ""
    installation: _Installation | None = None
    sender: _Account | None = None
    repository: _Repository | None = None
    issue: _Issue | None = None
    pull_request: _Issue | None = None
    comment: _Comment | None = None
    label: _Label | None = None
    check_run: _Check | None = None
    check_suite: _Check | None = None
    changes: _Changes | None = None
    repositories: list[_Repository] | None = None
    repositories_added: list[_Repository] | None = None
    repositories_removed: list[_Repository] | None = None


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


def read_payload(body: bytes) -> Any:
    """Parses a delivery's body: JSON, or the form encoding that a webhook can be set to."""
    if len(body) > MAX_PAYLOAD_BYTES:
        raise PayloadError(f"the payload is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB")
    try:
        if body.startswith(b"payload="):
            return json.loads(parse_qs(body.decode(), max_num_fields=10)["payload"][0])
        return json.loads(body)
    except (ValueError, KeyError) as error:
        raise PayloadError(f"the payload is not JSON: {error}") from error
    except RecursionError as error:
        raise PayloadError("the payload is nested too deeply") from error


def read_event(name: str, document: Any) -> Event | None:
    """The event in a payload. None for other events, comments on pull requests, and bots' ones."""
    if name not in _NEEDS:
        return None
    try:
        payload = _Payload.model_validate(document)
    except ValidationError as error:
        mistake = error.errors()[0]
        where = ".".join(map(str, mistake["loc"]))
        cause = f"`{where}`: {mistake['msg']}" if where else "it is not a JSON object"
        raise PayloadError(f"not a payload of the {name} event: {cause}") from error
    if lacking := [key for key in _NEEDS[name] if getattr(payload, key) is None]:
        raise PayloadError(f"not a payload of the {name} event: it has no `{lacking[0]}`")
    sender = payload.sender.login if payload.sender else ""
    if payload.issue and (payload.issue.pull_request or _IRRELEVANT.fullmatch(payload.action)):
        return None
    if name == "pull_request" and payload.action not in _PULL_ACTIONS:
        return None
    event = _event(name, payload, sender)
    if name.startswith("check_") and (check := payload.check_run or payload.check_suite):
        own = str(check.name)[:200] if payload.check_run else None
        asked = payload.action == "rerequested"
        return replace(event, commit=check.head_sha, check=own) if asked else None
    if name == "issue_comment" and event.by_bot and not _changes_a_persons_comment(payload):
        return None
    return _with_signs(event, payload)


def _changes_a_persons_comment(payload: _Payload) -> bool:
    """As a bot that takes secrets out of comments does."""
    author = payload.comment.user if payload.comment else None
    by_person = author and author.type != "Bot" and not author.login.endswith("[bot]")
    return bool(by_person) and payload.action in ("edited", "deleted")


def _event(name: str, payload: _Payload, sender: str) -> Event:
    repository, installation = payload.repository, payload.installation
    account = installation.account.login if installation and installation.account else ""
    renamed = payload.changes.name if payload.changes else None
    subject = payload.issue or payload.pull_request
    added = payload.repositories_added or payload.repositories or ()
    return Event(
        name=name,
        action=payload.action,
        installation=installation.id if installation else None,
        account=repository.full_name.partition("/")[0] if repository else account,
        sender=sender,
        repo=repository.full_name if repository else None,
        repo_id=repository.id if repository else None,
        number=subject.number if subject else None,
        comment_id=payload.comment.id if payload.comment else None,
        label=payload.label.name if payload.label else None,
        old_name=renamed.value if isinstance(renamed, _Before) else None,
        added=tuple(repo.full_name for repo in added),
        removed=tuple(repo.full_name for repo in payload.repositories_removed or ()),
        bot_account=bool(payload.sender and payload.sender.type == "Bot"),
    )


def _with_signs(event: Event, payload: _Payload) -> Event:
    """Adds the signs in each text of the payload, those from before an edit included."""
    issue, comment, changes = payload.issue, payload.comment, payload.changes or _Changes()
    if issue is None:
        return event
    bodies = _versions(issue.body, None if comment else changes.body)
    reported = {
        sign for title in _versions(issue.title, changes.title) for sign in title_signs(title)
    }
    if comment and comment.user:
        author = comment.user.login
        said = _by_people(comment.user, _versions(comment.body, changes.body))
        if issue.user and author == issue.user.login:
            bodies += said
        elif warned := {sign for text in said for sign in post_signs(text)}:
            event = replace(event, warned=tuple(sorted(warned)), warner=author)
            event = replace(event, warner_association=comment.author_association)
    return replace(event, reported=tuple(sorted(reported.union(*map(post_signs, bodies)))))


def _versions(text: Any, change: Any) -> list[str]:
    before = change.get("from") if isinstance(change, dict) else None
    return [version for version in (text, before) if isinstance(version, str)]


def _by_people(author: _Account, texts: list[str]) -> list[str]:
    """None of a bot's, nor what reprobot posted with a person's token."""
    comments = [Comment(text, author.login, bot_account=author.type == "Bot") for text in texts]
    return [c.body for c in with_comments(Thread("", None, ""), comments).comments if not c.by_bot]
