"""Template filters for times, shares and sizes."""

import time
from base64 import b64encode
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from markupsafe import Markup

from bot.triage.comment.verification import findings
from bot.triage.wording import counted, percent

_UNITS = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))


def duration(seconds: float) -> str:
    for unit, size in _UNITS:
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return f"{seconds:.1f} s" if 0 < seconds < 10 else f"{seconds:.0f} s"


def ago(when: str | float | None) -> Markup:
    """`when` is ISO 8601 or seconds since the epoch, and may be in the future."""
    if not when:
        return Markup()
    at = (
        datetime.fromisoformat(when) if isinstance(when, str) else datetime.fromtimestamp(when, UTC)
    )
    past = time.time() - at.timestamp()
    said = f"{duration(past)} ago" if past > 0 else f"in {duration(-past)}"
    return Markup('<time datetime="{0}" title="{1}">{2}</time>').format(
        at.isoformat(), f"{at:%Y-%m-%d %H:%M} UTC", "just now" if -2 < past < 60 else said
    )


def size(count: int) -> str:
    return f"{count / 2**30:.1f} GB" if count >= 2**30 else f"{count / 2**20:.0f} MB"


def ticks(text: str) -> Markup:
    """The bot's own sentences mark code with backticks, and have no other Markdown."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        return Markup.escape(text)
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if place % 2 else piece
        for place, piece in enumerate(pieces)
    )


FILTERS: dict[str, Callable[..., Any]] = {
    "ago": ago,
    "counted": counted,
    "duration": duration,
    "findings": lambda review: findings(review, "`{}`".format),
    "number": "{:,}".format,
    "percent": percent,
    "png_address": lambda digits: (
        f"data:image/png;base64,{b64encode(bytes.fromhex(digits)).decode()}"
    ),
    "sentence": lambda text: text[:1].upper() + text[1:],
    "size": size,
    "ticks": ticks,
}
