"""The JSON that GitHub sends, with every field that its OpenAPI description requires."""

import hashlib
import zlib
from base64 import b64encode

from tests.fake_github.model import APP_ID, BOT, now

USER_LINKS = "events followers following gists organizations received_events repos starred"
REPO_LINKS = (
    "archive assignees blobs branches collaborators comments commits compare contents contributors"
    " deployments downloads events forks git_commits git_refs git_tags hooks issue_comment"
    " issue_events issues keys labels languages merges milestones notifications pulls releases"
    " stargazers statuses subscribers subscription tags teams trees clone git ssh svn html"
)
REPO_COUNTS = (
    "forks forks_count open_issues open_issues_count size stargazers_count watchers"
    " watchers_count network_count subscribers_count"
)
REPO_FLAGS = "fork disabled has_downloads has_projects has_wiki has_pages has_discussions"
REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "eyes", "rocket")
ROLES = ("read", "triage", "write", "maintain", "admin")


def identified(number, url):
    return {"id": number, "node_id": f"N_{number}", "url": url}


def links(url, names):
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def dated():
    return {"created_at": "2020-01-01T00:00:00Z", "updated_at": "2020-01-01T00:00:00Z"}


def permissions(role):
    flags = ("pull", "triage", "push", "maintain", "admin")
    return {flag: role in ROLES[rank:] for rank, flag in enumerate(flags)}


class Shapes:
    def __init__(self, github):
        self.github = github
        self.api = github.api_url

    def user(self, login):
        number = zlib.crc32(login.encode())
        url = f"{self.api}/users/{number}"
        return {
            **identified(number, url),
            **links(url, f"{USER_LINKS} subscriptions avatar html"),
            "login": login,
            "type": "Bot" if login.endswith("[bot]") or login == "Copilot" else "User",
            "gravatar_id": "",
            "site_admin": False,
        }

    def profile(self, login):
        unset = dict.fromkeys(("bio", "blog", "company", "email", "hireable", "location", "name"))
        counts = dict.fromkeys(("followers", "following", "public_gists", "public_repos"), 0)
        return self.user(login) | unset | counts | dated()

    def app(self):
        return {
            **dated(),
            "id": APP_ID,
            "node_id": "A_1",
            "slug": BOT.removesuffix("[bot]"),
            "name": "reprobot",
            "owner": self.user("operator"),
            "description": None,
            "external_url": self.github.url,
            "html_url": f"{self.github.url}/github-apps/reprobot",
            "permissions": self.github.permissions,
            "events": self.github.events,
        }

    def installation(self, number):
        account = self.user(self.github.installations[number])
        return {
            **dated(),
            **links(f"{self.api}/app/installations/{number}", "access_tokens html repositories"),
            "id": number,
            "app_id": APP_ID,
            "app_slug": "reprobot",
            "account": account,
            "target_id": account["id"],
            "target_type": "User",
            "single_file_name": None,
            "repository_selection": "selected",
            "permissions": self.github.permissions,
            "events": self.github.events,
            "suspended_by": None,
            "suspended_at": now() if number in self.github.suspended else None,
        }

    def stub(self, repo):
        names = {"name": repo.name.partition("/")[2], "full_name": repo.name}
        return {"id": repo.id, "node_id": f"N_{repo.id}", "private": repo.private, **names}

    def repo(self, repo, role=None):
        url = f"{self.api}/repos/{repo.name}"
        return {
            **self.stub(repo),
            **dated(),
            **links(url, REPO_LINKS),
            **dict.fromkeys(REPO_COUNTS.split(), 0),
            **dict.fromkeys(REPO_FLAGS.split(), False),
            **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
            **({"permissions": permissions(role)} if role else {}),
            "url": url,
            "owner": self.user(repo.owner),
            "archived": repo.archived,
            "default_branch": "main",
            "has_issues": True,
            "pushed_at": "2020-01-01T00:00:00Z",
        }

    def label(self, name):
        number = zlib.crc32(name.encode())
        return {
            **identified(number, f"{self.api}/labels/{number}"),
            **dict.fromkeys(("description", "archived_at", "archived_by")),
            "name": name,
            "color": "cccccc",
            "default": False,
        }

    def reactions(self, url, given=()):
        counts = {kind: sum(content == kind for _, content in given) for kind in REACTIONS}
        return {"url": f"{url}/reactions", "total_count": len(given), **counts}

    def issue(self, repo, issue):
        url = f"{self.api}/repos/{repo.name}/issues/{issue.number}"
        pull = {"url": url, **links(url, "diff html patch")}
        same = ("number", "title", "body", "state", "state_reason", "locked", *dated())
        return {
            **identified(issue.id, url),
            **links(url, "comments events labels"),
            **{name: getattr(issue, name) for name in same},
            **dict.fromkeys(("assignee", "milestone", "active_lock_reason")),
            **({"pull_request": pull} if issue.pull_request else {}),
            "html_url": f"{self.github.url}/{repo.name}/issues/{issue.number}",
            "repository_url": f"{self.api}/repos/{repo.name}",
            "user": self.user(issue.author),
            "author_association": "NONE",
            "assignees": [self.user(login) for login in issue.assignees],
            "type": issue.type and self.issue_type(issue.type),
            "labels": [self.label(name) for name in issue.labels],
            "comments": len(issue.comments),
            "reactions": self.reactions(url),
            "closed_at": issue.updated_at if issue.state == "closed" else None,
        }

    def issue_type(self, name):
        return {"id": 1, "node_id": "IT_1", "name": name, "description": None}

    def comment(self, repo, issue, comment):
        url = f"{self.api}/repos/{repo.name}/issues/comments/{comment.id}"
        page = f"{self.github.url}/{repo.name}/issues/{issue.number}"
        return {
            **identified(comment.id, url),
            **{name: getattr(comment, name) for name in ("body", *dated())},
            "html_url": f"{page}#issuecomment-{comment.id}",
            "issue_url": f"{self.api}/repos/{repo.name}/issues/{issue.number}",
            "user": self.user(comment.author),
            "author_association": "NONE",
            "performed_via_github_app": self.app() if comment.author == BOT else None,
            "minimized": comment.hidden and {"reason": comment.hidden},
            "reactions": self.reactions(url, comment.reactions),
        }

    def label_event(self, position, event, label, login, when):
        return {
            **identified(position, f"{self.api}/events/{position}"),
            **dict.fromkeys(("commit_id", "commit_url", "performed_via_github_app")),
            "event": event,
            "actor": self.user(login),
            "label": {"name": label, "color": "cccccc"},
            "created_at": when,
        }

    def entry(self, repo, path, with_content):
        content = repo.files.get(path, b"")
        content = content.encode() if isinstance(content, str) else content
        inline = {"encoding": "base64", "content": b64encode(content).decode()}
        url = f"{self.api}/repos/{repo.name}/contents/{path}"
        return {
            **dict.fromkeys(("git_url", "html_url", "download_url")),
            **(inline if with_content else {}),
            "_links": {"self": url, "git": None, "html": None},
            "url": url,
            "type": "file" if path in repo.files else "dir",
            "name": path.rpartition("/")[2],
            "path": path,
            "sha": hashlib.sha1(content).hexdigest(),
            "size": len(content),
        }

    def delivery(self, delivery):
        return {
            **{name: getattr(delivery, name) for name in ("id", "guid", "event", "delivered_at")},
            **dict.fromkeys(("installation_id", "repository_id")),
            "action": delivery.payload.get("action"),
            "redelivery": False,
            "duration": 0.1,
            "status": "OK" if delivery.status == 202 else "failed",
            "status_code": delivery.status,
        }
