"""The two pages that carry a browser through GitHub's manifest flow, for `reprobot setup`."""

import hmac
import json
from collections.abc import Callable, Mapping

from flask import Flask, abort, render_template_string, request

from bot.errors import ReprobotError

_START = """<!doctype html><meta charset="utf-8"><title>Register reprobot</title>
<h1>Register reprobot</h1>
<p>GitHub will show the App's name, which you can change, and ask you to confirm.</p>
<form method="post" action="{{ action }}">
<input type="hidden" name="manifest" value="{{ manifest }}">
<button autofocus>Continue to GitHub</button>
</form>"""
_DONE = """<!doctype html><meta charset="utf-8"><title>Register reprobot</title>
{% if page %}<h1>The App is registered</h1>
<p>Start <code>reprobot serve</code>, and then
<a href="{{ page }}/installations/new">install the App on your repositories</a>.</p>
{% else %}<h1>That did not work</h1><p>{{ error }}</p>{% endif %}"""


def create_registration_app(
    state: str,
    action: str,
    manifest: Callable[[str], Mapping[str, object]],
    finish: Callable[[str], str],
) -> Flask:
    """`manifest` is given the address to come back to; `finish` GitHub's code, for the App's page.

    Both pages need the `state`, so nobody else on the machine can slip in an App of their own.
    """
    app = Flask("reprobot-setup", static_folder=None)

    @app.before_request
    def check_state() -> None:
        if not hmac.compare_digest(request.args.get("state", "").encode(), state.encode()):
            abort(403, "Open the address that `reprobot setup` printed.")

    @app.get("/")
    def start() -> str:
        document = json.dumps(manifest(f"{request.host_url}registered"))
        return render_template_string(_START, action=action, manifest=document)

    @app.get("/registered")
    def registered() -> tuple[str, int]:
        try:
            return render_template_string(_DONE, page=finish(request.args.get("code", ""))), 200
        except (ReprobotError, OSError) as error:
            return render_template_string(_DONE, error=str(error)), 502

    return app
