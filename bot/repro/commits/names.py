"""What tags and commit messages say: versions, pull requests and the origin of a backport."""

import re
from collections.abc import Iterable
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from bot.repro.commits.findings import Commit
from bot.repro.commits.git import Entry
from classifiers.reading.distributions import canonical, modules_of

_TAG = re.compile(r"(?:(.*?)[-_/@])??[vV]?(\d+(?:[._]\d+)*(?:[-.]?[a-z]+\.?\d*)?)")
_MERGE = re.compile(r"Merge pull request #(\d{1,9})\b")
_SQUASHED = re.compile(r"\s*\(#(\d{1,9})\)\.?$")
_TRAILER = re.compile(
    r"(?m)^(?:PR #|Pull Request resolved: \S+/pull/|Merging this change closes #)(\d{1,9})\b"
)
_PICKED = re.compile(r"cherry[- ]picked from commit ([0-9a-f]{7,64})")
_DECORATION = re.compile(
    r"(?i)^(\[[^]]*\] *|backport( PR)? #\d+( on branch \S+)?:? *)+|\s*\(#\d+\)"
)


def release_tags(tags: Iterable[str], package: str) -> dict[Version, str]:
    """Reads `1.2`, `v1.2`, `release-1.2` and `NAME-1.2`, and leaves a sibling package's tags."""
    own = {canonical(package), *map(canonical, modules_of(package))}
    found: dict[Version, str] = {}
    for tag in sorted(tags, key=len, reverse=True):
        match = _TAG.fullmatch(tag)
        prefix = canonical(match[1] or "") if match else None
        if match and prefix in (*own, "", "release", "releases", "rel", "version"):
            with suppress(InvalidVersion):
                found.setdefault(Version(match[2].replace("_", ".")), tag)
    return found


def described(entry: Entry) -> Commit:
    """A merge takes the title of its pull request, which GitHub puts in the message's body."""
    subject, *body = [line.strip() for line in entry.message.split("\n") if line.strip()] or [""]
    if merge := _MERGE.match(subject):
        return Commit(entry.hash, int(merge[1]), (body[0] if body else subject)[:200])
    number = _SQUASHED.search(subject) or _TRAILER.search(entry.message)
    return Commit(entry.hash, int(number[1]) if number else None, _SQUASHED.sub("", subject)[:200])


def is_origin_of(backport: Iterable[Entry], entry: Entry) -> bool:
    """Whether a backport's commits name this one, its pull request or its title."""
    original = described(entry)
    return any(
        any(entry.hash.startswith(picked) for picked in _PICKED.findall(each.message))
        or str(original.pull_request) in re.findall(r"(?:#|backport-)(\d+)", each.message)
        or _DECORATION.sub("", described(each).title) == original.title
        for each in backport
    )
