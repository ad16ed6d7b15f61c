"""What the fake remembers."""

import hashlib
import hmac
import itertools
import json
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

APP_ID = 7
BOT = "reprobot[bot]"
SECRET = "hook-secret-for-tests"
CLIENT_ID, CLIENT_SECRET = "Iv1.fake", "client-secret-for-tests"

next_id = itertools.count(1000).__next__


def now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def revise(post, body):
    post.revisions = [*(post.revisions or [(post.created_at, post.body)]), (now(), body)]
    post.body, post.updated_at = body, now()


@dataclass
class Comment:
    author: str
    body: str
    id: int = field(default_factory=next_id)
    created_at: str = field(default_factory=now)
    updated_at: str = field(default_factory=now)
    reactions: list = field(default_factory=list)  # (login, content)
    hidden: str | None = None  # the reason, if a maintainer hid it
    revisions: list = field(default_factory=list)  # as on Issue


@dataclass
class Issue:
    number: int
    title: str
    body: str | None
    author: str
    id: int = field(default_factory=next_id)
    labels: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    events: list = field(default_factory=list)  # (labeled or unlabeled, label, login, when)
    revisions: list = field(default_factory=list)  # (when, text or None if deleted), once edited
    timeline: list = field(default_factory=list)  # GraphQL's events for deletions and new titles
    reactions: list = field(default_factory=list)  # as GitHub shows them
    withheld: str | None = None  # a field of its past that GraphQL gives as null, with an error
    type: str | None = None
    assignees: list = field(default_factory=list)
    suggestions: list = field(default_factory=list)  # of labels, as they were sent
    state: str = "open"
    state_reason: str | None = None
    locked: bool = False
    pull_request: bool = False
    duplicate_of: int | None = None
    marked_duplicate_of: int | None = None  # by a "Duplicate of #N" comment
    created_at: str = field(default_factory=now)
    updated_at: str = field(default_factory=now)


@dataclass
class Repo:
    name: str
    installation: int | None
    private: bool = False
    archived: bool = False
    roles: dict = field(default_factory=dict)
    labels: list = field(default_factory=list)
    issue_types: list | None = None  # None where GitHub lacks them
    suggestions: bool = False
    knows_duplicates: bool = True
    files: dict = field(default_factory=dict)  # text or bytes, by path
    issues: dict = field(default_factory=dict)
    gone: dict = field(default_factory=dict)  # by number: None if deleted, else (repo, number)
    history: object = None  # a tests.git_history.History, which git can fetch
    pulls: dict = field(default_factory=dict)  # by number: its head, and whether from a fork
    checks: list = field(default_factory=list)
    id: int = field(default_factory=next_id)

    @property
    def owner(self):
        return self.name.partition("/")[0]

    @property
    def commit(self):
        if self.history:
            return self.history.git("rev-parse", "main")
        return hashlib.sha1(repr(sorted(self.files.items())).encode()).hexdigest()


@dataclass
class Delivery:
    event: str
    payload: dict
    id: int = field(default_factory=next_id)
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    delivered_at: str = field(default_factory=now)
    status: int | None = None  # None until it is sent; 0 if nobody answered

    @property
    def body(self):
        return json.dumps(self.payload).encode()

    @property
    def headers(self):
        return signed_headers(self.event, self.body, self.guid)


def signed_headers(event, body, guid):
    return {
        "Content-Type": "application/json",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": guid,
        "X-Hub-Signature-256": "sha256=" + hmac.new(SECRET.encode(), body, "sha256").hexdigest(),
    }


@dataclass
class Fault:
    status: int | None = None  # None drops the connection
    applied: bool = False  # the request takes effect first
    headers: dict = field(default_factory=dict)
    message: str = "Something went wrong"
    body: dict | None = None  # in place of the message, as GraphQL fails with 200


@dataclass
class Exchange:
    method: str
    path: str
    query: dict
    body: object
    authorization: str | None
    status: int
    answer: object
    faulty: bool
