import pytest

from bot.history.recurring import recurring_errors
from bot.jobs.running.trial import request_trial
from bot.store import sessions
from bot.store.decisions import actions, audit
from bot.store.queue import jobs
from bot.web.dashboard import access, local_sign_in_link
from classifiers.thread import Thread
from tests.bot.web.dashboard.conftest import PAGE, REPO
from tests.bot.web.dashboard.test_minimal import MADE, page_with

PUBLIC = {"/sign-in", "/auth/link", "/auth/github", "/auth/callback", "/assets/<path:filename>"}
ANYBODYS = {"/", "/try", "/operations", "/sign-out"}
SECRET_TITLE = "Crash in the unannounced gearbox"
FORM = {"number": 1, "action": "dismiss", "label": "bug", "decision": "reject", "minutes": 5}


@pytest.fixture
def routes(desk):
    """Every route of the dashboard, aimed at things that exist in the private repository."""
    page_with(desk, SECRET_TITLE, minimised=MADE)
    desk.open_issue(SECRET_TITLE)
    desk.open_issue(repo="rival/tools")
    trial = request_trial(desk.db, "maya", Thread(REPO, None, SECRET_TITLE), None, False)
    desk.settle()
    jobs.add_job(desk.db, "train", "history", REPO, key="parked")
    job = jobs.open_jobs(desk.db, [REPO])[-1]
    jobs.park_job(desk.db, job, SECRET_TITLE)
    values = {"repo": REPO, "number": 1, "trial_id": trial, "job_id": job.id}
    values |= {"part": "test", "key": recurring_errors(desk.db, REPO).groups[0].key}
    values["action_id"] = actions.add_action(desk.db, REPO, 1, "hold", "hold", "maya").id
    adapter = desk.app.url_map.bind("localhost")
    found = [
        (method, adapter.build(rule.endpoint, {name: values[name] for name in rule.arguments}))
        for rule in desk.app.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint.startswith("dashboard.") and rule.rule not in PUBLIC
    ]
    assert len(found) > 20
    before = audit.entries(desk.db, REPO), jobs.open_jobs(desk.db)
    yield found
    assert (audit.entries(desk.db, REPO), jobs.open_jobs(desk.db)) == before


def ask(client, method, address, **form):
    form = {**FORM, "repo": REPO, "text": "A title", **form}
    return client.open(address, method=method, data=form if method == "POST" else None)


def test_a_stranger_gets_nothing_even_from_loopback(desk, routes):
    client = desk.app.test_client()
    client.set_cookie(access.SESSION_COOKIE, "made-up")
    for method, address in routes:
        answer = ask(client, method, address)
        if method == "GET" or address == "/sign-out":
            assert answer.location.startswith("/sign-in"), address
        else:
            assert answer.status_code == 401, address


def test_a_user_of_another_repository_cannot_tell_that_this_one_exists(desk, routes):
    omar = desk.sign_in("omar")
    for method, address in routes:
        if address != "/sign-out":
            answer = ask(omar.client, method, address, csrf=omar.csrf)
            assert SECRET_TITLE not in answer.text and REPO not in answer.text, address
            if address not in ANYBODYS:
                absent = ask(omar.client, method, address.replace(REPO, "a/b"), csrf=omar.csrf)
                assert (answer.status_code, answer.text) == (404, absent.text), address


def test_a_reader_may_look_but_not_act(desk, routes):
    rita = desk.sign_in("rita")
    for method, address in routes:
        if method == "POST" and address != "/sign-out":
            assert ask(rita.client, method, address, csrf=rita.csrf).status_code in (403, 404)
        elif address.startswith((f"{PAGE}/actions", f"{PAGE}/review")):
            assert rita.client.get(address).status_code == 403
        elif address.startswith(PAGE):
            assert f'action="{PAGE}/issues' not in rita.read(address)
    assert SECRET_TITLE in rita.read(PAGE)
    assert rita.client.get("/operations").status_code == 403


def test_every_form_needs_the_sessions_own_token(desk, routes):
    maya, other = desk.sign_in("maya"), desk.sign_in("maya")
    for method, address in routes:
        for token in ("", "é", other.csrf) if method == "POST" else ():
            assert ask(maya.client, method, address, csrf=token).status_code == 403, address


