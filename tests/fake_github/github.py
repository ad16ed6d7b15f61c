"""The fake's server, and what people do on it. Each action queues its webhook delivery."""

import functools
import re
import threading

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.fake_github import model
from tests.fake_github.model import BOT, Comment, Delivery, Fault, Issue, Repo, next_id, now
from tests.fake_github.server import create_app
from tests.fake_github.shapes import Shapes

LABELS = ("bug", "enhancement", "question", "documentation", "needs-info")


@functools.cache
def private_key():
    return rsa.generate_private_key(65537, 2048)


class QuietHandler(WSGIRequestHandler):
    def log(self, *_):
        pass


class FakeGitHub:
    def __init__(self):
        self.repos, self.renamed, self.installations, self.suspended = {}, {}, {}, set()
        self.tokens, self.codes, self.gists, self.downloads = {}, {}, {}, {}
        self.deliveries, self.exchanges, self.manifests = [], [], []
        self.permissions = {"issues": "write", "contents": "read", "metadata": "read"}
        self.events = ["issues", "issue_comment", "label", "repository"]
        self.signed_in = None  # who the browser is, on the sign-in page
        self.quota = 5000
        self.comment_window = 30_000  # where the repository-wide listing stops
        self.faults = []  # functions of method and path that may return a Fault
        self.lock = threading.RLock()
        self.public_key = private_key().public_key()
        self.pem = private_key().private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        )
        self._server = make_server(
            "127.0.0.1", 0, create_app(self), threaded=True, request_handler=QuietHandler
        )
        self.url = f"http://127.0.0.1:{self._server.port}"
        self.api_url = f"{self.url}/api/v3"
        self.shapes = Shapes(self)

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, folder):
        """The variables that make reprobot this fake's App."""
        (folder / "app.pem").write_bytes(self.pem)
        return {
            "REPROBOT_APP_ID": str(model.APP_ID),
            "REPROBOT_PRIVATE_KEY_FILE": str(folder / "app.pem"),
            "REPROBOT_WEBHOOK_SECRET": model.SECRET,
            "REPROBOT_CLIENT_ID": model.CLIENT_ID,
            "REPROBOT_CLIENT_SECRET": model.CLIENT_SECRET,
            "REPROBOT_GITHUB_API_URL": self.api_url,
        }

    def token_for(self, actor):
        """A new token for a login, or for an installation's id."""
        token = f"{'ghs' if isinstance(actor, int) else 'ghu'}_fake{next_id()}"
        self.tokens[token] = actor
        return token

    def fail(self, method, pattern, *, times=1, **fault):
        """Spoil the next requests that match."""
        left = iter(range(times))

        def spoil(asked, path):
            matches = asked == method and re.search(pattern, path)
            return Fault(**fault) if matches and next(left, None) is not None else None

        self.faults.append(spoil)

    # What a test looks at

    def issue(self, repo, number):
        return self.repos[repo].issues[number]

    def replies(self, repo, number, by=BOT):
        return [c.body for c in self.issue(repo, number).comments if c.author == by]

    @property
    def writes(self):
        changes = [e for e in self.exchanges if e.method != "GET" and "/repos/" in e.path]
        return [(e.method, e.path.removeprefix("/api/v3")) for e in changes]

    # Webhooks

    def emit(self, event, action, repo=None, by="owner", installation=None, **parts):
        installation = installation or (repo and repo.installation)
        if not installation and event != "github_app_authorization":
            return None
        payload = {"action": action, "sender": self.shapes.user(by), **parts}
        if repo:
            payload["repository"] = self.shapes.repo(repo)
            payload["installation"] = {"id": installation, "node_id": f"N_{installation}"}
        elif installation:
            payload["installation"] = self.shapes.installation(installation)
        self.deliveries.append(Delivery(event, payload))
        return self.deliveries[-1]

    def touch(self, repo, issue, event, action, by, **parts):
        issue.updated_at = now()
        return self.emit(event, action, repo, by, issue=self.shapes.issue(repo, issue), **parts)

    def unsent(self):
        return [delivery for delivery in self.deliveries if delivery.status is None]

    def send(self, delivery, url):
        try:
            answer = requests.post(url, delivery.body, headers=delivery.headers, timeout=10)
            delivery.status = answer.status_code
        except requests.RequestException:
            delivery.status = 0
        return delivery.status

    # What people do

    def add_repo(self, name, *, installed=True, labels=LABELS, **details):
        owner = name.partition("/")[0]
        known = {account: number for number, account in self.installations.items()}
        installation = known.get(owner, next_id()) if installed else None
        if installation:
            self.installations[installation] = owner
        self.renamed.pop(name, None)
        self.repos[name] = Repo(name, installation, labels=list(labels), **details)
        self.repos[name].roles.setdefault(owner, "admin")
        return self.repos[name]

    def rename_repo(self, name, new_name):
        repo = self.repos[new_name] = self.repos.pop(name)
        repo.name, self.renamed[name] = new_name, new_name
        changes = {"repository": {"name": {"from": name.partition("/")[2]}}}
        self.emit("repository", "renamed", repo, changes=changes)

    def delete_repo(self, name):
        self.emit("repository", "deleted", self.repos.pop(name))

    def uninstall(self, installation):
        self.emit("installation", "deleted", installation=installation)
        del self.installations[installation]
        for repo in self.repos.values():
            repo.installation = None if repo.installation == installation else repo.installation

    def select_repos(self, installation, names):
        """From all repositories to some. GitHub then names none of those that were removed."""
        for repo in self.repos.values():
            if repo.installation == installation and repo.name not in names:
                repo.installation = None
        kept = [self.shapes.stub(self.repos[name]) for name in names]
        changes = {"repositories_added": kept, "repositories_removed": [], "requester": None}
        self.emit(
            "installation_repositories",
            "added",
            installation=installation,
            repository_selection="selected",
            **changes,
        )

    def open_issue(self, repo, title, body="", by="reporter", **details):
        repo = self.repos[repo]
        with self.lock:
            number = len(repo.issues) + len(repo.gone) + 1
            issue = repo.issues[number] = Issue(number, title, body, by, **details)
            if not issue.pull_request:
                self.emit("issues", "opened", repo, by, issue=self.shapes.issue(repo, issue))
        return number

    def open_pull(self, repo, body, head, by="stranger", fork=False):
        number = self.open_issue(repo, "A change", body, by, pull_request=True)
        self.repos[repo].pulls[number] = {"fork": fork}
        self.push(repo, number, head, "opened")
        return number

    def push(self, repo, number, head, action="synchronize"):
        repo, by = self.repos[repo], self.issue(repo, number).author
        repo.pulls[number]["head"] = head
        repo.history.git("update-ref", f"refs/pull/{number}/head", head)
        self.emit("pull_request", action, repo, by, number=number, pull_request={"number": number})

    def edit_issue(self, repo, number, by=None, action="edited", **changes):
        issue = self.issue(repo, number)
        with self.lock:
            if "body" in changes:
                model.revise(issue, changes["body"])
            if "title" in changes:
                issue.timeline.append({"previousTitle": issue.title})
            vars(issue).update(changes)
            self.touch(self.repos[repo], issue, "issues", action, by or issue.author, changes={})

    def delete_issue(self, repo, number):
        repo = self.repos[repo]
        repo.gone[number] = None
        self.touch(repo, repo.issues.pop(number), "issues", "deleted", repo.owner)

    def transfer_issue(self, repo, number, target):
        repo, target = self.repos[repo], self.repos[target]
        issue = repo.issues.pop(number)
        moved = self.open_issue(
            target.name, issue.title, issue.body, issue.author, comments=issue.comments
        )
        repo.gone[number] = (target.name, moved)
        changes = {
            "new_issue": self.shapes.issue(target, target.issues[moved]),
            "new_repository": self.shapes.repo(target),
        }
        self.touch(repo, issue, "issues", "transferred", repo.owner, changes=changes)
        return moved

    def comment(self, repo, number, body, by):
        comment = Comment(by, body)
        with self.lock:
            self.issue(repo, number).comments.append(comment)
            self.touch_comment(repo, number, comment, "created", by)
        return comment

    def delete_comment(self, repo, number, comment, by):
        self.issue(repo, number).comments.remove(comment)
        if by != comment.author:
            named = {"actor": by, "deletedCommentAuthor": comment.author}
            event = {key: {"login": login.removesuffix("[bot]")} for key, login in named.items()}
            self.issue(repo, number).timeline.append(event | {"createdAt": now()})
        self.touch_comment(repo, number, comment, "deleted", by)

    def touch_comment(self, repo, number, comment, action, by, **parts):
        repo, issue = self.repos[repo], self.issue(repo, number)
        shape = self.shapes.comment(repo, issue, comment)
        self.touch(repo, issue, "issue_comment", action, by, comment=shape, **parts)

    def add_label(self, repo, number, label, by):
        repo, issue = self.repos[repo], self.issue(repo, number)
        label = next((known for known in repo.labels if known.lower() == label.lower()), label)
        if label not in repo.labels:
            repo.labels.append(label)  # as GitHub does
        if label not in issue.labels:
            issue.labels.append(label)
            issue.events.append(("labeled", label, by, now()))
            self.touch(repo, issue, "issues", "labeled", by, label=self.shapes.label(label))

    def remove_label(self, repo, number, label, by):
        repo, issue = self.repos[repo], self.issue(repo, number)
        issue.labels.remove(label)
        issue.events.append(("unlabeled", label, by, now()))
        self.touch(repo, issue, "issues", "unlabeled", by, label=self.shapes.label(label))

    def rename_label(self, repo, label, new_name):
        """None for `new_name` deletes it."""
        repo = self.repos[repo]
        for holder in (repo, *repo.issues.values()):
            names = (new_name if name == label else name for name in holder.labels)
            holder.labels = [name for name in names if name]
        if new_name:
            shape, changes = self.shapes.label(new_name), {"name": {"from": label}}
            self.emit("label", "edited", repo, label=shape, changes=changes)
        else:
            self.emit("label", "deleted", repo, label=self.shapes.label(label))
