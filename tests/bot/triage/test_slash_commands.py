import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.jobs.deciding.verbs import VERBS
from bot.triage.slash_commands import Command, read_commands


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("/triage", [("again",)]),
        (
            "Thanks!\r\n/Triage  repro v2.15.0rc1 \r\n/triage bisect",
            [("repro", "2.15.0rc1"), ("bisect",)],
        ),
        ("/triage duplicate of #12", [("duplicate", "12")]),
        ("> quoted\n\n/triage not-duplicate", [("not-duplicate",)]),
        ("Use `x`.\n/triage off", [("off",)]),
        ("/triage repro --pre", [("unknown", "", "repro")]),
        ("/triage off please", [("unknown", "", "off")]),
        ("/triage duplicate", [("unknown", "", "duplicate")]),
        ("/triage bisct", [("unknown", "", "bisect")]),
        ("/traige", [("unknown", "", "again")]),
        ("/triage: off", [("unknown", "", "off")]),
        ("/triage @everyone", [("unknown",)]),
        ("/triage help", [("help",)]),
    ],
)
def test_commands_are_read(comment, expected):
    assert read_commands(comment, VERBS) == tuple(Command(*command) for command in expected)


@pytest.mark.parametrize(
    "comment",
    [
        "> /triage off",
        "> They said\n/triage off",
        "```\n/triage off\n```",
        "    /triage off",
        "`/triage off`",
        "Type `\n/triage off\n` there",
        "<!--\n\n/triage off\n\n-->",
        "<blockquote>\n\n/triage off\n\n</blockquote>",
        "- /triage off",
        "You can say /triage off",
        "/triaged",
        "/train",
        "/usr/bin/triage",
    ],
)
def test_what_is_quoted_or_mentioned_is_no_command(comment):
    assert read_commands(comment, VERBS) == ()


@given(st.text())
def test_nothing_in_a_quote_is_a_command(text):
    lines = f"{text}\n/triage off\n{text}".splitlines()
    assert read_commands("\n".join(f"> {line}" for line in lines), VERBS) == ()
