import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.issue_format import (
    IssueFormatError,
    thread_from_json,
    thread_to_json,
    updated_thread,
)
from classifiers.issue_schema import MAX_BODY
from classifiers.pasted_thread import thread_from_text
from classifiers.thread import Comment, Thread

ARCHIVED = {
    "repo": "widgets",
    "number": 12,
    "title": "Gears slip",
    "body": "They slip.\r\n",
    "labels": ["bug"],
    "type": {"name": "Bug"},
    "state": "closed",
    "state_reason": "duplicate",
    "created_at": "2024-05-17T09:30:00Z",
    "closed_at": "2024-05-18T09:30:00Z",
    "user": {"login": "maya"},
    "author_association": "NONE",
    "comments": [
        {"user": {"login": "omar"}, "body": "Oil them.", "reactions": {"+1": 0}},
        {"body": "Thanks"},
    ],
    "duplicate_of": 3,
    "labels_as_of": "2024-06",
    "fix": {"buggy_version": "1.2", "pull": 14},
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from([*ARCHIVED, "name", "login", "nodes"]), inner, max_size=3)
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(
    "issue",
    [ARCHIVED, {"repo": "a/b", "title": "t"}, {"repo": "a/b", "title": "t", "duplicate_of": None}],
)
def test_an_issue_is_written_as_it_was_read(issue):
    assert thread_to_json(thread_from_json(issue)) == issue


def test_new_labels_do_not_inherit_the_month_of_the_old():
    update = thread_from_json({"repo": "widgets", "number": 12, "title": "t", "labels": []})
    merged = updated_thread(thread_from_json(ARCHIVED), update)
    assert (merged.labels_as_of, merged.fix) == (None, ARCHIVED["fix"])


def test_the_github_clis_spelling_is_understood():
    comment = {
        "id": "IC_x",
        "author": {"login": "app/helper"},
        "body": "Oil them.",
        "reactionGroups": [{"content": "THUMBS_UP", "users": {"totalCount": 2}}],
    }
    issue = {
        "url": "https://github.com/acme/widgets/issues/12",
        "title": "Gears slip",
        "author": {"login": "maya"},
        "labels": [{"name": "bug", "color": "f00"}],
        "state": "OPEN",
        "stateReason": "",
        "createdAt": "2024-05-17T11:30:00+02:00",
        "closedAt": "0001-01-01T00:00:00Z",
        "comments": [comment],
    }
    comments = (Comment("Oil them.", "helper[bot]", thumbs_up=2),)
    assert thread_from_json(issue) == Thread(
        "acme/widgets", 12, "Gears slip", "", "maya", comments, ("bug",),
        created_at="2024-05-17T09:30:00Z",
    )  # fmt: skip


@pytest.mark.parametrize(("count", "bodies"), [(1, ["Hello"]), (5, [])])
def test_a_payloads_comment_is_never_taken_for_a_longer_discussion(count, bodies):
    issue = {"number": 3, "title": "t", "body": None, "user": None, "comments": count}
    payload = {"issue": issue, "comment": {"body": "Hello"}, "repository": {"full_name": "a/b"}}
    thread = thread_from_json(payload, "other/name")
    assert (thread.repo, [comment.body for comment in thread.comments]) == ("a/b", bodies)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"number": "twelve"}, "number must be a whole number"),
        ({"number": 2**40}, "number must be a whole number"),
        ({"labels": "bug, docs"}, "labels must be a list, not text"),
        ({"created_at": "01/02/2024"}, "created_at must be a date"),
        ({"comments": [{"body": []}]}, "comment 1: body must be text, not a list"),
        ({"body": "x" * (MAX_BODY + 1)}, "the limit is 1,000,000"),
        ({"comments": ["x"] * 10_001}, "the limit is 10,000"),
        ({"repo": "../.."}, "repo must be OWNER/NAME"),
        ({"state": "merged"}, "open or closed"),
        ({"fix": json.loads('{"a":' * 30 + "1" + "}" * 30)}, "nested more than 20"),
    ],
)
def test_a_bad_field_is_named(fields, message):
    with pytest.raises(IssueFormatError, match=message):
        thread_from_json({"title": "t", **fields})


@given(st.dictionaries(st.sampled_from([*ARCHIVED, "issue", "url"]), VALUES, max_size=3))
def test_any_json_is_refused_clearly_or_survives_a_round_trip(fields):
    try:
        thread = thread_from_json({"title": "t", **fields})
    except IssueFormatError:
        return
    written = json.dumps(thread_to_json(thread))
    assert json.dumps(thread_to_json(thread_from_json(json.loads(written)))) == written


def posts(thread):
    return [(thread.author, thread.body), *((c.author, c.body) for c in thread.comments)]


