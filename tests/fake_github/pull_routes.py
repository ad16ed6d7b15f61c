"""Pull requests, check runs, and git's own protocol."""

import os
import subprocess
from base64 import b64decode

from flask import Blueprint, Response, abort, g, request

from tests.fake_github.lookups import REPO, find_repo, paged
from tests.fake_github.model import next_id, now
from tests.fake_github.shapes import dated, identified, links

routes = Blueprint("pulls", __name__)
git_routes = Blueprint("git", __name__)

LINKS = "self html issue comments review_comments review_comment commits statuses"


def needs(permission):
    if permission not in g.github.permissions:
        abort(403, "Resource not accessible by integration")


@routes.get(f"{REPO}/pulls/<int:number>")
def pull(owner, name, number):
    needs("pull_requests")
    repo = find_repo(owner, name)
    found = repo.pulls.get(number) or abort(404, "Not Found")
    issue, url = repo.issues[number], f"{g.github.api_url}/repos/{repo.name}/pulls/{number}"
    side = {"label": "", "user": g.shapes.user(issue.author), "repo": g.shapes.repo(repo)}
    fork = {"repo": side["repo"] | {"id": 1}} if found["fork"] else {}
    unset = "assignee closed_at merged_at merge_commit_sha milestone auto_merge mergeable merged_by"
    counts = "comments review_comments commits additions deletions changed_files"
    return {
        **identified(issue.id, url),
        **links(url, f"{LINKS} diff patch"),
        **dated(),
        **dict.fromkeys(unset.split()),
        **dict.fromkeys(counts.split(), 0),
        **dict.fromkeys(("locked", "merged", "maintainer_can_modify"), False),
        "_links": {link: {"href": url} for link in LINKS.split()},
        "number": number,
        "state": issue.state,
        "title": issue.title,
        "body": issue.body,
        "user": side["user"],
        "labels": [],
        "author_association": "NONE",
        "mergeable_state": "unknown",
        "head": side | fork | {"ref": "change", "sha": found["head"]},
        "base": side | {"ref": "main", "sha": repo.commit},
    }


def shape(run):
    url = f"{g.github.api_url}/check-runs/{run['id']}"
    output = run["output"] | {"text": None, "annotations_count": 0, "annotations_url": url}
    return {
        **run,
        **identified(run["id"], url),
        **links(url, "html details"),
        **dict.fromkeys(("started_at", "completed_at"), now()),
        "external_id": "",
        "output": output,
        "check_suite": None,
        "app": g.shapes.app(),
        "pull_requests": [],
    }


@routes.get(f"{REPO}/commits/<commit>/check-runs")
def check_runs(owner, name, commit):
    needs("checks")
    wanted = commit, request.args["check_name"]
    runs = [
        run for run in find_repo(owner, name).checks if (run["head_sha"], run["name"]) == wanted
    ]
    return paged(runs, shape, under="check_runs")


@routes.post(f"{REPO}/check-runs")
def create_check_run(owner, name):
    needs("checks")
    find_repo(owner, name).checks.append(run := {**request.json, "id": next_id()})
    return shape(run), 201


@routes.patch(f"{REPO}/check-runs/<int:number>")
def update_check_run(owner, name, number):
    needs("checks")
    [run] = [run for run in find_repo(owner, name).checks if run["id"] == number]
    run.update(request.json)
    return shape(run)


@git_routes.route("/<owner>/<name>.git/<path:rest>", methods=["GET", "POST"])
def serve_git(owner, name, rest):
    repo = g.github.repos.get(f"{owner}/{name}")
    if repo is None or repo.history is None:
        abort(404, "Not Found")
    login = b64decode(request.headers.get("Authorization", "").partition(" ")[2]).decode()
    actor = g.github.tokens.get(login.partition(":")[2])
    if repo.private and actor != repo.installation and actor not in repo.roles:
        abort(401, "Bad credentials")
    variables = {
        "PATH": os.environ["PATH"],
        "GIT_PROJECT_ROOT": str(repo.history.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "PATH_INFO": f"/.git/{rest}",
        "REQUEST_METHOD": request.method,
        "QUERY_STRING": request.query_string.decode(),
        "CONTENT_TYPE": request.content_type or "",
        "HTTP_CONTENT_ENCODING": request.content_encoding or "",
    }
    done = subprocess.run(
        ["git", "http-backend"], input=request.get_data(), env=variables, capture_output=True
    )
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    return Response(body, headers=[line.split(": ", 1) for line in head.decode().split("\r\n")])
