"""Which reports can't be minimised."""

from bot.repro.evidence import Evidence


def why_not_minimised(evidence: Evidence) -> str | None:
    """What rules minimising out before any run."""
    if evidence.verdict != "reproduced":
        return "the report was not reproduced"
    if evidence.reproduction is None:
        return "the report must be run again first"
    if evidence.flaky:
        return "it fails only some of the time, so a smaller script's pass would prove nothing"
    if evidence.reproduction.baseline.symptoms[0].kind == "hang":
        return "it hangs, and any endless loop would look the same"
    return None