@pytest.mark.parametrize(
    ("text", "title", "wanted"),
    [
        ("Title\n\nBody\n[omar]\nHi", "Title", [("", "Body"), ("omar", "Hi")]),
        ("# Title\r\n\r\n[maya]\r\nA\r\n[x[bot]]\r\nB", "Title", [("maya", "A"), ("x[bot]", "B")]),
        ("[BUG] Title\n\n[None]\n[3]", "[BUG] Title", [("", "[None]\n[3]")]),
        ("T\n\n```ini\n[pytest]\n```", "T", [("", "```ini\n[pytest]\n```")]),
        ("T\n\n```\nopen\n[omar]\nHi", "T", [("", "```\nopen"), ("omar", "Hi")]),
        ("KeyError: no such\nkey here", "KeyError: no such", [("", "KeyError: no such\nkey here")]),
        ("f(x) fails\n[maya]\nhttps://a.test", "f(x) fails", [("maya", "https://a.test")]),
        ("[maya]\nTitle\n\nBody", "Title", [("maya", "Body")]),
    ],
)
def test_text_is_split_into_a_title_and_posts(text, title, wanted):
    thread = thread_from_text(text)
    assert (thread.title, posts(thread)) == (title, wanted)


@pytest.mark.parametrize(
    "text",
    [
        "My settings\n\n[server]\nport = 80\n\n[paths]\n# where\nhome: /srv\n\n[db]\n\nhost = a",
        "git's\n[core]\n\tbare = false",
        "It prints:\n[x]\nand no more",
        ">>> solve(f)\n[y]\n\nwhich is wrong",
        "The log\n[ERROR]\nGears slip",
    ],
)
def test_brackets_in_settings_and_output_begin_no_post(text):
    assert posts(thread_from_text(f"T\n\n{text}\n\n[omar]\nx = oil(1)")) == [
        ("", text),
        ("omar", "x = oil(1)"),
    ]


@pytest.mark.parametrize(
    "first",
    [
        "import gears",
        "from gears import turn",
        "x = 1",
        ">>> turn()",
        "$ gears --turn",
        "#!/usr/bin/env python",
        "Traceback (most recent call last):",
        "<!-- Describe it -->",
        "# turn.py\nimport gears",
        "### Version\n\n2.1\n\n### Steps",
        "[server]\nPort = 80",
        "---\nkey: value\n---",
    ],
)
def test_a_first_line_that_is_no_title_stays_in_the_body(first):
    assert thread_from_text(f"{first}\n\nIt slips.").body == f"{first}\n\nIt slips."


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: Gears slip\nnumber: 12\nauthor: maya\nabout: x\n---\n\nA\n\n[omar]\nB",
        "+++\ntitle = 'Gears slip'\nnumber = 12\n+++\n[maya]\nA\n[omar]\nB",
        "---\ntitle: ''\nnumber: 12\n---\nGears slip\n==========\n[maya]\nA\n[omar]\nB",
        "title:\tGears slip\nstate:\tOPEN\nauthor:\tmaya (Maya M)\nlabels:\t\nnumber:\t12\n--\nA\n"
        "author:\tomar\nassociation:\tnone\nedited:\tfalse\n--\nB\n--\n",
        "Gears slip #12\nOpen • maya opened about 2 days ago • 1 comment\nA\n"
        "omar commented yesterday\nB",
        "Skip to content\nGears slip\n#12\nOpen\nmaya\nopened on May 17, 2024\nA\n"
        "omar commented on May 18\nB",
    ],
)
def test_front_matter_ghs_output_and_a_copied_page_give_the_same_thread(text):
    thread = thread_from_text(text)
    assert (thread.title, thread.number) == ("Gears slip", 12)
    assert posts(thread) == [("maya", "A"), ("omar", "B")]


@given(st.lists(st.sampled_from(["[a]", "```", "word", "# word", "", "\r", "[1]"])))
def test_no_word_of_a_text_is_lost(lines):
    with contextlib.suppress(IssueFormatError):
        thread = thread_from_text("\n".join(lines))
        kept = thread.title + "".join(body for _, body in posts(thread))
        assert kept.count("word") >= "".join(lines).count("word")


def test_hidden_comments_are_left_out_but_for_the_reporters_resolved_answer():
    comments = [
        {"body": "spam", "user": {"login": "x"}, "minimized": {"reason": None}},
        {
            "body": "old",
            "author": {"login": "x"},
            "isMinimized": True,
            "minimizedReason": "RESOLVED",
        },
        {"body": "2.1", "user": {"login": "ann"}, "minimized": {"reason": "resolved"}},
        {"body": "shown", "user": {"login": "x"}, "minimized": None},
    ]
    thread = thread_from_json({"title": "T", "user": {"login": "ann"}, "comments": comments})
    assert [comment.body for comment in thread.comments] == ["2.1", "shown"]


def test_a_bot_is_known_by_its_type_and_stays_one_when_exported():
    copilot = {"login": "Copilot", "type": "Bot"}
    thread = thread_from_json({"title": "T", "user": copilot, "comments": [{"user": copilot}]})
    again = thread_from_json(thread_to_json(thread))
    assert (again.author, again.by_bot, again.comments[0].by_bot) == ("Copilot", True, True)
