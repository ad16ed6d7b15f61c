"""Reads a CODEOWNERS file, and finds who owns a library's installed file."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache

PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # GitHub uses the first it finds

_FIELD = re.compile(r"(?:\\ |\S)+")
_OWNER = re.compile(r"@[\w.-]+(?:/[\w.-]+)?|[^@\s]+@[^@\s]+")
_USUAL_ROOTS: set[tuple[str, ...]] = {(), ("src",)}
_MOST_RULES = 5000


@dataclass(frozen=True)
class OwnerRule:
    parts: tuple[str, ...]  # of a path from the repository's root; `**` is any number of them
    owners: tuple[str, ...]  # none takes ownership away

    @property
    def is_default(self) -> bool:
        """It names no folder or file."""
        return all(part.startswith("*") for part in self.parts)

    def matches(self, path: tuple[str, ...]) -> bool:
        reached = {0}
        for part in self.parts:
            if part == "**":
                reached = set(range(min(reached), len(path) + 1))
            else:
                reached = {
                    at + 1 for at in reached if at < len(path) and fnmatchcase(path[at], part)
                }
            if not reached:
                return False
        # A folder's rule covers all that is in it, but `docs/*` only its own files.
        return len(path) in reached or self.parts[-1] != "*"


@lru_cache(maxsize=16)
def read_codeowners(text: str) -> tuple[OwnerRule, ...]:
    """A line that GitHub would call invalid is skipped, as it is there."""
    rules = []
    for line in text.removeprefix("\ufeff").splitlines():
        fields = _FIELD.findall(re.split(r"(?:^|\s)#", line, maxsplit=1)[0])
        if not fields or re.search(r"^!|\[", fields[0]):
            continue
        pattern, *owners = fields
        parts = tuple(part for part in pattern.replace("\\ ", " ").split("/") if part)
        if parts and all(map(_OWNER.fullmatch, owners)):
            anchored = "/" in pattern.rstrip("/")
            rules.append(OwnerRule(parts if anchored else ("**", *parts), tuple(owners)))
    return tuple(rules[-_MOST_RULES:])


def rule_for(rules: tuple[OwnerRule, ...], installed: str) -> OwnerRule | None:
    """The last that matches. In the repository, the file may be under a folder such as src."""
    path = tuple(installed.split("/"))
    named = {rule.parts[: rule.parts.index(path[0])] for rule in rules if path[0] in rule.parts}
    roots = {root for root in named if not any("*" in part for part in root)}
    # The rules themselves tell where the package is, if any names it.
    roots = {()} if () in roots else roots or _USUAL_ROOTS
    return next((r for r in reversed(rules) if any(r.matches(root + path) for root in roots)), None)
