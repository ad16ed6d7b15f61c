"""Whether the bot can be switched on: how often it is right, how much it says, and what."""

import statistics
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

from flask import Blueprint, render_template

from bot.history.backtest import latest_backtest
from bot.history.backtest_result import Backtest, SampleComment
from bot.jobs.requests import can_post
from bot.store.decisions import corrections
from bot.store.decisions.holds import held_numbers
from bot.store.tracker import inbox
from bot.triage.records import load_triage, stored_project
from bot.web.dashboard import words
from bot.web.dashboard.access import viewer
from bot.web.dashboard.site import REPO, site

WEEKS = 12
REPLIES = 2_000
RECENT = 500  # triages, for the rate of comments
SAMPLES = 5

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
    recent = inbox.latest_triaged(db, repo, RECENT)
    decisions: Counter[bool] = Counter()
    since = backtest.made_at if backtest else ""
    for (_, accepted), count in corrections.count_corrections(db, repo, since).items():
        decisions[accepted] += count
    verdicts: Counter[str] = Counter()
    obstacles: Counter[str] = Counter()
    for (verdict, obstacle), count in inbox.verdict_counts(
        db, repo, with_held=viewer().can_act(repo)
    ).items():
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
        config=stored_project(db, repo).config,
        can_post=can_post(site().settings, db, repo),
        triaged=len(recent),
        commented=sum(recent.values()),
        samples=_samples(repo, [n for n, commented in recent.items() if commented], backtest),
        decisions=decisions,
        weeks=_by_week(repo),
        verdicts=verdicts,
        with_code=verdicts.total() - verdicts["no_code"],
        obstacles=[(words.CAUSES.get(key, key), n) for key, n in obstacles.most_common()],
        replies=len(waits),
        median_wait=statistics.median(waits) if waits else None,
        waits=_histogram(waits),
    )


def _samples(
    repo: str, commented: Sequence[int], backtest: Backtest | None
) -> list[tuple[SampleComment, bool]]:
    """The latest comments, then the backtest's, each with whether it is the backtest's."""
    db = site().db
    triages = {number: load_triage(db, repo, number) for number in commented[:SAMPLES]}
    found = [
        (SampleComment(number, triage.assessment.title, triage.comment), False)
        for number, triage in triages.items()
        if triage and triage.comment
    ]
    if backtest and len(found) < SAMPLES:
        left_out = held_numbers(db, repo) | triages.keys()
        found += [(sample, True) for sample in backtest.samples if sample.number not in left_out]
    return found[:SAMPLES]


def _by_week(repo: str) -> list[Column]:
    this_week = _monday(datetime.now(UTC).date())
    weeks = [this_week - timedelta(weeks=back) for back in reversed(range(WEEKS))]
    counts: Counter[tuple[date, bool]] = Counter()
    made = corrections.count_corrections(site().db, repo, weeks[0].isoformat())
    for (day, accepted), count in made.items():
        counts[_monday(date.fromisoformat(day)), accepted] += count
    return [Column(f"{w.day} {w:%b}", (counts[w, True], counts[w, False])) for w in weeks]


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())


def _histogram(waits: Sequence[float]) -> list[Column]:
    bounds = list(_WAITS.values())
    counts = Counter(bisect_right(bounds, wait) for wait in waits)
    return [Column(name, (counts[place],)) for place, name in enumerate([*_WAITS, "later"])]
