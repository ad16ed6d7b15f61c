"""Reads what the post wanted of a symptom's statement, so that no later run needs the post."""

import re
from dataclasses import replace

from bot.repro.verdicts.claim import Claim, Symptom
from bot.repro.verdicts.results import role_of
from bot.repro.verdicts.shown import is_traceback
from bot.repro.verdicts.values import within
from classifiers.reading.code.syntax import squeezed
from classifiers.reading.prose import own_prose

_ABOUT_LAYOUT = re.compile(r"(?i)\b(mis)?(align|cent(er|re)|indent|spac(e|ing)|padd|whitespace)")
_AN_ERROR = r"(?:\w+ ){0,3}`?(\w*(?:[Ee]rror|[Ee]xception))"
_SHOULD_RAISE = re.compile(
    rf"(?:\b[Ss]hould|\bought to|\b[Ee]xpect\w*(?: \S+){{0,3}} to) (?:(?:raise|throw) {_AN_ERROR}"
    rf"|raise\b|throw\b|fail\b|error out)|\b[Ee]xpect(?:ed)? an? {_AN_ERROR}"
    rf"|\b[Aa]n? {_AN_ERROR}`? should be (?:raised|thrown)"
)
_DOES_NOT_RAISE = re.compile(
    rf"(?i)\b(?:does ?n[o']t|do ?n[o']t|fails to|no longer|(?<!should )not) (?:rais|throw)\w*"
    rf"(?: {_AN_ERROR})?|\b(?:no|missing) (\w*(?:error|exception))\b(?! mess)"
)


def with_wishes(symptom: Symptom, claim: Claim) -> Symptom:
    """The symptom, with what the post expects in its place and whether its spacing counts."""
    reader = claim.reader
    if symptom.kind == "result":
        respaced = any(reader.tokens(q.text) == reader.tokens(symptom.shown) for q in claim.quotes
                       if q.role == "expected" and q.form == "output")  # fmt: skip
        layout = respaced or bool(_ABOUT_LAYOUT.search(claim.title))
        return replace(symptom, layout=layout, expected_error=missing_error(claim, claim.body))
    code = reader.tokens(claim.workspace.code)
    expected = [
        replace(quote, lead="", text=quote.text[:4000])
        for quote in (role_of(each, claim) for each in claim.quotes)
        if quote.role == "expected" and not is_traceback(quote)
        if not quote.statements or squeezed(symptom.statement) in map(squeezed, quote.statements)
        if quote.form == "output" or len(quote.text) <= 80
        if (words := reader.tokens(quote.text)) and not within(words, code)
    ]
    return replace(symptom, expected=tuple(expected[:6]))


def missing_error(claim: Claim, body: str = "") -> str | None:
    """The class of the error that the title, or this body, says is missing; "" if it names none."""
    said = _DOES_NOT_RAISE.search(claim.title) or _SHOULD_RAISE.search(
        f"{claim.title}\n{own_prose(body)}"
    )
    if said is None:
        return None
    named = next(filter(None, said.groups()), "")
    return "" if named.lower() in ("error", "exception") else named
