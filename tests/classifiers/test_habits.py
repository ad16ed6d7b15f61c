import pytest

from classifiers.habits import Habits, asks_for_details
from classifiers.thread import Comment, Thread

ASKS = Comment("Could you share a minimal example?", "maya")


def history(**asked_on):
    """Forty issues with each label, of which so many drew a question."""
    habits = Habits()
    for label, asked in asked_on.items():
        for place in range(40):
            comments = (ASKS,) * (place < asked)
            habits.add(Thread("o/r", place, "Title", "KeyError: 3", "ann", comments), [label])
    return habits


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Please provide the full traceback.", True),
        ("Which version is this?", True),
        ("> Please provide the full traceback.\n\nThey did.", False),
        ("Thanks, fixed in the next version.", False),
    ],
)
def test_a_request_for_details_is_recognised(text, asks):
    assert asks_for_details(Comment(text)) == asks


def test_a_kind_is_quiet_only_if_people_ask_elsewhere_and_never_there():
    assert history(bug=20, packaging=0, solver=15).quiet_labels() == ["packaging"]
    assert history(bug=0, packaging=0).quiet_labels() == []


def test_an_issue_that_is_more_likely_a_bug_is_still_asked():
    habits = history(bug=20, packaging=0)
    assert habits.leaves_alone({"packaging": 0.6, "bug": 0.3})
    assert not habits.leaves_alone({"packaging": 0.4, "bug": 0.5})
