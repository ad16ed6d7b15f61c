from datetime import date

import pytest

from bot.repro.commits.git import Entry
from bot.repro.commits.names import described, is_origin_of, pulls_within, release_tags
from bot.repro.commits.snapshots import Snapshot


def test_tags_name_versions_in_the_usual_ways():
    tags = ["v1.0", "1.1.0", "my-lib-1.2", "release/1.3", "my_lib-v1.4rc1", "other-9.0", "latest"]
    found = release_tags(tags, "my-lib")
    assert {str(version) for version in found} == {"1.0", "1.1.0", "1.2", "1.3", "1.4rc1"}


IMPORTED = "Imported from GitHub PR https://github.com"


def entry(message):
    return Entry("ab12cd34" * 5, (), date(2024, 1, 1), message)


@pytest.mark.parametrize(
    ("message", "number", "title"),
    [
        ("Merge pull request #57 from a/b\n\nRound up", 57, "Round up"),
        ("Round up (#12) (#57)\n\nFixes #3", 57, "Round up (#12)"),
        ("Fix #3 by rounding up", None, "Fix #3 by rounding up"),
        ("Round up\n\nPR #12 began this.", None, "Round up"),
        (f"PR #57: Round up\n\n{IMPORTED}/org/shop/pull/57", 57, "Round up"),
        (f"PR #57: Round up\n\n{IMPORTED}/org/compiler/pull/57", None, "Round up"),
        ("", None, ""),
    ],
)
def test_a_pull_request_is_not_mistaken_for_an_issue(message, number, title):
    commit = described(entry(message), "shop")
    assert (commit.pull_request, commit.title) == (number, title)


@pytest.mark.parametrize(
    ("merge", "inside", "numbers"),
    [
        ("Merge pull request #900 from a/b", ["Round up (#890)", "Tidy"], set()),
        (
            "Merge pull request #900 from a/b",
            [f"Merge pull request #{n} from c/d" for n in (1, 2)],
            set(),
        ),
        ("Merge pull request #900 from a/next", ["Round up (#890)", "Tidy (#891)"], {890, 891}),
        ("Merge branch 'next'", ["Round up (#890)"], {890}),
    ],
)
def test_only_a_branch_of_pull_requests_has_one_that_counts_above_its_merge(merge, inside, numbers):
    assert pulls_within(entry(merge), map(entry, inside)) == numbers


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
