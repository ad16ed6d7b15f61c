"""What the fake's routes share: finding things as the caller may see them, and paging."""

from urllib.parse import urlencode

from flask import abort, g, jsonify, request

from tests.fake_github.model import BOT

REPO = "/v3/repos/<owner>/<name>"


def moved(path):
    response = jsonify(message="Moved Permanently")
    response.status_code = 301 if request.method == "GET" else 307
    query = f"?{request.query_string.decode()}" if request.query_string else ""
    response.headers["Location"] = g.github.url + path + query
    abort(response)


def find_repo(owner, name):
    full_name = f"{owner}/{name}"
    if full_name in g.github.renamed:
        moved(request.path.replace(full_name, g.github.renamed[full_name], 1))
    known = {key.lower(): repo for key, repo in g.github.repos.items()}
    repo = known.get(full_name.lower()) or abort(404, "Not Found")
    inside = g.actor is not None and (
        g.actor in ("app", repo.installation) or g.actor in repo.roles
    )
    if repo.private and not inside:
        abort(404, "Not Found")
    if request.method != "GET" and (repo.archived or not inside):
        abort(403, "Resource not accessible by integration")
    return repo


def find_issue(owner, name, number):
    repo = find_repo(owner, name)
    if target := repo.gone.get(number):
        old, new = f"{repo.name}/issues/{number}", f"{target[0]}/issues/{target[1]}"
        moved(request.path.replace(old, new))
    if number in repo.gone:
        abort(410, "This issue was deleted")
    return repo, repo.issues.get(number) or abort(404, "Not Found")


def login():
    return BOT if isinstance(g.actor, int) else g.actor


def paged(items, shape, under=None, cursor=None):
    """One page. A listing with a `cursor` can be followed only by its links."""
    size = min(int(request.args.get("per_page", 30)), 100)
    if cursor and "page" in request.args:
        abort(422, "Use cursor based pagination")
    page = int(request.args.get(cursor or "page", 1))
    shown = [shape(item) for item in items[(page - 1) * size : page * size]]
    response = jsonify({"total_count": len(items), under: shown} if under else shown)
    if page * size < len(items):
        query = urlencode({**request.args.to_dict(), cursor or "page": page + 1})
        response.headers["Link"] = f'<{request.base_url}?{query}>; rel="next"'
    return response
