"""Reports with no traceback, repairs and the deadline, on the stub lab."""

from dataclasses import replace
from functools import partial

import pytest

from bot.repro.reproduce import reproduce
from bot.triage.compose import compose
from classifiers.profile import Profile
from classifiers.thread import Comment
from tests.bot.repro import edition
from tests.bot.repro.verdicts.traces import fence

EQUAL = 'from edition.requirements import Requirement\nRequirement("a>1") == Requirement("a>1")'
MARKER = "from edition.markers import Marker\nMarker(\"extra == 'x'\").evaluate()"
NO_EXTRA = "UndefinedEnvironmentName: 'extra' does not exist in evaluation environment."


@pytest.fixture
def assessed(knowledge):
    return partial(edition.assessed, knowledge, version="21.3", title="It is off")


@pytest.fixture
def triage(assessed, stub):
    def run(*args, **options):
        assessment = assessed(*args, **options)
        return compose(assessment, reproduce(assessment.request, stub))

    return run


def test_an_error_that_went_away_is_fixed_in_a_release(triage):
    result = triage(fence(MARKER) + fence(NO_EXTRA), bisect=True)
    assert "**Fixed in 22.0**: 21.3 fails and 22.0 passes" in result.comment


def test_an_end_that_could_never_run_does_not_hide_the_fix(triage):
    result = triage(fence(f"{MARKER}\npublish(wheel)") + fence(NO_EXTRA))
    assert result.evidence.latest == "not_reproduced"
    assert "I left out the end" in result.comment


VERSION = "from edition.version import Version\n"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (fence(f"import os\n{VERSION}if os.getenv('TAG'):\n    Version('x')"), "unreached"),
        (fence(f"{VERSION}Version('1')  # the real tag is secret"), "guessed"),
        (fence(f"{VERSION}tag = '1'") + "Call `upper` on it." + fence("Version(tag)"), "guessed"),
        (fence(f"{VERSION}Version('1')") + "I start it with mpirun.", "launcher"),
    ],
)
def test_a_pass_of_other_code_than_the_reporter_ran_clears_nothing(triage, body, code):
    evidence = triage(body + fence("InvalidVersion: Invalid version: 'x'")).evidence
    assert (evidence.verdict, evidence.code) == ("not_runnable", code)


def test_a_wrong_value_in_a_sentence_is_reproduced_and_seen_fixed(triage):
    result = triage(fence(EQUAL) + "I get `False`, and it should be `True`.")
    [change] = result.evidence.changes
    assert (result.evidence.verdict, change.before, change.after) == ("reproduced", "False", "True")
    assert "gives the expected result" in result.comment


def test_a_change_is_shown_with_no_verdict_where_the_post_quotes_nothing(triage):
    result = triage(fence(EQUAL) + "That looks odd to me.", bisect=True)
    assert result.evidence.verdict == "not_runnable"
    assert result.evidence.changes[0].version == "22.0"
    assert "**The result of your code differs**" in result.comment
    assert "ixed" not in result.comment


@pytest.mark.parametrize(("version", "verdict"), [("21.3", "reproduced"), ("22.0", "no_code")])
def test_a_question_keeps_its_run_only_if_the_problem_is_gone(assessed, stub, version, verdict):
    request = assessed(fence(MARKER) + fence(NO_EXTRA), version=version).request
    assert reproduce(replace(request, only_if_gone=True), stub).verdict == verdict


def test_with_no_version_the_release_of_the_issues_date_is_tried(triage):
    body = fence(MARKER) + fence(NO_EXTRA)
    evidence = triage(body, version=None, created_at="2022-03-01T00:00:00Z").evidence
    assert (evidence.verdict, evidence.version, evidence.chosen_by) == (
        "reproduced",
        "21.3",
        "date",
    )


def test_a_script_is_carried_over_a_renamed_api(triage):
    code = 'from edition import version\nversion.LegacyVersion("1.0").major'
    error = "AttributeError: 'LegacyVersion' object has no attribute 'major'"
    rename = {"versions": ">=22", "pattern": "LegacyVersion", "replacement": "Version"}
    result = triage(fence(code) + fence(error), profile=Profile(renamed=[rename]))
    assert result.evidence.latest == "not_reproduced"
    assert 'I wrote `version.Version("1.0").major`' in result.comment


def test_at_the_deadline_what_was_learned_is_reported(assessed, stub):
    assessment = assessed(fence(MARKER) + fence(NO_EXTRA), bisect=True)
    result = compose(assessment, reproduce(replace(assessment.request, budget_seconds=0), stub))
    assert result.evidence.verdict == "reproduced"
    assert {run.version for run in result.evidence.runs} == {"21.3"}
    assert "The time for this report ran out" in result.comment


def test_a_thumbs_up_is_no_reason_to_run_again(assessed):
    advice = Comment("Replace `evaluate()` with `evaluate({'extra': ''})`", "bo")
    plain, liked = (
        assessed(fence(MARKER) + fence(NO_EXTRA), replace(advice, thumbs_up=count)).request
        for count in (0, 5)
    )
    assert plain.suggestions != liked.suggestions
    assert plain.digest == liked.digest


def test_files_that_cannot_be_laid_out_are_a_verdict_and_no_crash(assessed, stub):
    request = assessed(fence(MARKER) + fence(NO_EXTRA)).request
    snippet = replace(request.report.snippet, files=(("../outside.txt", ""),))
    evidence = reproduce(replace(request, report=replace(request.report, snippet=snippet)), stub)
    assert (evidence.verdict, evidence.code) == ("not_runnable", "bad_program")
