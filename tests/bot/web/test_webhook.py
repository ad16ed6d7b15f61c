import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.github.events import Event, PayloadError, is_signed, read_event
from bot.store.queue import jobs
from bot.store.queue.spool import Spool
from bot.web.app import create_app
from tests.fake_github.model import signed_headers
from tests.installed_app import REPO

PAYLOAD = {"action": "opened", "repository": {"full_name": REPO}, "issue": {"number": 1}}
TEXT = json.dumps(PAYLOAD)


def post(app, body, event="issues", **headers):
    return app.web.post(
        "/webhook", data=body, headers=signed_headers(event, body, "guid") | headers
    )


def test_githubs_own_example_of_a_signature():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_signed("It's a Secret to Everybody", b"Hello, World!", f"sha256={digest}")


@pytest.mark.parametrize("signature", ["", "sha256=00", "sha256=é"])
def test_a_wrong_signature_is_refused(app, signature):
    assert post(app, TEXT.encode(), **{"X-Hub-Signature-256": signature}).status_code == 401
    assert jobs.open_jobs(app.db) == []


@pytest.mark.parametrize(
    "body", [TEXT.encode(), TEXT.encode("utf-8-sig"), urlencode({"payload": TEXT}).encode()]
)
def test_a_delivery_is_stored_once_before_it_is_answered(app, body):
    assert [post(app, body).status_code for _ in range(2)] == [202, 202]
    assert [(job.repo, job.number) for job in jobs.open_jobs(app.db)] == [(REPO, 1)]


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        (b"{", 400, "not JSON"),
        (b"[]", 400, "not a JSON object"),
        (b"{}", 400, "no `repository`"),
        (TEXT.replace("1", '"one"').encode(), 400, "`issue.number`"),
        (TEXT.replace(REPO, "a/b/../c").encode(), 400, "`repository.full_name`"),
        (b"[" * 200_000, 400, "nested too deeply"),
        (bytes(26 * 2**20), 413, "25 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_payload_is_refused_with_its_cause(app, body, status, said):
    answer = post(app, body)
    assert (answer.status_code, said in answer.json["message"]) == (status, True)


@pytest.mark.parametrize("event", ["ping", "push"])
def test_other_events_are_answered_and_dropped(app, event):
    assert post(app, b"{}", event).status_code == 200
    assert jobs.open_jobs(app.db) == []


def test_a_spooled_delivery_outlasts_its_process_and_a_locked_database(app, app_settings):
    with closing(Spool(app.db)) as spool, app.db.begin() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        app.web = create_app(app_settings, app.db, spool).test_client()
        assert [post(app, TEXT.encode()).status_code for _ in range(2)] == [202, 202]
    with closing(Spool(app.db)) as spool:
        spool.drain()
    assert [(job.repo, job.number) for job in jobs.open_jobs(app.db)] == [(REPO, 1)]


def test_deliveries_that_share_a_commit_are_all_kept(app):
    deliveries = [jobs.Delivery(f"guid-{n}", REPO, n, {}) for n in range(1, 201)]
    with closing(Spool(app.db)) as spool, ThreadPoolExecutor(8) as pool:
        list(pool.map(spool.put, deliveries))
        spool.drain()
    assert sorted(job.number for job in jobs.open_jobs(app.db)) == list(range(1, 201))


def test_without_an_app_webhooks_are_refused(app, app_settings):
    app.web = create_app(replace(app_settings, app=None), app.db).test_client()
    assert post(app, TEXT.encode()).status_code == 503
    assert app.web.get("/healthz").status_code == 200


def test_metrics_need_their_token(app, app_settings):
    post(app, TEXT.encode())
    closed = create_app(app_settings, app.db).test_client()
    assert closed.get("/metrics", headers={"Authorization": "Bearer None"}).status_code == 401
    web = create_app(replace(app_settings, metrics_token="scrape"), app.db).test_client()
    assert web.get("/metrics").status_code == 401
    text = web.get("/metrics", headers={"Authorization": "Bearer scrape"}).text
    assert 'reprobot_jobs{queue="fast",state="queued"} 1.0' in text


KEYS = st.sampled_from(
    [*PAYLOAD, "sender", "changes", "name", "from", "id", "installation", "label"]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, JSON, max_size=3))
def test_any_payload_gives_an_event_or_a_message(changes):
    try:
        assert isinstance(read_event("issues", PAYLOAD | changes), Event | None)
    except PayloadError as error:
        assert "issues event" in str(error)
