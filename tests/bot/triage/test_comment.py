from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from pydantic import TypeAdapter

from bot.config import Config, Labels, Stages, VerdictLabels
from bot.repro.evidence import Evidence, Fix
from bot.repro.findings import RunRecord
from bot.triage.comment.markdown import block, plain, span
from bot.triage.compose import compose
from bot.triage.values import Assessment, Triage
from bot.triage.workflow_labels import waiting_label
from classifiers.duplicates.link import Link
from classifiers.reading.findings import CodeLink, Frame
from classifiers.reading.report import Report
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.known_error import KnownError

BUG = Assessment("o/shop", 9, "Title", "digest", Config(), "bug", Report(package="shop"))
REPRODUCED = Evidence(
    "reproduced", package="shop", version="1.0", latest="reproduced", latest_version="2.0"
)
FIX = Fix(Suggestion(code="pay(1)"), True, "report", "-pay()\n+pay(1)", passed_on=("1.0",))
KNOWN = KnownError("empty", "Empty cart", "The cart is empty.", "Add an item first.", "usage")
HOSTILE = st.lists(
    st.sampled_from(
        ["`", "```", "~~~", "\n", "@ann", "<b>", "[a](http://b)", "**", "\\", " ", "#1"]
    )
).map("".join)


def comment(evidence=None, **changes):
    return compose(replace(BUG, **changes), evidence).comment


def test_nothing_useful_means_no_comment():
    candidate = Link("o/shop", 2, 0.3, "candidate", "Similar to")
    assert comment(Evidence("not_runnable", "it needs files"), related=(candidate,)) is None


def test_the_answer_comes_first_and_the_evidence_is_folded():
    run = RunRecord("reported", "shop", "1.0", "3.11", "reproduced", "it printed that")
    text = comment(replace(REPRODUCED, fixes=(FIX,), runs=(run, replace(run, purpose="repeat"))))
    answer, _, folded = text.partition("<details>")
    assert answer.startswith("**Reproduced** on shop 1.0, and it still happens on 2.0")
    assert "+pay(1)" in answer
    assert "| Your code | shop 1.0 | 3.11 | printed that (2 runs) |" in folded


def test_reporters_are_not_handed_their_own_workaround():
    own = replace(FIX, suggestion=Suggestion(code="pay(1)", by_reporter=True))
    assert "pay(1)" not in comment(replace(REPRODUCED, fixes=(own,)))


def test_a_flaky_failure_is_called_flaky():
    assert "only in 2 of 5 runs" in comment(replace(REPRODUCED, flaky=(2, 5)))


def test_advice_without_a_run_is_marked_untested():
    assert "not tested: Add an item first." in comment(known_error=KNOWN)


def test_the_bots_own_example_is_not_passed_off_as_the_reporters_code():
    example = RunRecord("example", "shop", "1.0", "3.11", "reproduced")
    fix = replace(FIX, suggestion=Suggestion("rule"), tested_on="example")
    known = replace(KNOWN, frame=Frame("C:\\app\\buy.py", 7, "f", "pay()"), rewritten_line="pay(1)")
    text = comment(Evidence("no_code", example=example, fixes=(fix,)), known_error=known)
    assert "my own example of this error, not your code" in text
    assert "`buy.py`, line 7" in text
    assert "Reproduced" not in text


def test_only_what_is_missing_is_asked_for_with_its_command():
    text = comment(missing=("version",))
    assert "`python -m pip show shop`" in text
    assert "Python version" not in text


def test_a_drive_link_gets_the_way_to_a_gist():
    report = Report(code_links=(CodeLink("https://example.invalid/drive", "drive"),))
    assert "GitHub Gist" in comment(missing=("code",), report=report)


def test_a_link_never_uses_the_phrase_that_marks_a_duplicate():
    links = (Link("up/stream", 2, 1, "duplicate", "Same error and call as", state="closed"),)
    assert comment(related=links) == "Same error and call as up/stream#2 (closed)."


def test_a_held_report_gets_no_comment_or_verdict_label_until_released():
    config = Config(labels=Labels(verdicts=VerdictLabels(reproduced="confirmed")))
    assessment = replace(BUG, config=config, report=Report(topics=("vulnerability",)))
    held, released = (compose(assessment, REPRODUCED, release=flag) for flag in (False, True))
    assert (held.comment, held.labels) == (None, ())
    assert [label.name for label in released.labels] == ["confirmed"]


def test_the_comment_can_be_turned_off():
    assert comment(REPRODUCED, config=Config(stages=Stages(comment=False))) is None


@pytest.mark.parametrize(
    "name", ["needs-info", "Needs Info", "stat:awaiting response", "more-information-needed"]
)
def test_the_repositorys_waiting_label_is_recognised(name):
    assert (
        waiting_label(Config(), ["bug", "stat:awaiting tensorflower", "Needs Triage", name]) == name
    )


def test_a_triage_survives_being_stored():
    triage = compose(replace(BUG, known_error=KNOWN), replace(REPRODUCED, fixes=(FIX,)))
    adapter = TypeAdapter(Triage)
    assert adapter.validate_json(adapter.dump_json(triage)) == triage


@given(HOSTILE)
def test_quoted_text_stays_text_and_mentions_nobody(text):
    parser = MarkdownIt()
    assert [token.type for token in parser.parse(block(text))] == ["fence"]
    for quoted in (span(text), plain(text)):
        [line] = parser.parseInline(f"a {quoted} z")
        assert {child.type for child in line.children} <= {"text", "code_inline"}
        assert "@ann" not in quoted
