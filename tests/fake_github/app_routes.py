"""The App itself: installations, tokens, deliveries, and what a signed-in person can reach."""

from flask import Blueprint, abort, g

from tests.fake_github import model
from tests.fake_github.lookups import REPO, find_repo, paged

routes = Blueprint("app", __name__)


def as_app():
    if g.actor != "app":
        abort(401, "A JSON web token could not be decoded")


def as_person():
    if not isinstance(g.actor, str) or g.actor.endswith("[bot]"):
        abort(403 if g.actor else 401, "Resource not accessible by integration")
    return [repo for repo in g.github.repos.values() if repo.installation and g.actor in repo.roles]


@routes.get("/v3/app")
def app():
    as_app()
    return g.shapes.app()


@routes.get("/v3/app/installations")
def installations():
    as_app()
    return paged(list(g.github.installations), g.shapes.installation)


@routes.delete("/v3/app/installations/<int:installation>")
def uninstall(installation):
    as_app()
    if installation not in g.github.installations:
        abort(404, "Not Found")
    g.github.uninstall(installation)
    return "", 204


@routes.post("/v3/app/installations/<int:installation>/access_tokens")
def access_token(installation):
    as_app()
    if installation not in g.github.installations:
        abort(404, "Not Found")
    if installation in g.github.suspended:
        abort(403, "This installation has been suspended")
    return {"token": g.github.token_for(installation), "expires_at": "2099-01-01T00:00:00Z"}, 201


@routes.get(f"{REPO}/installation")
def installation_of(owner, name):
    as_app()
    return g.shapes.installation(find_repo(owner, name).installation or abort(404, "Not Found"))


@routes.get("/v3/installation/repositories")
def installed():
    repos = [repo for repo in g.github.repos.values() if repo.installation == g.actor]
    return paged(repos, g.shapes.repo, under="repositories")


@routes.get("/v3/app/hook/deliveries")
def deliveries():
    as_app()
    sent = [delivery for delivery in g.github.deliveries[::-1] if delivery.status is not None]
    return paged(sent, g.shapes.delivery, cursor="cursor")


@routes.get("/v3/app/hook/deliveries/<int:number>")
def delivery(number):
    as_app()
    found = next((d for d in g.github.deliveries if d.id == number), None) or abort(404)
    return g.shapes.delivery(found) | {
        "request": {"headers": found.headers, "payload": found.payload},
        "response": {"headers": None, "payload": None},
    }


@routes.post("/v3/app-manifests/<code>/conversions")
def convert(code):
    if g.github.codes.pop(code, None) != "manifest":
        abort(404, "Not Found")
    secrets = {"client_secret": model.CLIENT_SECRET, "webhook_secret": model.SECRET}
    credentials = {"client_id": model.CLIENT_ID, "pem": g.github.pem.decode(), **secrets}
    return g.shapes.app() | credentials, 201


@routes.get("/v3/user")
def user():
    as_person()
    return g.shapes.profile(g.actor)


@routes.get("/v3/user/installations")
def user_installations():
    numbers = sorted({repo.installation for repo in as_person()})
    return paged(numbers, g.shapes.installation, under="installations")


@routes.get("/v3/user/installations/<int:installation>/repositories")
def user_repositories(installation):
    repos = [repo for repo in as_person() if repo.installation == installation]
    return paged(repos, lambda r: g.shapes.repo(r, r.roles[g.actor]), under="repositories")
