"""The dashboard's names for things. A tone is the CSS class that colours one."""

from typing import NamedTuple

from bot.history.sweep_outcome import CAUSES
from bot.jobs.deciding.reasons import REASONS
from bot.triage import wording
from bot.triage.wording import SWEEP_OUTCOMES, TESTED_ON

__all__ = ["CAUSES", "TESTED_ON"]


class Term(NamedTuple):
    name: str
    tone: str
    advice: str = ""


ACTIONS = {
    "held": Term("Held", "violet", "Possible vulnerabilities. The bot writes nothing on these."),
    "regression": Term("Regression", "orange", "Worked before, by a run or by the report."),
    "reproduced": Term("Reproduced on newest", "red", "Confirmed bugs, each with a script."),
    "fixed": Term("Already fixed", "green", "Fail on the reported version, and pass now."),
    "usage": Term("Usage error", "teal", "A correction was seen to work."),
    "duplicate": Term("Likely duplicate", "blue", "Accept or reject the link."),
    "waiting": Term("Waiting for reporter", "yellow", "Details are missing."),
    "unsure": Term("Unsure", "grey", "Nothing conclusive. These need a reader."),
    "untriaged": Term("Not triaged", "hollow", "Stored history. Tick some to triage them."),
}
_TONES = {"reproduced": "red", "not_reproduced": "green", "different_error": "yellow"}
_TONES |= {"not_runnable": "grey", "no_code": "hollow"}
VERDICTS = {code: Term(name, _TONES[code]) for code, name in wording.VERDICTS.items()}
_RESULT_TONES = {"present": "red", "fixed": "green", "changed": "yellow", "unknown": "grey"}
RUN_RESULTS = {code: Term(name, _RESULT_TONES[code]) for code, name in wording.RUN_RESULTS.items()}
_SWEPT = {
    "fixed": ("green", "Fail on the reported version and pass on the newest."),
    "still_fails": ("red", "Fail the same way on the newest release."),
    "unknown": ("grey", "No run could settle these."),
}
OUTCOMES = {code: Term(name, *_SWEPT[code]) for code, name in SWEEP_OUTCOMES.items()}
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
    "minimal": "the minimal example",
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
POSTING = {
    "posted": "Posted",
    "unposted": "Not posted",
    "pending": "Action pending",
    "failed": "Action failed",
}
ACTION_STATES = {
    "pending": Term("Pending", "blue"),
    "deferred": Term("Not posted", "grey"),
    "failed": Term("Failed", "red"),
    "done": Term("Done", "green"),
    "superseded": Term("Replaced", "hollow"),
    "undone": Term("Undone", "hollow"),
}
HOLD_CAUSES = {
    "report": "The report speaks, or spoke, of a vulnerability.",
    "warning": "A maintainer’s comment speaks, or spoke, of a vulnerability.",
    "findings": "It was released, but there is new code or a new result since.",
    "person": "",
    "erased": "An earlier text is gone from the edit history, so what it said can’t be known.",
    "unread": "GitHub did not give the whole edit history. A triage that can read it lifts this.",
}
OBSTACLES = {
    "untriaged": "It has not been triaged.",
    "changed": "The thread has changed, or been closed, since it was read. Triage it again.",
    "running": "Its triage or run is not finished. It can be posted once that is.",
    "muted": "A maintainer said `/triage off`. It can be posted after `/triage on`.",
    "held": "It is held, and is released only from its own page.",
    "newer": "A newer triage did not find it fixed.",
    "not_fixed": "The sweep did not find it fixed.",
}
FIX_SOURCES = {
    "thread": "Suggested in this thread",
    "related": "From an earlier issue",
    "rule": "From a known-error rule",
    "upgrade": "Upgrade",
    "search": "Found by trying variants",
    "downgrade": "An earlier version",
    "revert": "Part of the breaking commit, taken back",
    "model": "Written by a language model",
}
QUEUES = {
    "fast": "Reading and writing",
    "downloads": "Downloads",
    "slow": "Sandbox runs",
    "history": "Sync and training",
}
REFUSALS = {
    **{f"refused_{code}": f"Nothing was done: {reason}." for code, reason in REASONS.items()},
    "merge_two": "Tick at least two errors to merge.",
    "split_some": "Tick some of the group’s issues, but not all, to split them off.",
    "look_again": "These have changed since you saw them, and were not posted. Look again.",
}
_STEPS = {
    "post": "the post",
    "release": "the release",
    "approve": "the post of the sweep’s result",
    "take_down": "the take-down",
    "hold": "the hold",
    "label": "the last decision on the label",
    "duplicate": "the last decision on the duplicate",
    "triage": "the request for a triage",
    "dismiss": "the last move into or out of the inbox",
    "close": "the last closing or reopening",
    "regrouping": "the last merge or split",
}
NOTICES = {
    **{f"undone_{kind}": f"Undid {step}." for kind, step in _STEPS.items()},
    "corrected": "Noted. The model learns from it.",
    "queued": "Queued for triage.",
    "posting": "Queued for posting.",
    "releasing": "Queued for posting. It stays held until GitHub has taken it.",
    "released": "Released. Nothing was posted.",
    "held": "Held.",
    "taking_down": "Queued to be taken down.",
    "closing": "Queued to be closed as a duplicate.",
    "merged": "Merged. Later reports of these errors are counted here.",
    "split": "Split off into this group.",
    "action_retried": "Queued again.",
    "dismissed": "Marked done.",
    "restored": "Moved back to the inbox.",
    "none_chosen": "Tick at least one issue first.",
    "retried": "The job is queued again.",
    "job_dismissed": "The job was dismissed.",
    "sweeping": "The sweep has started. It posts nothing.",
    "stopped": "The sweep stops after the issue it is on.",
}
