"""Issues, their comments, labels and duplicate marks."""

from flask import Blueprint, abort, g, jsonify, request

from tests.fake_github.lookups import REPO, find_issue, find_repo, login, paged
from tests.fake_github.model import now, revise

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
    revise(comment, comment_body())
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
    return reaction(login(), content), 201 if new else 200


@routes.get(f"{COMMENT}/reactions")
def reactions(owner, name, comment_id):
    *_, comment = find_comment(owner, name, comment_id)
    return paged(comment.reactions, lambda given: reaction(*given))


@routes.route(f"{ISSUE}/reactions", methods=["GET", "POST"])
def issue_reactions(owner, name, number):
    _, issue = find_issue(owner, name, number)
    if request.method == "GET":
        return paged(issue.reactions, dict)
    issue.reactions.append(reaction(login(), request.json["content"]))
    return issue.reactions[-1], 201


@routes.delete(f"{ISSUE}/reactions/<int:reaction_id>")
def remove_reaction(owner, name, number, reaction_id):
    _, issue = find_issue(owner, name, number)
    issue.reactions[:] = [each for each in issue.reactions if each["id"] != reaction_id]
    return "", 204


def reaction(by, content):
    made = {"user": g.shapes.user(by), "content": content, "created_at": now()}
    return {"id": 1, "node_id": "R_1", **made}


@routes.get(f"{ISSUE}/events")
def events(owner, name, number):
    _, issue = find_issue(owner, name, number)
    return paged(list(enumerate(issue.events)), lambda e: g.shapes.label_event(e[0], *e[1]))


@routes.post(f"{ISSUE}/labels")
def add_labels(owner, name, number):
    repo, issue = find_issue(owner, name, number)
    for label in request.json["labels"]:
        if isinstance(label, str):
            g.github.add_label(repo.name, number, label, login())
        elif label.get("suggest") and repo.suggestions:
            issue.suggestions.append(label)
        else:  # the worst that a server without suggestions could do
            g.github.add_label(repo.name, number, label["name"], login())
    return jsonify([g.shapes.label(label) for label in issue.labels])


@routes.get(f"{ISSUE}/suggestions")
def suggestions(owner, name, number):
    repo, issue = find_issue(owner, name, number)
    if not repo.suggestions:
        abort(404, "Not Found")
    unset = "target_id target_value rationale confidence actor_id issue_event_id resolved_by"
    one = {"issue_id": issue.id, "action": "add_label", "state": "pending", "id": 1}
    one |= dict.fromkeys(unset.split()) | {"created_at": now(), "updated_at": now()}
    return jsonify([one for _ in issue.suggestions])


@routes.get(f"{REPO}/issue-types")
def issue_types(owner, name):
    types = find_repo(owner, name).issue_types
    return abort(404, "Not Found") if types is None else jsonify([*map(g.shapes.issue_type, types)])


@routes.post(f"{ISSUE}/assignees")
def assign(owner, name, number):
    repo, issue = find_issue(owner, name, number)
    for assignee in filter(repo.roles.get, request.json["assignees"]):  # others are ignored
        issue.assignees.append(assignee)
    return g.shapes.issue(repo, issue), 201


@routes.patch(ISSUE)
def edit_issue(owner, name, number):
    (repo, issue), change = find_issue(owner, name, number), request.json
    if change.get("state_reason") == "duplicate":
        if not repo.knows_duplicates:
            return {"message": "Validation Failed", "documentation_url": g.github.url}, 422
        ids = {other.id: other.number for other in repo.issues.values()}
        issue.duplicate_of = ids[change["duplicate_issue_id"]]
    issue.type = change.get("type", issue.type)
    if change.get("state") == "closed":
        issue.state, issue.state_reason = "closed", change["state_reason"]
        issue.events.append(("closed", "", login(), now()))
        g.github.touch(repo, issue, "issues", "closed", login())
    elif change.get("state") == "open":
        issue.state, issue.state_reason, issue.duplicate_of = "open", "reopened", None
        issue.events.append(("reopened", "", login(), now()))
        g.github.touch(repo, issue, "issues", "reopened", login())
    return g.shapes.issue(repo, issue)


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
    if "userContentEdits" in request.json["query"]:
        every = (issue for repo in g.github.repos.values() for issue in repo.issues.values())
        found = next(issue for issue in every if f"N_{issue.id}" == variables["id"])
        node = past(found, int(variables["after"] or 0))
        if not found.withheld:
            return {"data": {"node": node}}
        error = {"type": "FORBIDDEN", "path": ["node", found.withheld], "message": "Not accessible"}
        return {"data": {"node": node | {found.withheld: None}}, "errors": [error]}
    if "ids" not in variables:
        repo = g.github.repos[f"{variables['owner']}/{variables['name']}"]
        count = sum(not issue.pull_request for issue in repo.issues.values())
        return {"data": {"repository": {"issues": {"totalCount": count}}}}
    known = {f"N_{i.id}": (r, i) for r in g.github.repos.values() for i in r.issues.values()}
    nodes = [marks(*known[node]) if node in known else None for node in variables["ids"]]
    errors = {"errors": [{"type": "NOT_FOUND", "message": "No such node"}]} if None in nodes else {}
    return {"data": {"nodes": nodes}, **errors}


def past(issue, start):
    def edits(post):
        nodes = [
            {"editedAt": at, "deletedAt": at if text is None else None, "diff": text}
            for at, text in reversed(post.revisions)
        ]
        return {"userContentEdits": {"nodes": nodes[:100]}}

    end = start + 50
    comments = [edits(c) | {"fullDatabaseId": str(c.id)} for c in issue.comments[start:end]]
    page = {"hasNextPage": end < len(issue.comments), "endCursor": str(end)}
    parts = {"comments": {"pageInfo": page, "nodes": comments}}
    return edits(issue) | parts | {"timelineItems": {"nodes": issue.timeline}}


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