@pytest.mark.parametrize("store_url", ["postgres_url"], indirect=True)
def test_every_page_is_sent_under_a_strict_policy(desk, routes):
    maya = desk.sign_in("maya")
    for address in ["/sign-in", "/nowhere", *(a for method, a in routes if method == "GET")]:
        answer = maya.client.get(address, follow_redirects=True)
        policy = answer.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy
        assert answer.status_code == (404 if address == "/nowhere" else 200), address
        assert answer.headers["Cache-Control"] == "no-store"


def test_the_link_signs_in_once(desk):
    link = local_sign_in_link(desk.db, "")
    first, second = desk.app.test_client(), desk.app.test_client()
    second.head(link)  # as a chat program's preview does
    cookie = first.get(link).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie
    assert second.get(link).status_code == 403
    assert second.get(f"/auth/link?token={sessions.issue_link(desk.db, -1)}").status_code == 403
    assert (first.get("/").status_code, second.get("/").status_code) == (200, 302)


def test_a_sign_in_that_began_elsewhere_is_refused(desk):
    client = desk.app.test_client()
    assert client.get("/auth/callback?code=x&state=").status_code == 403
    client.get("/auth/github")
    assert client.get("/auth/callback?code=x&state=other").status_code == 403


@pytest.mark.parametrize(
    "wanted", ["//example.org", "https://example.org", "/\\x", "/\t/x", "/try"]
)
def test_signing_in_leads_only_to_this_site(desk, wanted):
    assert desk.sign_in("maya", wanted).landed_on == (wanted if wanted == "/try" else "/")


def test_access_ends_when_github_says_so(desk, monkeypatch):
    desk.open_issue()
    maya = desk.sign_in("maya")
    monkeypatch.setattr(access, "ROLES_LAST_SECONDS", -1)
    assert maya.client.get(PAGE).status_code == 200
    del desk.github.repos[REPO].roles["maya"]
    assert maya.client.get(PAGE).status_code == 404
    desk.github.fail("GET", "/user/installations", status=500)
    assert maya.client.get("/").status_code == 503
    desk.github.tokens.clear()
    assert maya.client.get("/").location == "/sign-in"


def test_signing_out_and_revoking_end_the_session_on_the_server(desk):
    maya, again = desk.sign_in("maya"), desk.sign_in("maya")
    secret = maya.client.get_cookie(access.SESSION_COOKIE).value
    with desk.db.begin() as connection:
        stored = str(connection.execute(sessions.sessions.select()).all())
    assert not any(kept in stored for kept in (secret, *desk.github.tokens))
    maya.post("/sign-out")
    assert sessions.get_session(desk.db, secret) is None
    desk.github.emit("github_app_authorization", "revoked", by="maya")
    desk.settle()
    assert again.client.get("/").location == "/sign-in"


def test_signing_out_works_while_github_is_down(desk, monkeypatch):
    maya = desk.sign_in("maya")
    secret = maya.client.get_cookie(access.SESSION_COOKIE).value
    monkeypatch.setattr(access, "ROLES_LAST_SECONDS", -1)
    desk.github.fail("GET", "/user/installations", status=500, times=99)
    assert 'action="/sign-out"' in maya.client.get("/").text
    assert maya.post("/sign-out").location == "/sign-in"
    assert sessions.get_session(desk.db, secret) is None


def test_a_role_goes_with_the_repository_and_not_with_its_name(desk):
    desk.open_issue(SECRET_TITLE)
    maya = desk.sign_in("maya")
    desk.github.rename_repo(REPO, "acme/secrets")
    desk.github.add_repo(REPO, roles={"omar": "admin"})
    omar = desk.sign_in("omar")
    assert omar.client.get(PAGE).status_code == 404  # the rename has not been heard of yet
    desk.settle()
    assert SECRET_TITLE in maya.read("/repos/acme/secrets")


def test_a_new_operator_link_ends_the_last(desk):
    old, new = (local_sign_in_link(desk.db, "") for _ in range(2))
    assert [desk.app.test_client().get(link).status_code for link in (old, new)] == [403, 302]
