import pytest

from classifiers.duplicates.regression import may_be_regression
from classifiers.thread import Comment, Thread
from tests.invented_history import REPO, date


@pytest.mark.parametrize(
    ("said", "version", "days_later", "found_by_running", "expected"),
    [
        ("Fixed in 2.3.", "2.4.0", 1, None, True),
        ("This is fixed in numpy 2.3.", "2.3.0", 1, None, True),
        ("Fixed in 2.3.", "2.2.1", 900, None, False),
        ("Is this fixed in 2.3?", "2.4.0", 900, None, False),
        ("It is not fixed in 2.3.", "2.4.0", 900, None, False),
        ("Fixed, thanks.", "2.4.0", 400, None, True),
        ("Fixed, thanks.", "2.4.0", 10, None, False),
        ("Fixed, thanks.", "2.0.0", 400, None, False),
        ("Closing for lack of activity.", "2.4.0", 400, None, False),
        ("Closing.", "2.4.0", 1, "2.1.0", True),
        ("Fixed in 2.3.", None, 1, None, False),
    ],
)
def test_regression(said, version, days_later, found_by_running, expected):
    earlier = Thread(
        REPO, 1, "Old", "numpy 2.0.0", state="closed", closed_at=date(0), comments=(Comment(said),)
    )
    new = Thread(REPO, 2, "New", created_at=date(days_later))
    assert may_be_regression(new, version, "numpy", earlier, found_by_running) is expected
