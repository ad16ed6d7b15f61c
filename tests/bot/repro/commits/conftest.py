import pytest

from bot.config import Config, Run
from bot.repro.reproduce import reproduce
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.values import Project
from classifiers.thread import Thread
from tests.git_history import History, report
from tests.stub_lab import StubLab


@pytest.fixture
def history(tmp_path):
    return History(tmp_path / "tally")


@pytest.fixture
def stub():
    return StubLab(pythons=("3.12", "3.13"))


@pytest.fixture
def triage_on(knowledge):
    def run(lab, version, checkout, body=None, **settings):
        thread = Thread("o/tally", 1, "Bug: half crashes", body or report(version), "ann")
        config = Config(package="tally", run=Run(**settings))
        assessment = assess(thread, Project(config), knowledge)
        return compose(assessment, reproduce(assessment.request, lab, checkout))

    return run
