"""`/healthz` and `/metrics`. Neither names a repository."""

import hmac
import time
from collections.abc import Iterator
from typing import get_args

from flask import Flask, Response, request
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric, SummaryMetricFamily
from prometheus_client.registry import Collector

from bot.settings import Settings
from bot.store.core import Database
from bot.store.queue import jobs
from bot.store.queue.rate_limits import rate_limits
from bot.store.queue.spool import Spool
from bot.store.queue.workers import live_workers
from bot.web.health import Health


def register(
    app: Flask, settings: Settings, db: Database, health: Health, spool: Spool | None
) -> None:
    shared = CollectorRegistry()
    shared.register(_SharedState(db, spool))

    @app.get("/healthz")
    def healthz() -> tuple[dict[str, str], int]:
        problem = health.problem()
        return {"status": problem or "ok"}, 503 if problem else 200

    @app.get("/metrics")
    def metrics() -> Response:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        wanted = f"Bearer {settings.metrics_token}".encode()
        if not settings.metrics_token or not hmac.compare_digest(given, wanted):
            refusal = "send REPROBOT_METRICS_TOKEN as a bearer token\n"
            return Response(refusal, 401, {"WWW-Authenticate": "Bearer"}, "text/plain")
        text = generate_latest(REGISTRY) + generate_latest(shared)
        return Response(text, content_type=CONTENT_TYPE_LATEST)


class _SharedState(Collector):
    """Read from the database, so it covers every worker."""

    def __init__(self, db: Database, spool: Spool | None) -> None:
        self._db, self._spool = db, spool

    def collect(self) -> Iterator[Metric]:
        counts, oldest = jobs.queue_counts(self._db), jobs.oldest_due(self._db)
        if self._spool:
            counts["fast", "queued"] = counts.get(("fast", "queued"), 0) + self._spool.count()
        alive, now = live_workers(self._db), time.time()
        held = GaugeMetricFamily("reprobot_jobs", "Jobs not yet done.", labels=["queue", "state"])
        lag = GaugeMetricFamily(
            "reprobot_queue_lag_seconds",
            "How long the oldest due job has waited.",
            labels=["queue"],
        )
        staff = GaugeMetricFamily("reprobot_workers", "Live workers.", labels=["queue"])
        for queue in get_args(jobs.Queue):
            for state in jobs.OPEN:
                held.add_metric([queue, state], counts.get((queue, state), 0))
            lag.add_metric([queue], now - oldest.get(queue, now))
            staff.add_metric([queue], sum(queue in worker.queues for worker in alive))
        quota = GaugeMetricFamily(
            "reprobot_github_requests_left", "Of the rate limit.", labels=["installation"]
        )
        for limit in rate_limits(self._db):
            if limit.remaining is not None:
                quota.add_metric([str(limit.installation)], limit.remaining)
        attempts = SummaryMetricFamily(
            "reprobot_job_seconds", "Attempts at jobs.", labels=["worker", "kind", "ending"]
        )
        for worker in alive:
            for kind, ending, count, seconds in worker.tally or ():
                attempts.add_metric([worker.id[:8], kind, ending], count, seconds)
        yield from (held, lag, staff, quota, attempts)
