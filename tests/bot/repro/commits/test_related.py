"""The commit that fixed another issue, tried on this one."""

import sys
from dataclasses import replace

import pytest

from bot.config import Config, Stages
from bot.repro.reproduce import reproduce
from bot.store.database import open_database
from bot.triage.assess import assess
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.thread import Thread
from tests.git_history import MODULE, RIGHT, WRONG, report

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


def test_only_the_commit_that_makes_it_pass_is_named(history, index, lab, tmp_path):
    index.publish("setuptools", "70.0", "2020-01-01")
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", index)
    useless = history.commit("Mend something else", {"a.txt": ""})
    fixing = history.commit("Divide by two (#57)", {MODULE: RIGHT})
    later = history.commit("Mend a third thing", {"b.txt": ""})
    thread = Thread("o/tally", 1, "Bug: half crashes", report("1.0"), "ann")
    project = Project(Config(package="tally", stages=Stages(bisect=False)))
    with open_database(f"sqlite:///{tmp_path / 'db'}") as db:
        request = assess(thread, project, Knowledge(db)).request
    request = replace(request, related_commits=("f" * 40, useless, later, fixing))
    evidence = reproduce(request, lab, history.path)
    assert (evidence.fixed_by.commit, evidence.not_fixed_by) == (fixing, (useless,))
