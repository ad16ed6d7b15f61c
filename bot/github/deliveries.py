"""GitHub's record of the App's deliveries. It never sends a failed one again by itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from bot.github.client import Client


@dataclass(frozen=True)
class FailedDelivery:
    id: int
    guid: str
    event: str


def failed_deliveries(app: Client, since: float) -> Iterator[FailedDelivery]:
    # Not filtered with status=failure, which leaves out those that got no answer at all.
    for delivery in app.items("/app/hook/deliveries"):
        if datetime.fromisoformat(delivery["delivered_at"]).timestamp() < since:
            return
        if not 200 <= delivery["status_code"] < 300:
            yield FailedDelivery(delivery["id"], delivery["guid"], delivery["event"])


def payload_of(app: Client, delivery: FailedDelivery) -> Any:
    return app.get(f"/app/hook/deliveries/{delivery.id}")["request"]["payload"]
