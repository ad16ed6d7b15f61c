"""Issues, their comments, labels and duplicate marks."""

from flask import Blueprint, abort, g, jsonify, request

from tests.fake_github.lookups import REPO, find_issue, find_repo, login, paged
from tests.fake_github.model import now

routes = Blueprint("issues", __name__)
ISSUE = f"{REPO}/issues/<int:number>"
COMMENT = f"{REPO}/issues/comments/<int:comment_id>"


def in_order(items, of=lambda item: item):
    field = f"{request.args.get('sort', 'created')}_at"
    recent = [item for item in items if of(item).updated_at >= request.args.get("since", "")]
    backwards = request.args.get("direction", "desc") == "desc"
    return sorted(recent, key=lambda i: (getattr(of(i), field), of(i).id), reverse=backwards)


def find_comment(owner, name, comment_id):
    repo = find_repo(owner, name)
    found = ((repo, i, c) for i in repo.issues.values() for c in i.comments if c.id == comment_id)
    return next(found, None) or abort(404, "Not Found")


def comment_body():
    if len(request.json["body"]) > 65_536:
        abort(422, "Body is too long (maximum is 65536 characters)")
    return request.json["body"]


@routes.get(f"{REPO}/issues")
def issues(owner, name):
    repo = find_repo(owner, name)
    labels = set(filter(None, request.args.get("labels", "").split(",")))
    chosen = [
        issue
        for issue in in_order(repo.issues.values())
        if request.args.get("state", "open") in ("all", issue.state) and labels <= {*issue.labels}
    ]
    return paged(chosen, lambda issue: g.shapes.issue(repo, issue), cursor="after")


@routes.get(ISSUE)
def issue(owner, name, number):
    return g.shapes.issue(*find_issue(owner, name, number))


@routes.get(f"{REPO}/issues/comments")
def all_comments(owner, name):
    repo = find_repo(owner, name)
    pairs = in_order([(i, c) for i in repo.issues.values() for c in i.comments], lambda p: p[1])
    return paged(pairs[: g.github.comment_window], lambda pair: g.shapes.comment(repo, *pair))


@routes.get(f"{ISSUE}/comments")
def comments(owner, name, number):
    repo, issue = find_issue(owner, name, number)
    return paged(issue.comments, lambda comment: g.shapes.comment(repo, issue, comment))


@routes.post(f"{ISSUE}/comments")
def post_comment(owner, name, number):
    repo, issue = find_issue(owner, name, number)
    if issue.locked:
        abort(403, "Unable to create comment because issue is locked.")
    comment = g.github.comment(repo.name, number, comment_body(), login())
    return g.shapes.comment(repo, issue, comment), 201


@routes.patch(COMMENT)
def edit_comment(owner, name, comment_id):
    repo, issue, comment = find_comment(owner, name, comment_id)
    changes = {"body": {"from": comment.body}}
    comment.body, comment.updated_at = comment_body(), now()
    g.github.touch_comment(repo.name, issue.number, comment, "edited", login(), changes=changes)
    return g.shapes.comment(repo, issue, comment)


@routes.delete(COMMENT)
def delete_comment(owner, name, comment_id):
    repo, issue, comment = find_comment(owner, name, comment_id)
    g.github.delete_comment(repo.name, issue.number, comment, login())
    return "", 204


@routes.post(f"{COMMENT}/reactions")
def react(owner, name, comment_id):
    *_, comment = find_comment(owner, name, comment_id)
    content = request.json["content"]
    new = (login(), content) not in comment.reactions
    comment.reactions += [(login(), content)] if new else []
    shape = {"id": 1, "node_id": "R_1", "user": g.shapes.user(login()), "created_at": now()}
    return shape | {"content": content}, 201 if new else 200


@routes.get(f"{ISSUE}/events")
def events(owner, name, number):
    _, issue = find_issue(owner, name, number)
    return paged(list(enumerate(issue.events)), lambda e: g.shapes.label_event(e[0], *e[1]))


@routes.post(f"{ISSUE}/labels")
def add_labels(owner, name, number):
    repo, issue = find_issue(owner, name, number)
    for label in request.json["labels"]:
        g.github.add_label(repo.name, number, label, login())
    return jsonify([g.shapes.label(label) for label in issue.labels])


@routes.delete(f"{ISSUE}/labels/<path:label>")
def remove_label(owner, name, number, label):
    repo, issue = find_issue(owner, name, number)
    found = next((known for known in issue.labels if known.lower() == label.lower()), None)
    g.github.remove_label(repo.name, number, found or abort(404, "Label does not exist"), login())
    return jsonify([g.shapes.label(label) for label in issue.labels])


@routes.post("/graphql")
def graphql():
    if g.actor is None:  # its limit for anonymous callers is zero
        return {"message": "API rate limit exceeded"}, 403, {"X-RateLimit-Remaining": "0"}
    if "viewer" in request.json["query"]:
        return {"data": {"viewer": {"login": login()}}}
    variables = request.json["variables"]
    if "ids" not in variables:
        repo = g.github.repos[f"{variables['owner']}/{variables['name']}"]
        count = sum(not issue.pull_request for issue in repo.issues.values())
        return {"data": {"repository": {"issues": {"totalCount": count}}}}
    known = {f"N_{i.id}": (r, i) for r in g.github.repos.values() for i in r.issues.values()}
    nodes = [marks(*known[node]) if node in known else None for node in variables["ids"]]
    errors = {"errors": [{"type": "NOT_FOUND", "message": "No such node"}]} if None in nodes else {}
    return {"data": {"nodes": nodes}, **errors}


def marks(repo, issue):
    def reference(number):
        return number and {"number": number, "repository": {"nameWithOwner": repo.name}}

    events = [  # on both issues, and swapped, as GitHub has been seen to send them
        {
            "__typename": "MarkedAsDuplicateEvent",
            "canonical": reference(other.number),
            "duplicate": reference(original),
        }
        for other in repo.issues.values()
        if (original := other.duplicate_of or other.marked_duplicate_of)
        and issue.number in (other.number, original)
    ]
    return {
        "number": issue.number,
        "duplicateOf": reference(issue.duplicate_of),
        "timelineItems": {"nodes": events},
    }
