"""Reads the fields above an issue's text: front matter, or the header of `gh issue view`."""

import tomllib
from typing import Any

import yaml

from classifiers.issue_schema import IssueFormatError

_KEYS = {
    *("title", "repo", "number", "url", "html_url", "author", "user", "labels", "type", "state"),
    *("state_reason", "created_at", "updated_at", "closed_at"),
}
_MOST_LINES = 200
_LONGEST_FRONT_MATTER = 20_000


def split_header(lines: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The issue's fields, and the lines that remain. Raises IssueFormatError."""
    fields, end = _front_matter(lines) if lines[0].rstrip() in ("---", "+++") else gh_header(lines)
    if "reviewers" in fields and "title" in fields:
        raise IssueFormatError("this is a pull request, not an issue")
    if "association" in fields and "title" not in fields:
        raise IssueFormatError("these are comments without their issue; use gh's --json")
    known = {str(k).lower(): value for k, value in fields.items() if str(k).lower() in _KEYS}
    if isinstance(known.get("labels"), str):
        known["labels"] = known["labels"].split(",")
    if isinstance(known.get("author"), str):
        known["author"] = known["author"].partition(" (")[0]  # gh adds the full name
    # A block with none of an issue's fields is the reporter's own YAML.
    return known, lines[end:] if known else lines


def gh_header(lines: list[str]) -> tuple[dict[str, Any], int]:
    """The `name:<tab>value` lines that gh ends with `--`, and the place after them."""
    fields: dict[str, Any] = {}
    for place, line in enumerate(lines[:_MOST_LINES]):
        name, colon, value = line.partition(":")
        if line.rstrip() == "--" and "author" in fields:
            return fields, place + 1
        if not colon or " " in name:
            break
        fields[name] = value.strip()
    return {}, 0


def _front_matter(lines: list[str]) -> tuple[dict[str, Any], int]:
    mark, *rest = (line.rstrip() for line in lines[:_MOST_LINES])
    block = rest[: next((n for n, line in enumerate(rest) if line in (mark, "...")), 0)]
    text = "\n".join(block).replace("\xa0", " ")
    try:
        if len(text) > _LONGEST_FRONT_MATTER:
            raise ValueError(f"it is over {_LONGEST_FRONT_MATTER:,} characters")
        # The base loader leaves `title: 1.10` and `title: No` as they were typed.
        fields = tomllib.loads(text) if mark == "+++" else yaml.load(text, yaml.BaseLoader)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        if not any(line.lower().startswith("title") for line in block):
            return {}, 0  # prose between two rules
        at = getattr(error, "problem_mark", None)
        cause = f"line {at.line + 2}; put a value that holds : or [ in quotes" if at else error
        raise IssueFormatError(f"the front matter can't be read: {cause}") from None
    if not isinstance(fields, dict):
        return {}, 0
    scalars = {k: v for k, v in fields.items() if v not in ("null", "~") and _is_flat(v)}
    return scalars, len(block) + 2


def _is_flat(value: object) -> bool:
    """Nested values are no issue's fields, and aliases can make them huge."""
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return not any(isinstance(each, dict | list) for each in inner)
