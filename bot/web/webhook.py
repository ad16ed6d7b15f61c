"""The webhook: checks a delivery's signature, stores it, and only then answers.

It is answered ahead of Flask, whose request context costs more than checking a delivery does.
"""

import hashlib
import json
import logging
from collections.abc import Callable, Iterable
from http import HTTPStatus
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from prometheus_client import Counter
from werkzeug.wsgi import get_content_length

from bot.github.events import MAX_PAYLOAD_BYTES, PayloadError, is_signed, read_event, read_payload
from bot.jobs.delivery import as_delivery
from bot.logs import log_fields
from bot.settings import Settings
from bot.store.integrity import reason_of
from bot.store.queue.jobs import Delivery
from bot.web.health import Health

log = logging.getLogger(__name__)

Keep = Callable[[Delivery], None]

_DELIVERIES = Counter("reprobot_deliveries", "Webhook deliveries, by their answer.", ["status"])


def register(app: Flask, settings: Settings, keep: Keep, health: Health) -> None:
    secret, other_routes = settings.app.webhook_secret if settings.app else None, app.wsgi_app

    def route(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        if request.get("PATH_INFO") != "/webhook":
            return other_routes(request, respond)
        status, message = 405, "GitHub sends deliveries here, with POST"
        if request["REQUEST_METHOD"] == "POST":
            status, message = _receive(request, keep, health, secret)
            _DELIVERIES.labels(status).inc()
        body = json.dumps({"message": message}).encode()
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body))}
        respond(f"{status} {HTTPStatus(status).phrase}", [*headers.items(), ("Allow", "POST")])
        return [] if request["REQUEST_METHOD"] == "HEAD" else [body]

    app.wsgi_app = route  # type: ignore[assignment]


def _receive(
    request: WSGIEnvironment, keep: Keep, health: Health, secret: str | None
) -> tuple[int, str]:
    if not secret:
        return 503, "this server has no App or webhook secret; run `reprobot setup`"
    # Waitress has read the whole body by now, and gives the length of a chunked one too.
    if (length := get_content_length(request) or 0) > MAX_PAYLOAD_BYTES:
        return 413, f"the payload is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB"
    body = request["wsgi.input"].read(length)
    if not is_signed(secret, body, request.get("HTTP_X_HUB_SIGNATURE_256", "")):
        return 401, "the signature is missing or does not match the webhook secret"
    guid = request.get("HTTP_X_GITHUB_DELIVERY", "")[:100] or hashlib.sha256(body).hexdigest()
    try:
        event = read_event(request.get("HTTP_X_GITHUB_EVENT", ""), read_payload(body))
    except PayloadError as error:
        _log_refusal(guid, str(error))
        return 400, str(error)
    if event is None:
        return 200, "nothing to do"
    if refusal := health.refusal() or _failure_to_keep(keep, as_delivery(guid, event)):
        _log_refusal(guid, refusal)
        health.note_refused()
        return 503, "the delivery could not be stored; `reprobot doctor` says why"
    return 202, "accepted"


def _failure_to_keep(keep: Keep, delivery: Delivery) -> str | None:
    try:
        keep(delivery)
    except Exception as error:  # such as a full disk
        return reason_of(error)
    return None


def _log_refusal(guid: str, reason: str) -> None:
    with log_fields(delivery=guid):
        log.warning("refused: %s", reason)
