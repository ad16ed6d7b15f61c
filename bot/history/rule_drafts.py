"""Drafts rules for recurring errors."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from zlib import crc32

import yaml

from bot.errors import ReprobotError
from bot.history.known_fixes import KnownFix, known_fixes
from bot.history.recurring import Member, RecurringError, recurring_errors
from bot.store.core import Database
from classifiers.duplicates.evidence import is_distinctive
from classifiers.reading.findings import Failure
from classifiers.signatures.fingerprint import MASK
from classifiers.signatures.headline import headline_of
from classifiers.signatures.patterns import found_in
from classifiers.signatures.rule import parse_rules

_CITED = 5
_MOST_PATTERNS = 10


class DraftError(ReprobotError):
    """No valid rule can be made of the group and the texts given."""


@dataclass(frozen=True)
class Draft:
    file_name: str
    text: str  # a valid rule file
    error: RecurringError
    matched: int  # of the group's reports
    outside: tuple[int, ...]  # other issues that it matches too


def draft_rules(db: Database, repo: str, count: int, least_reports: int) -> list[Draft]:
    """Drafts rules for the commonest errors that no rule matches."""
    errors = recurring_errors(db, repo)

    def drafts() -> Iterator[Draft]:
        for group in (group for group in errors.groups if group.count >= least_reports):
            usual = group.wordings[0].members[0].error
            covered = errors.rulebook.covers(Failure(usual.type, usual.message, usual.signature))
            if is_distinctive(usual.signature) and not covered:
                with suppress(DraftError):
                    yield draft_rule(group, known_fixes(db, repo, group), {}, errors.members)

    return list(islice(drafts(), count))


def draft_rule(
    group: RecurringError,
    fixes: Sequence[KnownFix],
    texts: Mapping[str, str],
    everyone: Sequence[Member],
) -> Draft:
    """Drafts one rule. `texts` has any title, cause, explanation and advice by a maintainer."""
    patterns, matched = _patterns(group)
    if not patterns:
        raise DraftError("No pattern could be made that matches these reports.")
    words = re.findall(r"[a-z0-9]+", group.headline.lower())[:7]
    name = f"{'-'.join(words)[:60].strip('-') or 'error'}-{crc32(patterns[0].encode()) % 65536:04x}"
    worth_reading = dict.fromkeys([*(fix.number for fix in fixes), *group.numbers])
    cited = ", ".join(f"#{number}" for number in list(worth_reading)[:_CITED])
    rule = {
        "id": name,
        "title": group.headline[:120],
        "errors": patterns,
        "explanation": "This error has been reported here before.",
        "advice": f"See {cited}.",
        **texts,
    }
    if mistakes := parse_rules(rule, f"{name}.yaml")[1]:
        raise DraftError("; ".join(mistakes))
    own = set(group.numbers)
    others = (member for member in everyone if member.number not in own)
    outside = tuple(member.number for member in others if found_in(patterns, _line(member)))
    notes = "".join(f"# {line}\n" for line in _notes(group, fixes, "advice" in texts))
    if outside:
        notes += (
            f"# Reports outside the group that it also matches: {len(outside)}, as #{outside[0]}.\n"
        )
    body = yaml.safe_dump(rule, sort_keys=False, allow_unicode=True, width=1000)
    return Draft(f"{name}.yaml", notes + body, group, matched, outside)


def _patterns(group: RecurringError) -> tuple[list[str], int]:
    """As few as match its reports, and how many they match."""
    headlines = [headline_of(wording.name) for wording in group.wordings]
    wordings = [wording.name for wording in group.wordings]
    left = [_line(member) for member in group.members]
    patterns: list[str] = []
    # Where all reports are worded alike, the whole wording is the safer pattern.
    for signature in islice(dict.fromkeys(headlines + wordings if wordings[1:] else wordings), 50):
        # A gap for each part that differs from one report to the next.
        parts = [re.escape(part.strip(" ")) for part in MASK.split(signature) if part.strip(" ")]
        pattern = ".{1,300}?".join(parts).replace(r"\ ", r"\s+")
        unmatched = [line for line in left if not found_in([pattern], line)]
        if len(unmatched) < len(left) and len(patterns) < _MOST_PATTERNS:
            patterns.append(pattern)
            left = unmatched
    return patterns, group.count - len(left)


def _line(member: Member) -> str:
    return f"{member.error.type}: {member.error.message}"


def _notes(group: RecurringError, fixes: Sequence[KnownFix], written: bool) -> Iterator[str]:
    if not written:
        yield "A draft. Write the explanation and advice, and add an example and fix if you can."
    ends = "".join(f", {count} {name.replace('_', ' ')}" for name, count in group.resolutions)
    yield f"{group.count} reports: {group.open_count} open{ends}."
    if group.versions:
        yield "Versions: " + ", ".join(f"{name} ({count})" for name, count in group.versions[:8])
    for fix in fixes:
        standing = "Seen to work in #{}" if fix.verified else "Confirmed in #{}, but not run"
        # As JSON, so that no line break in a stranger's text can end the comment.
        yield f"{standing.format(fix.number)}: {json.dumps(fix.summary)}"
