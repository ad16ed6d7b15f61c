"""The text of a pull request's check run, and of the note on a closed issue that still fails."""

from bot.github.pulls import Check
from bot.repro.verify import Verification
from bot.triage.comment.commits import short
from bot.triage.comment.markdown import plain


def check_run(number: int, result: Verification) -> Check:
    name, issue, reason = _name(number), f"#{number}", plain(result.reason, 500)
    if result.state == "unknown" and result.code != "other_result":
        summary = f"I can't tell whether this fixes {issue}: {reason}."
        return Check(name, "neutral", "Can't tell", summary)
    summary = (
        f"The code in {issue} shows the problem on the base, {short(result.reproduced_on or '')}. "
        f"On the head, {short(result.commit or '')}, {reason}."
    )
    if result.state == "fails":
        return Check(name, "neutral", f"{issue} still fails", summary)
    if result.state == "unknown":
        return Check(name, "neutral", f"{issue} gives another result", summary)
    return Check(name, "success", f"Fixes {issue}", summary)


def withdrawn_check(number: int) -> Check:
    return Check(_name(number), "neutral", "Withdrawn", "A maintainer took this result down.")


def _name(number: int) -> str:
    return f"reprobot: #{number}"


def still_fails(branch: str, result: Verification) -> str:
    what = "still gives a wrong result" if result.code == "other_result" else "still happens"
    return (
        f"This was closed as completed, but **it {what} on {plain(branch, 60)}** "
        f"({short(result.commit or '')}): {plain(result.reason)}."
    )
