"""What tags and commit messages say: versions, pull requests and the origin of a backport."""

import re
from collections.abc import Iterable
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from bot.repro.commits.git import Entry
from bot.repro.findings import Commit
from classifiers.reading.distributions import canonical, modules_of

_TAG = re.compile(r"(?:(.*?)[-_/@])??[vV]?(\d+(?:[._]\d+)*(?:[-.]?[a-z]+\.?\d*)?)")
_MERGE = re.compile(r"Merge pull request #(\d{1,9})\b")
_SQUASHED = re.compile(r"\s*\(#(\d{1,9})\)\.?$")
# Copybara and ghstack name the pull request by its address, which may be another repository's.
_IMPORTED = re.compile(
    r"(?m)^(?:Imported from GitHub PR|Pull Request resolved:) \S*/([\w.-]+)/pull/(\d{1,9})\b"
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


def described(entry: Entry, package: str = "") -> Commit:
    """A commit with its own pull request, if its message names one of `package`'s repository.

    A merge takes the title of its pull request, which GitHub puts in the message's body.
    """
    subject, *body = [line.strip() for line in entry.message.split("\n") if line.strip()] or [""]
    if merge := _MERGE.match(subject):
        return Commit(entry.hash, int(merge[1]), (body[0] if body else subject)[:200])
    if imported := _IMPORTED.search(entry.message):
        is_ours = canonical(imported[1]) in (package, f"py{package}", f"python-{package}")
        title = re.sub(r"^PR #\d+: ", "", _SQUASHED.sub("", subject))
        return Commit(entry.hash, int(imported[2]) if is_ours else None, title[:200])
    number = _SQUASHED.search(subject)
    return Commit(entry.hash, int(number[1]) if number else None, _SQUASHED.sub("", subject)[:200])


def pulls_within(merge: Entry, merged: Iterable[Entry]) -> set[int]:
    """The pull requests that a merge gathers, if it is of a whole branch of them.

    A single number in a contributor's branch names an issue or a review, and a far lower one is
    a fork's. Neither takes the place of the merge's own.
    """
    own = described(merge).pull_request or 0
    numbers = {n for each in merged if (n := described(each).pull_request) and n > own / 2} - {own}
    return numbers if len(numbers) > 1 or not own else set()


def is_origin_of(backport: Iterable[Entry], entry: Entry) -> bool:
    """Whether a backport's commits name this one, its pull request or its title."""
    original = described(entry)
    return any(
        any(entry.hash.startswith(picked) for picked in _PICKED.findall(each.message))
        or str(original.pull_request) in re.findall(r"(?:#|backport-)(\d+)", each.message)
        or _DECORATION.sub("", described(each).title) == original.title
        for each in backport
    )
