import pytest

from bot.config import Config, Run
from bot.repro.reproduce import reproduce
from bot.store.database import open_database
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.thread import Thread
from tests.bot.repro.environments.conftest import cache, index, lab, programs
from tests.git_history import History, report

__all__ = ["cache", "index", "lab", "programs"]


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "tally")


@pytest.fixture
def triage(lab, tmp_path):
    with open_database(f"sqlite:///{tmp_path / 'db'}") as db:

        def run(version, checkout, body=None, **settings):
            thread = Thread("o/tally", 1, "Bug: half crashes", body or report(version), "ann")
            config = Config(package="tally", run=Run(**settings))
            assessment = assess(thread, Project(config), Knowledge(db))
            return compose(assessment, reproduce(assessment.request, lab, checkout))

        yield run
