"""The dashboard's names for things. A tone is the CSS class that colours one."""

from typing import NamedTuple

from bot.history.sweep_outcome import CAUSES

__all__ = ["CAUSES"]


class Term(NamedTuple):
    name: str
    tone: str
    advice: str = ""


ACTIONS = {
    "held": Term("Held", "violet", "Possible vulnerabilities. Nothing was said in public."),
    "regression": Term("Regression", "orange", "Worked before, by a run or by the report."),
    "reproduced": Term("Reproduced on newest", "red", "Confirmed bugs, each with a script."),
    "fixed": Term("Already fixed", "green", "Fail on the reported version, and pass now."),
    "usage": Term("Usage error", "teal", "A correction was seen to work."),
    "duplicate": Term("Likely duplicate", "blue", "Accept or reject the link."),
    "waiting": Term("Waiting for reporter", "yellow", "Details are missing."),
    "unsure": Term("Unsure", "grey", "Nothing conclusive. These need a reader."),
    "untriaged": Term("Not triaged", "hollow", "Stored history. Tick some to triage them."),
}
VERDICTS = {
    "reproduced": Term("Reproduced", "red"),
    "not_reproduced": Term("Not reproduced", "green"),
    "different_error": Term("Different error", "yellow"),
    "not_runnable": Term("Not runnable", "grey"),
    "no_code": Term("No code", "hollow"),
}
RUN_RESULTS = {
    "reproduced": Term("Fails", "red"),
    "not_reproduced": Term("Passes", "green"),
    "different_error": Term("Other error", "yellow"),
    "not_runnable": Term("No result", "grey"),
    "no_code": Term("No result", "grey"),
}
OUTCOMES = {
    "fixed": Term("Fixed", "green", "Fail on the reported version and pass on the newest."),
    "still_fails": Term("Still fails", "red", "Fail the same way on the newest release."),
    "unknown": Term("Can’t be told", "grey", "No run could settle these."),
}
PURPOSES = {
    "reported": "reported",
    "reading": "another reading of the code",
    "repeat": "repeat",
    "latest": "newest",
    "search": "release search",
    "requested": "on request",
    "nightly": "nightly",
    "legacy": "legacy Keras",
    "unpinned": "without pins",
    "fix": "with a fix",
    "example": "the bot’s example",
}
KINDS = {
    "bug": "Bug",
    "feature": "Feature",
    "question": "Question",
    "docs": "Docs",
    "other": "Other",
}
STATES = {"open": "Open", "done": "Marked done", "closed": "Closed", "all": "Any state"}
FIX_SOURCES = {
    "thread": "Suggested in this thread",
    "related": "From an earlier issue",
    "rule": "From a known-error rule",
    "upgrade": "Upgrade",
}
QUEUES = {
    "fast": "Reading and writing",
    "downloads": "Downloads",
    "slow": "Sandbox runs",
    "history": "Sync and training",
}
NOTICES = {
    "corrected": "Noted. The model learns from it.",
    "queued": "Queued for triage.",
    "posting": "Queued for posting.",
    "posting_some": "Queued for posting, but for those that have changed or are held.",
    "nothing_to_post": "Nothing was posted: those have changed, are held or have no comment.",
    "dismissed": "Marked done. An issue comes back if its next action changes.",
    "restored": "Moved back to the inbox.",
    "none_chosen": "Tick at least one issue first.",
    "retried": "The job is queued again.",
    "sweeping": "The sweep has started. It posts nothing.",
    "stopped": "The sweep stops after the issue it is on.",
}
