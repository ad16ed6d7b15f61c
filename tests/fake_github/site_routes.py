"""The web site: signing in, registering an App, and downloads."""

import hashlib
import json
from base64 import urlsafe_b64encode
from urllib.parse import urlencode

from flask import Blueprint, abort, g, redirect, request

from tests.fake_github.model import CLIENT_ID, CLIENT_SECRET, next_id

routes = Blueprint("site", __name__)


def send_back(address, grant):
    code = f"code{next_id()}"
    g.github.codes[code] = grant
    return redirect(f"{address}?{urlencode({'code': code, 'state': request.args['state']})}")


@routes.get("/login/oauth/authorize")
def authorize():
    if request.args["client_id"] != CLIENT_ID or not g.github.signed_in:
        abort(404)
    address = request.args["redirect_uri"]
    return send_back(address, (g.github.signed_in, address, request.args["code_challenge"]))


@routes.post("/login/oauth/access_token")
def access_token():
    form = request.form
    verifier = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
    proof = [form.get("redirect_uri"), urlsafe_b64encode(verifier).rstrip(b"=").decode()]
    login, *expected = g.github.codes.pop(form.get("code") or form.get("refresh_token"), (None,))
    known = (form["client_id"], form["client_secret"]) == (CLIENT_ID, CLIENT_SECRET)
    if not known or not login or expected not in ([], proof):
        return {"error": "bad_verification_code", "error_description": "The code is wrong."}
    refresh = f"ghr_fake{next_id()}"
    g.github.codes[refresh] = (login,)
    token = g.github.token_for(login)
    return {"access_token": token, "expires_in": 28_800, "refresh_token": refresh}


@routes.post("/settings/apps/new")
@routes.post("/organizations/<organization>/settings/apps/new")
def register(organization=None):
    manifest = json.loads(request.form["manifest"])
    g.github.manifests.append((organization, manifest))
    return send_back(manifest["redirect_url"], "manifest")


@routes.get("/<path:path>")
def download(path):
    """Bytes are served; text is an address to redirect to."""
    found = g.github.downloads.get(path) or abort(404, "Not Found")
    return redirect(found) if isinstance(found, str) else found
