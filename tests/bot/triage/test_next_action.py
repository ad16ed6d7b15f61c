from dataclasses import replace

import pytest

from bot.config import Config
from bot.history.sweep_outcome import result_of
from bot.repro.evidence import Evidence, Fix
from bot.triage.next_action import next_action
from bot.triage.records import from_document, to_document
from bot.triage.values import Assessment, Triage
from classifiers.duplicates.link import Link
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion

FAILS = Evidence("reproduced", version="1.0", latest="reproduced", latest_version="2.0")
PASSES_NOW = replace(FAILS, latest="not_reproduced")
REWORDED = replace(FAILS, latest="different_error", latest_code="reworded")
NEEDS_GPU = Evidence("not_runnable", "it needs a GPU", "accelerator")
CORRECTION = Fix(Suggestion(), True, "report", "", "usage")


def triage(evidence, report=None, held=False, **found):
    assessment = Assessment("a/b", 2, "Title", "", Config(), "bug", report or Report(), **found)
    return Triage(assessment, evidence, (), None, held)


@pytest.mark.parametrize(
    ("result", "action", "outcome"),
    [
        (triage(FAILS), "reproduced", "still_fails"),
        (triage(FAILS, held=True), "held", "still_fails"),
        (triage(replace(FAILS, broke_in="0.9")), "regression", "still_fails"),
        (triage(NEEDS_GPU, Report(working_version="0.8")), "regression", "unknown"),
        (triage(PASSES_NOW, Report(working_version="0.8")), "fixed", "fixed"),
        (triage(replace(PASSES_NOW, pins_at_fault=True)), "usage", "unknown"),
        (triage(replace(FAILS, flaky=(1, 3), latest="not_runnable")), "unsure", "unknown"),
        (triage(replace(PASSES_NOW, latest_code="other_result")), "unsure", "unknown"),
        (triage(REWORDED), "reproduced", "still_fails"),
        (triage(replace(PASSES_NOW, verdict="not_reproduced")), "unsure", "unknown"),
        (triage(replace(FAILS, latest="different_error")), "unsure", "unknown"),
        (triage(replace(FAILS, fixes=(CORRECTION,))), "usage", "still_fails"),
        (triage(None, related=(Link("a/b", 1, 1, "duplicate", "As"),)), "duplicate", "unknown"),
        (replace(triage(NEEDS_GPU), asked=("version",)), "waiting", "unknown"),
    ],
)
def test_the_inbox_and_the_sweep_claim_only_what_was_seen(result, action, outcome):
    assert next_action(result)[0] == action
    assert result_of(2, result, "", lambda _: "2.0").outcome == outcome


def test_a_stored_triage_comes_back_unless_its_format_is_unknown():
    document = to_document(triage(replace(FAILS, fixes=(CORRECTION,))))
    assert from_document(document).evidence.fixes == (CORRECTION,)
    assert from_document({**document, "format": 99}) is None
    assert from_document({**document, "triage": {}}) is None
