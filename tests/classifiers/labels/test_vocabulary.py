import pytest

from classifiers.labels.versions import version_label
from classifiers.labels.vocabulary import family_of, is_learnable, kind_of, label_for_kind


@pytest.mark.parametrize(
    ("label", "family"),
    [
        ("comp:gpu:tensorrt", "comp"),
        ("module: linear algebra", "module"),
        ("area/networking", "area"),
        ("A-parser", "a"),
        ("00 - Bug", "00"),
        ("Build / CI", ""),
        ("bug-crash", ""),
        (":bug: bug", ""),
    ],
)
def test_family(label, family):
    assert family_of(label) == family


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("type:bug", "bug"),
        ("🐛 Bug", "bug"),
        ("type-bug", "bug"),
        ("kind/feature", "feature"),
        ("New Feature", "feature"),
        ("type:support", "question"),
        ("Documentation", "docs"),
        ("closed:question", None),
        ("comp:debugger", None),
    ],
)
def test_kind_of_a_label(label, kind):
    assert kind_of(label) == kind


def test_the_plainest_label_stands_for_a_kind():
    assert label_for_kind("docs", ["type:docs-bug", "type:docs", "bug"]) == "type:docs"
    assert label_for_kind("question", ["bug"]) is None


@pytest.mark.parametrize(
    "label",
    [
        "stale",
        "stat:awaiting response",
        "P1",
        "good first issue",
        "Needs Triage",
        "TF 2.10",
        "Easy",
    ],
)
def test_workflow_and_version_labels_are_not_learned(label):
    assert not is_learnable(label)


@pytest.mark.parametrize(
    ("version", "label"),
    [
        ("2.10.1", "TF 2.10"),
        ("2.1", "TF 2.1"),
        ("2.14.0rc1", "TF2.14"),
        ("1.15.5", "affects: 1.x"),
        ("3.9", None),
        ("2.6.0", None),
        ("nightly", None),
    ],
)
def test_version_label(version, label):
    labels = ["TF 2.1", "TF 2.10", "TF2.14", "affects: 1.x", "python 3.9", "2.6.0", "fixed in 2.6"]
    assert version_label(version, "tensorflow", labels) == label
