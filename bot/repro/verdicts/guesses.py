"""What it takes for a bold guess at the code to count."""

from bot.repro.verdicts.claim import Claim, Symptom
from bot.repro.verdicts.errors import quoted_in, same_failure
from classifiers.reading.findings import Failure


def bears_out(symptom: Symptom, claim: Claim) -> bool:
    """Whether it is the very thing that the post quotes. A class's name alone is too little."""
    report, error, quote = claim.report, symptom.error, symptom.quote
    if error is None:
        is_firm = quote and (quote.form == "output" or quote.stressed or symptom.expected)
        return symptom.kind == "warning" or bool(is_firm)
    if report.error is None:
        return quoted_in(error, claim.text)
    quoted = (each for each in (report.error, *report.other_errors) if each.message)
    return any(same_failure(each, error) and _comes_from(each, error) for each in quoted)


def _comes_from(quoted: Failure, seen: Failure) -> bool:
    """Many places have the same words, so both tracebacks must share a function of a library."""
    theirs, ours = ({f.function for f in each.frames if f.library} for each in (quoted, seen))
    return not theirs or not ours or not theirs.isdisjoint(ours)
