"""The words for a result that the comment, the terminal and the dashboard share.

Why a run got its verdict is worded in `bot.repro.reasons`.
"""

from bot.repro.reasons import Status

VERDICTS = {
    "reproduced": "Reproduced",
    "not_reproduced": "Not reproduced",
    "different_error": "Different error",
    "not_runnable": "Not runnable",
    "no_code": "No code",
}
SWEEP_OUTCOMES = {"fixed": "Fixed", "still_fails": "Still fails", "unknown": "Can't be told"}
TESTED_ON = {"report": "the reporter's code", "example": "the bot's own example"}
RUN_RESULTS: dict[Status, str] = {
    "present": "Fails",
    "fixed": "Passes",
    "changed": "Differs",
    "unknown": "No result",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"
