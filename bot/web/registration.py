"""The two pages that carry a browser through GitHub's manifest flow, for `reprobot setup`."""

import hmac
import json
from collections.abc import Callable, Mapping
from pathlib import Path

from flask import Flask, render_template, request

from bot.errors import ReprobotError


def create_registration_app(
    state: str,
    action: str,
    manifest: Callable[[str], Mapping[str, object]],
    finish: Callable[[str], str],
) -> Flask:
    """`manifest` is given the address to come back to; `finish` GitHub's code, for the App's page.

    Both pages need the `state`, so nobody else on the machine can slip in an App of their own.
    """
    app = Flask("reprobot-setup", root_path=str(Path(__file__).with_name("dashboard")))

    @app.before_request
    def check_state() -> tuple[str, int] | None:
        sent = request.args.get("state", "").encode()
        if request.endpoint == "static" or hmac.compare_digest(sent, state.encode()):
            return None
        error = "Open the address that “reprobot setup” printed."
        return render_template("registration.html", error=error), 403

    @app.get("/")
    def start() -> str:
        document = json.dumps(manifest(f"{request.host_url}registered"))
        return render_template("registration.html", action=action, manifest=document)

    @app.get("/registered")
    def registered() -> tuple[str, int]:
        try:
            return render_template(
                "registration.html", page=finish(request.args.get("code", ""))
            ), 200
        except (ReprobotError, OSError) as error:
            return render_template("registration.html", error=str(error)), 502

    return app
