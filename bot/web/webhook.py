"""The webhook: checks a delivery's signature, stores it, and only then answers."""

import hashlib
import logging
from collections.abc import Callable

from flask import Flask, request
from prometheus_client import Counter

from bot.github.events import MAX_PAYLOAD_BYTES, PayloadError, is_signed, read_event, read_payload
from bot.jobs.delivery import as_delivery
from bot.logs import log_fields
from bot.settings import Settings
from bot.store.integrity import reason_of
from bot.store.jobs import Delivery
from bot.web.health import Health

log = logging.getLogger(__name__)

_DELIVERIES = Counter("reprobot_deliveries", "Webhook deliveries, by their answer.", ["status"])


def register(
    app: Flask, settings: Settings, keep: Callable[[Delivery], None], health: Health
) -> None:
    secret = settings.app.webhook_secret if settings.app else None

    @app.post("/webhook")
    def webhook() -> tuple[dict[str, str], int]:
        status, message = _receive(keep, health, secret)
        _DELIVERIES.labels(status).inc()
        return {"message": message}, status


def _receive(
    keep: Callable[[Delivery], None], health: Health, secret: str | None
) -> tuple[int, str]:
    if not secret:
        return 503, "this server has no App or webhook secret; run `reprobot setup`"
    if (request.content_length or 0) > MAX_PAYLOAD_BYTES:
        return 413, f"the payload is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB"
    request.max_content_length = MAX_PAYLOAD_BYTES
    body = request.get_data()
    if not is_signed(secret, body, request.headers.get("X-Hub-Signature-256", "")):
        return 401, "the signature is missing or does not match the webhook secret"
    guid = request.headers.get("X-GitHub-Delivery", "")[:100] or hashlib.sha256(body).hexdigest()
    with log_fields(delivery=guid):
        try:
            event = read_event(request.headers.get("X-GitHub-Event", ""), read_payload(body))
        except PayloadError as error:
            log.warning("refused: %s", error)
            return 400, str(error)
        if event is None:
            return 200, "nothing to do"
        if refusal := health.refusal() or _failure_to_keep(keep, as_delivery(guid, event)):
            log.error("refused: %s", refusal)
            health.note_refused()
            return 503, "the delivery could not be stored; `reprobot doctor` says why"
        log.info("received %s.%s", event.name, event.action)
    return 202, "accepted"


def _failure_to_keep(keep: Callable[[Delivery], None], delivery: Delivery) -> str | None:
    try:
        keep(delivery)
    except Exception as error:  # such as a full disk
        return reason_of(error)
    return None
