"""How well the bot does: the backtest, people's corrections, runs, and time to first reply."""

import statistics
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from flask import Blueprint, render_template

from bot.history.backtest import latest_backtest
from bot.store import corrections, inbox
from bot.store.corrections import DuplicateCorrection, LabelCorrection
from bot.web.dashboard import words
from bot.web.dashboard.site import REPO, site

WEEKS = 12
REPLIES = 2_000

_WAITS = {"<30 s": 30, "<1 min": 60, "<2 min": 120, "<5 min": 300, "<15 min": 900, "<1 h": 3600}

blueprint = Blueprint("quality", __name__)


@dataclass(frozen=True)
class Column:
    name: str
    values: tuple[int, ...]  # stacked, from the bottom


@blueprint.get(f"{REPO}/quality")
def show(repo: str) -> str:
    db = site().db
    backtest = latest_backtest(db, repo)
    made: list[LabelCorrection | DuplicateCorrection] = [
        *corrections.get_label_corrections(db, repo),
        *corrections.get_duplicate_corrections(db, repo),
    ]
    since = [correction for correction in made if not backtest or correction.at >= backtest.made_at]
    verdicts: Counter[str] = Counter()
    obstacles: Counter[str] = Counter()
    for (verdict, obstacle), count in inbox.verdict_counts(db, repo).items():
        verdicts[verdict] += count
        if verdict == "not_runnable":
            obstacles[obstacle or "inconclusive"] += count
    waits = [
        max(0, answered - datetime.fromisoformat(opened).timestamp())
        for opened, answered in inbox.reply_times(db, repo, REPLIES)
    ]
    return render_template(
        "quality.html",
        backtest=backtest,
        decisions=Counter(correction.accepted for correction in since),
        weeks=_by_week(made),
        verdicts=verdicts,
        with_code=verdicts.total() - verdicts["no_code"],
        obstacles=[(words.CAUSES.get(key, key), n) for key, n in obstacles.most_common()],
        replies=len(waits),
        median_wait=statistics.median(waits) if waits else None,
        waits=_histogram(waits),
    )


def _by_week(made: Sequence[LabelCorrection | DuplicateCorrection]) -> list[Column]:
    counts = Counter((_monday(date.fromisoformat(c.at[:10])), c.accepted) for c in made)
    this_week = _monday(datetime.now(UTC).date())
    weeks = [this_week - timedelta(weeks=back) for back in reversed(range(WEEKS))]
    return [Column(f"{w.day} {w:%b}", (counts[w, True], counts[w, False])) for w in weeks]


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())


def _histogram(waits: Sequence[float]) -> list[Column]:
    bounds = list(_WAITS.values())
    counts = Counter(bisect_right(bounds, wait) for wait in waits)
    return [Column(name, (counts[place],)) for place, name in enumerate([*_WAITS, "later"])]
