"""The words for a result that the comment, the terminal and the dashboard share.

Why a run got its verdict is worded in `bot.repro.reasons`.
"""

VERDICTS = {
    "reproduced": "Reproduced",
    "not_reproduced": "Not reproduced",
    "different_error": "Different error",
    "not_runnable": "Not runnable",
    "no_code": "No code",
}
SWEEP_OUTCOMES = {"fixed": "Fixed", "still_fails": "Still fails", "unknown": "Can't be told"}
TESTED_ON = {"report": "the reporter's code", "example": "the bot's own example"}


def outcome(verdict: str, code: str) -> str | None:
    """What a run on another release or commit showed, as a clause. None if it was not clear."""
    if verdict == "not_reproduced":
        return "it gives another result" if code == "other_result" else "it passes"
    return "it happens as reported" if verdict == "reproduced" else None


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"
