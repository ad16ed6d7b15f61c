"""Reads a CODEOWNERS file, and finds who owns a library's installed file."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from pathspec import GitIgnoreSpec

PATHS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")  # GitHub uses the first it finds

_FIELD = re.compile(r"(?:\\ |\S)+")
_OWNER = re.compile(r"@[\w.-]+(?:/[\w.-]+)?|[^@\s]+@[^@\s]+")
_NOT_THE_SOURCE = re.compile(r"(?i)(^|/)(\.|test|doc|example|bench|stub|typing)|\*")
_MOST_RULES = 5000
_MOST_STARS = 8  # more could make a pattern slow


@dataclass(frozen=True)
class OwnerRule:
    pattern: str
    owners: tuple[str, ...]  # none takes ownership away

    @property
    def is_default(self) -> bool:
        """It names no folder or file."""
        return all(part.startswith("*") for part in self.pattern.strip("/").split("/"))

    def matches(self, path: str) -> bool:
        """As in .gitignore, except that `docs/*` covers only that folder's own files."""
        if self.pattern.endswith("/*") and "**" not in self.pattern:
            depth = self.pattern.lstrip("/").count("/")
            return path.count("/") == depth and self._spec.match_file(path)
        return self._spec.match_file(path)

    @cached_property
    def _spec(self) -> GitIgnoreSpec:
        try:
            return GitIgnoreSpec.from_lines([self.pattern])
        except ValueError:
            return GitIgnoreSpec([])


@lru_cache(maxsize=16)
def read_codeowners(text: str) -> tuple[OwnerRule, ...]:
    """A line that GitHub would call invalid is skipped, as it is there."""
    rules = []
    for line in text.removeprefix("\ufeff").splitlines():
        fields = _FIELD.findall(re.split(r"(?:^|\s)#", line, maxsplit=1)[0])
        if not fields or re.search(r"^!|\[", fields[0]):
            continue
        pattern, *owners = fields
        if pattern.count("*") <= _MOST_STARS and all(map(_OWNER.fullmatch, owners)):
            rules.append(OwnerRule(pattern, tuple(owners)))
    return tuple(rules[-_MOST_RULES:])


def rule_for(
    rules: tuple[OwnerRule, ...], installed: str, root: str | None = None
) -> OwnerRule | None:
    """The last that matches. `root` is the package's folder in the repository, such as "src/"."""
    path = (_likely_root(rules, installed.partition("/")[0]) if root is None else root) + installed
    return next((rule for rule in reversed(rules) if rule.matches(path)), None)


def _likely_root(rules: tuple[OwnerRule, ...], package: str) -> str:
    """Without the repository's files, the rules tell: by naming the package, or else `src`."""
    paths = [f"/{rule.pattern.strip('/')}/" for rule in rules if "/" in rule.pattern.rstrip("/")]
    roots = (path[1 : path.index(f"/{package}/") + 1] for path in paths if f"/{package}/" in path)
    named = sorted((root for root in roots if not _NOT_THE_SOURCE.search(root)), key=len)
    return named[0] if named else "src/" * any(r.pattern.strip("/") == "src" for r in rules)
