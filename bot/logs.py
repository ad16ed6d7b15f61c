"""Logs as one JSON object a line, with the delivery and job at hand and without secrets."""

import json
import logging
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from bot.masking import masked
from bot.settings import Settings

_fields: ContextVar[Mapping[str, object] | None] = ContextVar("log_fields", default=None)

_SECRETS = re.compile(
    r"\b(?:gh[pousr]_|github_pat_)[\w.-]+"
    r"|\beyJ[\w-]+\.[\w.-]+"  # a JWT
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"
    r"|(?<=://)[^/\s:@]*:[^/\s@]+(?=@)"
    r"|(?<=[?&]token=)[^&\s]+|(?<=[?&]code=)[^&\s]+|(?<=[?&]password=)[^&\s]+"
)


@contextmanager
def log_fields(**fields: object) -> Iterator[None]:
    """Adds fields to every line that this thread logs meanwhile."""
    given = {name: value for name, value in fields.items() if value is not None}
    before = _fields.set({**(_fields.get() or {}), **given})
    try:
        yield
    finally:
        _fields.reset(before)


def redact(text: str, settings: Settings) -> str:
    app = settings.app
    known = (settings.token, settings.metrics_token)
    for secret in (*known, *((app.webhook_secret, app.client_secret) if app else ())):
        if secret and len(secret) >= 8:  # a shorter one would garble ordinary words
            text = text.replace(secret, "[secret]")
    return masked(_SECRETS.sub("[secret]", text))


class JsonFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": redact(record.getMessage(), self._settings),
            **(_fields.get() or {}),
        }
        if record.exc_info:
            line["traceback"] = redact(self.formatException(record.exc_info), self._settings)
        return json.dumps(line, default=str)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter(settings))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("bot").setLevel(logging.INFO)
    logging.getLogger("dbos").handlers = [handler]
    logging.getLogger("dbos").propagate = False
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every burst
