"""Reads what the post wanted of a symptom's statement, so that no later run needs the post."""

import re
from dataclasses import replace

from bot.repro.verdicts.claim import Claim, Symptom
from bot.repro.verdicts.results import role_of
from bot.repro.verdicts.shown import is_traceback
from bot.repro.verdicts.values import within
from classifiers.reading.code.syntax import squeezed
from classifiers.reading.missing_errors import missing_error

_ABOUT_LAYOUT = re.compile(r"(?i)\b(mis)?(align|cent(er|re)|indent|spac(e|ing)|padd|whitespace)")


def with_wishes(symptom: Symptom, claim: Claim) -> Symptom:
    """The symptom, with what the post expects in its place and whether its spacing counts."""
    reader = claim.reader
    if symptom.kind == "result":
        respaced = any(reader.tokens(q.text) == reader.tokens(symptom.shown) for q in claim.quotes
                       if q.role == "expected" and q.form == "output")  # fmt: skip
        layout = respaced or bool(_ABOUT_LAYOUT.search(claim.title))
        return replace(
            symptom, layout=layout, expected_error=missing_error(claim.title, claim.body)
        )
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
