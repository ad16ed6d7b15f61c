"""Reads the complaint that code raises nothing, where it should."""

import re

from classifiers.reading.prose import own_prose

_AN_ERROR = r"(?:\w+ ){0,3}`?(\w*(?:[Ee]rror|[Ee]xception))"
_SHOULD_RAISE = re.compile(
    rf"(?:\b[Ss]hould|\bought to|\b[Ee]xpect\w*(?: \S+){{0,3}} to) (?:(?:raise|throw) {_AN_ERROR}"
    rf"|raise\b|throw\b|fail\b|error out|be (?:rejected|refused|an error)|reject\b|refuse\b)"
    rf"|\b[Ee]xpect(?:ed)? an? {_AN_ERROR}"
    rf"|\b[Aa]n? {_AN_ERROR}`? should be (?:raised|thrown)"
)
_DOES_NOT_RAISE = re.compile(
    rf"(?i)\b(?:does ?n[o']t|do ?n[o']t|fails to|no longer|(?<!should )not) (?:rais|throw)\w*"
    rf"(?: {_AN_ERROR})?|\b(?:no|missing) (\w*(?:error|exception))\b(?! mess)"
)


def missing_error(title: str, body: str = "") -> str | None:
    """The class of the error that is said to be missing; "" if none is named."""
    said = _DOES_NOT_RAISE.search(title) or _SHOULD_RAISE.search(f"{title}\n{own_prose(body)}")
    if said is None:
        return None
    named = next(filter(None, said.groups()), "")
    return "" if named.lower() in ("error", "exception") else named
