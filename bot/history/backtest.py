"""Replays a repository's newest issues through triage, with nothing from their future."""

import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bot.config import skip_reason
from bot.errors import ReprobotError
from bot.history.backtest_proposal import Proposer
from bot.history.backtest_result import FORMAT, Backtest
from bot.history.backtest_runs import PastRuns
from bot.history.backtest_tally import Tally
from bot.history.train import train_repository
from bot.history.train_examples import PeoplesLabels, corrected_marks
from bot.store.core import Database
from bot.store.database import open_database
from bot.store.decisions.corrections import add_bot_labels
from bot.store.results import models
from bot.store.tracker import issues
from bot.store.tracker.repositories import get_repository, save_repository
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge, model_cache
from bot.triage.values import Project
from classifiers.duplicates.ranker_training import earlier_duplicates
from classifiers.thread import Thread

ISSUES = 1000
ROUNDS = 4
_NAME = "backtest"
_JSON = TypeAdapter(Backtest)


def run_backtest(
    db: Database,
    repo: str,
    project: Project,
    progress: Callable[[str], None] | None = None,
    *,
    count: int = ISSUES,
    rounds: int = ROUNDS,
    samples: int = 5,
    keep: bool = True,
    runs: PastRuns | None = None,
) -> Backtest:
    """Replays up to half of the history in a scratch store, and may `keep` the result in `db`.

    Before each round the scratch store is brought up to that day, and trained. Only `runs` runs
    any code.
    """
    say = progress or (lambda _: None)
    history = [t for t in issues.iter_threads(db, repo) if not skip_reason(project.config, t)]
    if history and all(thread.number is None for thread in history):
        history = [replace(thread, number=place) for place, thread in enumerate(history, 1)]
    history = [thread for thread in history if thread.number is not None]
    if len(history) < 2:
        raise ReprobotError(
            f"{repo} has too few stored issues to replay; run `reprobot sync {repo}`"
        )
    first = len(history) - min(count, len(history) // 2)
    size = math.ceil((len(history) - first) / rounds)
    people = PeoplesLabels.of(db, repo)
    tally = Tally(_originals(db, repo, history), samples)
    tried, proposer = project.config, Proposer()
    stages = tried.stages.model_copy(update={"run": runs is not None})
    project = replace(project, config=tried.model_copy(update={"upstreams": (), "stages": stages}))
    repository = get_repository(db, repo)

    with (
        tempfile.TemporaryDirectory(prefix="reprobot-backtest-") as folder,
        open_database(f"sqlite:///{Path(folder) / 'past.db'}") as past,
    ):
        save_repository(past, repo, forms=repository.forms if repository else {})
        knowledge = Knowledge(past)
        for start in range(first, len(history), size):
            say(f"Training on the {start:,} issues before #{history[start].number}")
            issues.save_threads(
                past, _as_known_before(history[start], history[:start], people, past)
            )
            train_repository(past, repo, project.config)
            for place, thread in enumerate(history[start : start + size], start - first + 1):
                say(f"Replaying issue {place:,} of {len(history) - first:,}")
                opened = _as_opened(thread)
                assessment = assess(opened, project, knowledge)
                if runs:
                    runs.offer(opened, assessment)
                triage = compose(replace(assessment, request=None), None)
                given = people.divided(thread)[0]
                tally.add(thread, given, triage, model_cache.label_model(past, repo))
                proposer.add(triage.assessment, given)
                issues.save_threads(past, [opened])
    result = tally.result(repo, project.config.labels.precision)
    result = replace(result, proposed_config=proposer.propose(tried, result))
    result = runs.added_to(result, say) if runs else result
    if keep:
        models.save_model(db, repo, _NAME, summary=backtest_to_json(result))
    return result


def latest_backtest(db: Database, repo: str) -> Backtest | None:
    stored = models.load_summary(db, repo, _NAME)
    if stored is None or stored.facts.get("format") != FORMAT:
        return None
    try:
        return _JSON.validate_python(stored.facts)
    except ValidationError:
        return None


def backtest_to_json(backtest: Backtest) -> dict[str, object]:
    return dict(_JSON.dump_python(backtest, mode="json"))


def _originals(db: Database, repo: str, history: Sequence[Thread]) -> dict[int, set[int]]:
    marks = {(t.number, t.duplicate_of) for t in history if t.number and t.duplicate_of}
    stored = {thread.number for thread in history}
    found = earlier_duplicates(corrected_marks(db, repo, marks))
    return {number: earlier for number, earlier in found.items() if earlier & stored}


def _as_opened(thread: Thread) -> Thread:
    return Thread(
        thread.repo,
        thread.number,
        thread.title,
        thread.body,
        thread.author,
        author_association=thread.author_association,
        created_at=thread.created_at,
    )


def _as_known_before(
    new: Thread, earlier: Sequence[Thread], people: PeoplesLabels, past: Database
) -> Iterator[Thread]:
    """Without the comments, closures and marks that came later, or that have no date to tell by."""

    def happened(date: str | None) -> bool:
        return bool(date and new.created_at and date < new.created_at)

    for thread in earlier:
        given, unconfirmed = people.divided(thread)
        if unconfirmed:
            add_bot_labels(past, thread.repo, thread.number or 0, unconfirmed)
        comments = tuple(comment for comment in thread.comments if happened(comment.created_at))
        then = replace(
            _as_opened(thread), labels=tuple(sorted(given | unconfirmed)), comments=comments
        )
        if thread.state != "open" and happened(thread.closed_at):
            marked = thread.duplicate_of and thread.duplicate_of < (new.number or 0)
            then = replace(
                then,
                state=thread.state,
                state_reason=thread.state_reason,
                closed_at=thread.closed_at,
                duplicate_of=thread.duplicate_of if marked else None,
            )
        yield then
