"""Drafts rules for the recurring errors that no rule covers."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

import yaml

from bot.history.recurring import RecurringError, recurring_errors
from bot.store.database import Database
from classifiers.duplicates.evidence import is_distinctive
from classifiers.signatures.patterns import found_in
from classifiers.signatures.rule import parse_rules

_CITED = 5
_LOOKED_AT = 500
_MASK = re.compile(r" ?<[xn]> ?")


@dataclass(frozen=True)
class Draft:
    file_name: str
    text: str  # a valid rule file
    error: RecurringError


def draft_rules(db: Database, repo: str, count: int, least_reports: int) -> list[Draft]:
    """The commonest first."""
    errors = sorted(recurring_errors(db, repo, _LOOKED_AT), key=lambda error: -error.count)
    uncovered = (e for e in errors if not e.covered and e.count >= least_reports)
    drafts = (_draft(error) for error in uncovered if is_distinctive(error.signature))
    return [draft for draft in drafts if draft][:count]


def _draft(error: RecurringError) -> Draft | None:
    pattern = _pattern(error)
    words = re.findall(r"[a-z0-9]+", _MASK.sub(" ", error.signature).lower())[:7]
    name = f"{'-'.join(words)[:60].strip('-') or 'error'}-{crc32(pattern.encode()) % 65536:04x}"
    worth_reading = dict.fromkeys([*(fix.number for fix in error.fixes), *error.numbers])
    cited = ", ".join(f"#{number}" for number in list(worth_reading)[:_CITED])
    rule = {
        "id": name,
        "title": _MASK.sub(" … ", error.signature).strip()[:120],
        "errors": [pattern],
        "explanation": "This error has been reported here before.",
        "advice": f"See {cited}.",
    }
    _, mistakes = parse_rules(rule, name)
    if mistakes or not found_in([pattern], f"{error.type}: {error.message}"):
        return None
    notes = "".join(f"# {line}\n" for line in _notes(error))
    body = yaml.safe_dump(rule, sort_keys=False, allow_unicode=True, width=1000)
    return Draft(f"{name}.yaml", notes + body, error)


def _pattern(error: RecurringError) -> str:
    """The signature, with a gap for each part that differs from one report to the next."""
    parts = [re.escape(part) for part in _MASK.split(error.signature) if part]
    return ".{1,300}?".join(parts).replace(r"\ ", r"\s+")


def _notes(error: RecurringError) -> Iterator[str]:
    yield "A draft. Write the explanation and advice, and add an example and its fix if you can."
    ends = "".join(f", {count} {name.replace('_', ' ')}" for name, count in error.resolutions)
    yield f"{error.count} reports: {error.open_count} open{ends}."
    if error.versions:
        yield "Versions: " + ", ".join(f"{name} ({count})" for name, count in error.versions[:8])
    for fix in error.fixes:
        # As JSON, so that no line break in a stranger's text can end the comment.
        yield f"Confirmed in #{fix.number}, but not run: {json.dumps(fix.summary)}"
