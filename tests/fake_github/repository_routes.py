"""A repository's own details, files and collaborators; and gists."""

import io
import tarfile

from flask import Blueprint, abort, g, jsonify, redirect

from tests.fake_github.lookups import REPO, find_repo, paged
from tests.fake_github.shapes import permissions

routes = Blueprint("repositories", __name__)


@routes.get(REPO)
def repository(owner, name):
    return g.shapes.repo(find_repo(owner, name))


@routes.get(f"{REPO}/labels")
def labels(owner, name):
    return paged(find_repo(owner, name).labels, g.shapes.label)


@routes.get(f"{REPO}/contents/<path:path>")
def contents(owner, name, path):
    repo = find_repo(owner, name)
    if path in repo.files:
        return g.shapes.entry(repo, path, with_content=True)
    below = [file.removeprefix(f"{path}/") for file in repo.files if file.startswith(f"{path}/")]
    entries = sorted({f"{path}/{file.partition('/')[0]}" for file in below})
    if not entries:
        abort(404, "Not Found")
    return jsonify([g.shapes.entry(repo, entry, with_content=False) for entry in entries])


@routes.get(f"{REPO}/collaborators/<login>/permission")
def permission(owner, name, login):
    repo = find_repo(owner, name)
    role = repo.roles.get(login, "none" if repo.private else "read")
    base = role.rpartition(":")[2]  # "gardener:triage" is a custom role that extends triage
    named = {"role_name": role.partition(":")[0]}
    return named | {
        "permission": {"triage": "read", "maintain": "write"}.get(base, base),
        "user": g.shapes.user(login) | named | {"permissions": permissions(base)},
    }


@routes.get(f"{REPO}/git/ref/heads/main")
def head(owner, name):
    repo = find_repo(owner, name)
    url = f"{g.github.api_url}/repos/{repo.name}/git/refs/heads/main"
    commit = {"type": "commit", "sha": repo.commit, "url": url}
    return {"ref": "refs/heads/main", "node_id": "R_1", "url": url, "object": commit}


@routes.get(f"{REPO}/tarball/<commit>")
def tarball(owner, name, commit):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for path, content in find_repo(owner, name).files.items():
            content = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(f"{owner}-{name}-{commit[:7]}/{path}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    g.github.downloads[f"codeload/{commit}"] = archive.getvalue()
    return redirect(f"{g.github.url}/codeload/{commit}")


@routes.get("/v3/gists/<gist>")
def gist(gist):
    files = {}
    for name, text in (g.github.gists.get(gist) or abort(404, "Not Found")).items():
        g.github.downloads[f"raw/{gist}/{name}"] = text.encode()
        files[name] = {
            "filename": name,
            "raw_url": f"{g.github.url}/raw/{gist}/{name}",
            "truncated": len(text) > 2**20,
            "content": text[: 2**20],
        }
    return {"id": gist, "files": files}
