"""`reprobot setup`."""

import os
import secrets
import threading
import time
import webbrowser
from urllib.parse import urlsplit

import click
from waitress.server import create_server

from bot.errors import ReprobotError
from bot.github.manifest import build_manifest, convert_code, registration_url
from bot.settings import CREDENTIALS_FILE, Settings, store_credentials, web_address
from bot.web.registration import create_registration_app

_CODE_SECONDS = 3600


@click.command("setup")
@click.option(
    "--url",
    prompt="The public address of this server (https://...)",
    help="Where GitHub and browsers will reach `reprobot serve`.",
)
@click.option("--org", help="The organization that will own the App. By default, you.")
@click.option("--name", help="The App's name, which must be unique on GitHub.")
@click.option("--public", is_flag=True, help="Let other accounts install it too.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    help="The loopback port of the set-up page.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address of the set-up page.")
@click.option("--force", is_flag=True, help="Replace the credentials that are stored.")
def command(
    url: str,
    org: str | None,
    name: str | None,
    public: bool,
    port: int,
    no_browser: bool,
    force: bool,
) -> None:
    """Register the GitHub App and store its credentials, readable only by you.

    For GitHub Enterprise, set REPROBOT_GITHUB_API_URL first. On a remote machine, forward the
    port: ssh -L 8765:127.0.0.1:8765 HOST.
    """
    settings, url = Settings.from_environment(), web_address("--url", url).removesuffix("/webhook")
    parts = urlsplit(url)
    if parts.path or parts.query or parts.fragment or parts.username:
        root = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        raise ReprobotError(f"reprobot must be at the root of its host: give --url {root}")
    path = settings.home / CREDENTIALS_FILE
    if path.exists() and not force:
        raise ReprobotError(f"an App's credentials are already in {path}; --force replaces them")
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not os.access(settings.home, os.W_OK):  # found out now, since GitHub gives the key once
        raise ReprobotError(f"can't write to {settings.home}; set REPROBOT_HOME")
    state, pages = secrets.token_urlsafe(24), list[str]()
    changes = {"public": public, "name": name or f"reprobot-{org or secrets.token_hex(2)}"[:34]}

    def finish(code: str) -> str:
        app, page = convert_code(settings, code)
        store_credentials(settings.home, app, settings.api_url, url)
        pages.append(page)
        return page

    site = create_registration_app(
        state,
        registration_url(settings, org, state),
        lambda back: build_manifest(url, back, **changes),
        finish,
    )
    try:
        server = create_server(site, host="127.0.0.1", port=port, threads=2)
    except OSError as error:
        raise ReprobotError(f"can't listen on port {port}: {error}; try --port") from error
    threading.Thread(target=server.run, daemon=True).start()
    address = f"http://127.0.0.1:{getattr(server, 'effective_port', port)}/?state={state}"
    click.echo(f"Open {address}")
    if not no_browser:
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    deadline = time.monotonic() + _CODE_SECONDS
    while not pages:
        if time.monotonic() > deadline:
            raise ReprobotError("GitHub did not answer within an hour; run it again")
        time.sleep(0.1)
    time.sleep(0.5)  # for the browser to get its page
    click.echo(f"Registered. The credentials are in {path}.")
    click.echo(f"1. Run `reprobot serve` where {url} leads.")
    click.echo(f"2. Install the App: {pages[0]}/installations/new")
    click.echo("3. Check it all with `reprobot doctor OWNER/NAME`.")
    if not public:
        click.echo(
            "The App is private: outside collaborators can't sign in until it is made public."
        )
