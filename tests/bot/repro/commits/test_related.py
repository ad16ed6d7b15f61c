"""The commit that fixed another issue, tried on this one."""

from dataclasses import replace

from bot.config import Config, Stages
from bot.repro.reproduce import reproduce
from bot.triage.assess import assess
from bot.triage.values import Project
from classifiers.thread import Thread
from tests.git_history import MODULE, RIGHT, WRONG, report


def test_only_the_commit_that_makes_it_pass_is_named(history, stub, knowledge):
    history.commit("Simplify", {MODULE: WRONG})
    history.release("1.0", stub)
    useless = history.commit("Mend something else", {"a.txt": ""})
    fixing = history.commit("Divide by two (#57)", {MODULE: RIGHT})
    later = history.commit("Mend a third thing", {"b.txt": ""})
    thread = Thread("o/tally", 1, "Bug: half crashes", report("1.0"), "ann")
    project = Project(Config(package="tally", stages=Stages(bisect=False)))
    request = assess(thread, project, knowledge).request
    request = replace(request, related_commits=("f" * 40, useless, later, fixing))
    evidence = reproduce(request, stub, history.path)
    assert (evidence.fixed_by.commit, evidence.not_fixed_by) == (fixing, (useless,))
