"""What every request to the fake goes through: authentication, faults, ETags and the record."""

import functools
import socket
import time

import jwt
from flask import Flask, g, jsonify, request
from werkzeug.exceptions import HTTPException, Unauthorized

from tests.fake_github import app_routes, issue_routes, pull_routes, repository_routes, site_routes
from tests.fake_github.model import APP_ID, Exchange


def create_app(github):
    return lambda environ, respond: _shared_app()(environ | {"fake_github": github}, respond)


@functools.cache
def _shared_app():
    """Compiling the routes takes longer than many a test."""
    app = Flask(__name__)
    for routes in (app_routes, issue_routes, pull_routes, repository_routes):
        app.register_blueprint(routes.routes, url_prefix="/api")
    app.register_blueprint(pull_routes.git_routes)
    app.register_blueprint(site_routes.routes)

    @app.before_request
    def begin():
        github = request.environ["fake_github"]
        github.lock.acquire()
        g.github, g.shapes = github, github.shapes
        spoiled = (spoil(request.method, request.path) for spoil in github.faults)
        g.fault = next(filter(None, spoiled), None)
        if g.fault and not g.fault.applied:
            return "", 500
        g.actor = None if request.blueprint == "git" else _actor(github)
        return None

    @app.after_request
    def finish(response):
        response = _spoil(g.fault) if g.fault else response
        _record(g.github, response)
        if request.method == "GET" and response.status_code == 200:
            response.add_etag()
            response.make_conditional(request)
        response.headers.setdefault("X-RateLimit-Limit", "5000")
        response.headers.setdefault("X-RateLimit-Remaining", str(g.github.quota))
        response.headers.setdefault("X-RateLimit-Reset", str(int(time.time()) + 1800))
        return response

    @app.teardown_request
    def release(_):
        g.github.lock.release()

    @app.errorhandler(HTTPException)
    def refuse(error):
        return jsonify(message=error.description), error.code

    return app


def _actor(github):
    """ "app", an installation's id, a login, or None."""
    token = request.headers.get("Authorization", "").partition(" ")[2]
    if not token or token in github.tokens:
        return github.tokens.get(token)
    try:
        jwt.decode(token, github.public_key, ["RS256"], issuer=str(APP_ID))
    except jwt.PyJWTError as error:
        raise Unauthorized("Bad credentials") from error
    return "app"


def _spoil(fault):
    if fault.status is None:
        request.get_data()
        request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
    response = jsonify(fault.body or {"message": fault.message})
    response.status_code = fault.status or 500
    response.headers.update(fault.headers)
    return response


def _record(github, response):
    if github.exchanges is not None:
        asked = (
            request.method,
            request.path,
            request.args.to_dict(),
            request.get_json(silent=True),
        )
        answered = (response.status_code, response.get_json(silent=True), bool(g.fault))
        github.exchanges.append(Exchange(*asked, request.headers.get("Authorization"), *answered))
