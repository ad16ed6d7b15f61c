from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.repro.commits.bisecting import bisect
from bot.repro.commits.git import Entry
from bot.repro.commits.names import described, is_origin_of, release_tags
from bot.repro.commits.snapshots import Snapshot

PLACES = st.sets(st.integers(1, 60), max_size=12)


@given(st.integers(1, 60), PLACES, PLACES)
def test_the_change_is_always_between_two_tested_places(change, broken, likely):
    asked = []

    def changed(place):
        asked.append(place)
        return None if place in broken else place >= change

    low, high = bisect(61, changed, [likely])
    assert low < change <= high
    assert not {low, high} & broken
    assert len(asked) == len(set(asked))
    if not broken:
        assert high - low == 1


def test_a_run_of_broken_commits_leaves_exactly_that_run():
    assert bisect(1000, lambda n: None if 500 <= n < 504 else n >= 502) == (499, 504)


def test_a_right_hint_takes_a_few_tests():
    asked = []
    assert bisect(1000, lambda n: asked.append(n) or n >= 700, [{90, 700, 910}]) == (699, 700)
    assert len(asked) <= 3


def test_tags_name_versions_in_the_usual_ways():
    tags = ["v1.0", "1.1.0", "my-lib-1.2", "release/1.3", "my_lib-v1.4rc1", "other-9.0", "latest"]
    found = release_tags(tags, "my-lib")
    assert {str(version) for version in found} == {"1.0", "1.1.0", "1.2", "1.3", "1.4rc1"}


def entry(message):
    return Entry("ab12cd34" * 5, (), date(2024, 1, 1), message)


@pytest.mark.parametrize(
    ("message", "number", "title"),
    [
        ("Merge pull request #57 from a/b\n\nRound up", 57, "Round up"),
        ("Round up (#12) (#57)\n\nFixes #3", 57, "Round up (#12)"),
        ("Fix #3 by rounding up", None, "Fix #3 by rounding up"),
        ("", None, ""),
    ],
)
def test_a_pull_request_is_not_mistaken_for_an_issue(message, number, title):
    commit = described(entry(message))
    assert (commit.pull_request, commit.title) == (number, title)


@pytest.mark.parametrize(
    "backport",
    [
        "[1.x] Round up (#60)",
        "Backport PR #57: other words",
        "x\n\n(cherry picked from commit ab12cd3)",
    ],
)
def test_a_backport_points_to_its_origin(backport):
    assert is_origin_of([entry(backport)], entry("Round up (#57)"))
    assert not is_origin_of([entry("[1.x] Round down (#61)")], entry("Round up (#57)"))


@pytest.mark.parametrize(
    ("paths", "root"),
    [
        (["lib/__init__.py", "docs/lib.py"], ""),
        (["src/lib.py", "examples/lib/__init__.py"], "src/"),
        (["python/pkg/lib/space/x.py"], "python/pkg/"),
        (["app/__init__.py", "app/lib.py", "tests/lib/__init__.py"], None),
    ],
)
def test_the_package_is_found_in_any_layout(paths, root):
    assert Snapshot(dict.fromkeys(paths, ""), dict).root_of(["lib"]) == root
