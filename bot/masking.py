"""Masks tokens, keys and passwords in what the bot writes or exports.

The patterns are those of detect-secrets, with a few for services that it lacks. Nothing is
checked against a service, so whatever looks like a secret is masked.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins import keyword

MASK = "REDACTED"  # it leaves an address, a string and a name well formed

T = TypeVar("T")
_Span = tuple[int, int]

_WINDOW = 2000  # characters. Some patterns take quadratic time, so a long line is read in parts.
_NAMED = re.compile(r"(?i)(?:key|pass|pwd|secret|contrase)\w{,30}['\"\]]{,2} ?[:=]+ ?['\"]")
_PLACEHOLDER = re.compile(r"<.*>|\$?\{.*\}|\[\w+\]|\$[A-Z_]+|%(\(\w+\))?s|[\W_xX]*")
_VALUE = re.compile(r"[^\s/~.]\S{5,}")  # of a name such as `password`: no sentence, and no path
# An IP address is no secret. The rest are slow, mark ordinary words or only a part of the
# secret, and the patterns below cover them.
_LEFT_OUT = re.compile("Public IP|Artif|Private Key|JSON Web|Basic Auth|IBM|Cloudant|Soft|NPM")
# Letters and digits mixed, as they are in no variable's name.
_OPAQUE = r"(?=(?:[\w+/-]{0,30}?\d[A-Za-z]){2})[\w+/=-]{20,}"
# The last group that matches, or else the whole match, is the secret.
_PATTERNS = (
    r"\b(?:gh[pousr]_|github_pat_)[\w.-]{20,}",
    r"\b(?:hf|api_org)_[A-Za-z]{34}\b",
    r"\bAIza[\w-]{35}|\bAKCp[A-Za-z0-9]{60,}",
    r"\bsk-(?:ant-|proj-)?(?=[\w-]*\d)[\w-]{32,}",
    r"\beyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?",
    r"://[^\s/:@'\"]*:([^\s/'\"]+)@",  # also with no user, or with punctuation
    r"(?i)[?&;](?:[\w-]*(?:token|password|secret|signature|api_?key)|sig|pwd)=([^\s&;#'\"{]+)",
    rf"(?i)\b(?:bearer|basic|token) ({_OPAQUE})",
    rf"(?i)(?:token|(?:api|access)_?key|secret|password)\w{{,9}}['\"\]]* ?[:=] ?['\"]?({_OPAQUE})",
)
_MORE = tuple(map(re.compile, _PATTERNS))
_PRIVATE_KEY = re.compile(r"BEGIN[ A-Z0-9]* PRIVATE KEY[ A-Z]*-+((?:\\n|[^-]|-(?!-)){1,20000})")
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/=]{16,}")


def masked(value: T) -> T:
    """A text, or any nest of dataclasses, tuples, lists and dicts, with each secret masked.

    A secret that is recognised in one of the texts is masked in all, such as a password that an
    error message repeats without its address.
    """
    spans: dict[str, list[_Span]] = {}

    def note(text: str) -> str:
        if text not in spans:
            spans[text] = list(_secrets_in(text))
        return text

    _mapped(value, note)
    found = {text[start:end] for text, places in spans.items() for start, end in places}
    if not found:
        return value
    # A password such as "postgres" is also a word, which must stay where it is one.
    telling = [secret for secret in found if len(secret) >= 8 and not secret.isalpha()]

    def mask(text: str) -> str:
        places = (match.span() for each in telling for match in re.finditer(re.escape(each), text))
        return _without(text, [*spans[text], *places])

    result: T = _mapped(value, mask)
    return result


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """The value with `change` applied to each text. What it leaves alone is not copied."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: _mapped(item, change) for key, item in value.items()}
    if type(value) in (tuple, list):
        items = [_mapped(item, change) for item in value]
        return (
            value if all(a is b for a, b in zip(items, value, strict=True)) else type(value)(items)
        )
    if is_dataclass(value) and not isinstance(value, type):
        old = {field.name: getattr(value, field.name) for field in fields(value) if field.init}
        new = {name: _mapped(item, change) for name, item in old.items()}
        return value if all(new[name] is old[name] for name in old) else replace(value, **new)
    return value


def _without(text: str, spans: list[_Span]) -> str:
    parts, kept_from = [], 0
    for start, end in sorted(spans):
        if start >= kept_from:
            parts += [text[kept_from:start], MASK]
        kept_from = max(kept_from, end)
    return "".join([*parts, text[kept_from:]]) if parts else text


def _secrets_in(text: str) -> Iterator[_Span]:
    for key in _PRIVATE_KEY.finditer(text):
        yield from (line.span() for line in _KEY_LINE.finditer(text, *key.span(1)))
    for start in range(0, len(text), _WINDOW):
        found = _candidates(text, start, start + 2 * _WINDOW)
        yield from (span for span in found if not _PLACEHOLDER.fullmatch(text, *span))


def _candidates(text: str, start: int, end: int) -> Iterator[_Span]:
    shaped, named = _detectors()
    for match in (match for pattern in _MORE for match in pattern.finditer(text, start, end)):
        yield match.span(match.lastindex or 0)
    for match in (match for pattern in shaped for match in pattern.finditer(text, start, end)):
        # A short group is only the prefix of a token.
        group = match.lastindex or 0
        first, last = match.span(group if len(match[group]) > 16 else 0)
        is_inside_a_word = text[first:last].isalnum() and (
            text[first - 1 : first].isalnum() or text[last : last + 1].isalnum()
        )
        if not is_inside_a_word:  # as a key's shape turns up in DNA or base64
            yield first, last
    for name in _NAMED.finditer(text, start, end):
        for pattern, group in named.items():
            value = pattern.search(text, max(name.start() - 10, 0), name.end() + 200)
            if value and value.start(group) == name.end() and _VALUE.fullmatch(value[group]):
                yield value.span(group)


@cache
def _detectors() -> tuple[list[re.Pattern[str]], dict[re.Pattern[str], int]]:
    """Patterns that know a secret by its shape; and by its name, with the group that holds it."""
    detectors: dict[str, Any] = get_mapping_from_secret_type_to_class()
    kept = (detector for name, detector in detectors.items() if not _LEFT_OUT.match(name))
    shaped = [pattern for detector in kept for pattern in getattr(detector, "denylist", ())]
    named = (
        keyword.FOLLOWED_BY_COLON_QUOTES_REQUIRED_REGEX,
        keyword.FOLLOWED_BY_EQUAL_SIGNS_QUOTES_REQUIRED_REGEX,
    )
    return shaped, {each: keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP[each] for each in named}
