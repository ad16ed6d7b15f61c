"""Checks the single values of an issue's JSON, and puts each in one spelling."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

MAX_NAME = 200
MAX_NUMBER = 2**31 - 1
MAX_NESTING = 20

_SURROGATE = re.compile("[\ud800-\udfff]")
_REPO = re.compile(r"[\w.+-]+(/[\w.+-]+)?")
_JSON_TYPES = {dict: "an object", list: "a list", str: "text", bool: "true or false"}


class IssueFormatError(ValueError):
    """The message names the field and what is wrong with it."""


def wrong_type(name: str, wanted: str, value: object) -> IssueFormatError:
    found = "null" if value is None else _JSON_TYPES.get(type(value), "a number")
    return IssueFormatError(f"{name} must be {wanted}, not {found}")


def is_null(value: object) -> bool:
    """Data frames write NaN for a missing value."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def text(value: object, name: str, limit: int = MAX_NAME) -> str:
    if is_null(value):
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str):
        raise wrong_type(name, "text", value)
    if len(value) > limit:
        raise IssueFormatError(f"{name} has {len(value):,} characters; the limit is {limit:,}")
    # Half of a surrogate pair can be written in JSON, but in no encoding.
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def named(value: object, name: str, key: str = "name") -> str:
    """A name, given bare or as an object's `key`."""
    return text(value.get(key) if isinstance(value, Mapping) else value, name)


def whole_number(value: object, name: str) -> int | None:
    if is_null(value) or value == "":
        return None
    if isinstance(value, str) and re.fullmatch(r"#?[0-9]{1,18}", value.strip()):
        value = int(value.strip().lstrip("#"))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int) or not 0 <= value <= MAX_NUMBER:
        raise IssueFormatError(f"{name} must be a whole number from 0 to {MAX_NUMBER:,}")
    return value


def moment(value: object, name: str) -> str | None:
    """As GitHub writes it. A time with no zone is taken to be in UTC."""
    written = text(value, name).strip()
    if not written or written.startswith("0001-01-01"):  # the GitHub CLI's "never"
        return None
    try:
        if isinstance(value, int | float):
            parsed = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        else:
            parsed = datetime.fromisoformat(written.removesuffix(" UTC"))
        parsed = parsed.astimezone(UTC) if parsed.tzinfo else parsed
    except (ValueError, OverflowError, OSError):
        raise IssueFormatError(
            f"{name} must be a date such as 2024-05-17T09:30:00Z, not {written[:40]!r}"
        ) from None
    return parsed.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def listed(value: object, name: str, limit: int) -> list[Any]:
    if isinstance(value, Mapping) and "nodes" in value:  # a GraphQL connection
        value = value["nodes"]
    if is_null(value):
        return []
    if not isinstance(value, list):
        raise wrong_type(name, "a list", value)
    if len(value) > limit:
        raise IssueFormatError(f"{name} has {len(value):,} entries; the limit is {limit:,}")
    return [entry for entry in value if entry is not None]


def repository_name(value: object) -> str:
    name = text(value, "repo").strip()
    if name and (not _REPO.fullmatch(name) or {".", ".."} & set(name.split("/"))):
        raise IssueFormatError(f"repo must be OWNER/NAME or NAME, not {name[:60]!r}")
    return name


def check_nesting(value: object, name: str, depth: int = 0) -> None:
    if depth > MAX_NESTING:
        raise IssueFormatError(f"{name} is nested more than {MAX_NESTING} levels deep")
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            check_nesting(child, name, depth + 1)
