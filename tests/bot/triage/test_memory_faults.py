from dataclasses import replace

import pytest

from bot.repro.evidence import Diagnosis, Minimised, Suspect
from bot.repro.findings import Commit, RunRecord
from bot.triage.causes import cause_of
from bot.triage.comment.minimal import minimise_reply
from bot.triage.compose import compose
from classifiers.reading.findings import Failure
from tests.bot.triage.test_comment import BUG, REPRODUCED
from tests.bot.web.dashboard.test_minimal import MADE


@pytest.mark.parametrize(
    ("signal", "last_words", "is_private"),
    [
        ("SIGSEGV", "", True),
        ("SIGBUS", "", True),
        ("SIGABRT", "free(): invalid pointer", True),
        ("SIGABRT", "Check failed: size >= 0", False),
    ],
)
def test_a_memory_fault_is_confirmed_and_no_more(signal, last_words, is_private):
    error = Failure(signal, last_words, signal)
    evidence = replace(
        REPRODUCED,
        runs=(RunRecord("reported", "shop", "1.0", "3.12", "reproduced", error=error),),
        broke_by=Commit("c0ffee" * 6, 41, "Drop the bounds check"),
        diagnosis=Diagnosis((Suspect("shop/bounds.py", "check", 9, "it raised the error"),)),
        minimised=Minimised(replace(MADE.example, script="smallest()\n"), MADE.test),
    )
    triage = compose(BUG, evidence)
    public = f"{triage.comment} {minimise_reply(triage)} {cause_of(evidence).broke_by}"
    assert triage.comment.startswith("**Reproduced**") and triage.evidence == evidence
    for detail in ("#41", "c0ffee", "smallest()", "turn() ==", "bounds.py"):
        assert (detail not in public) == is_private
