"""Settles which version of each package the reporter's failure is on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from classifiers.reading.prose import without_quotes
from classifiers.reading.versions.mentions import version_mentions
from classifiers.reading.versions.numbers import Mention, Source
from classifiers.thread import Thread

_CORRECTION = re.compile(r"\b(?:sorry|actually|correction|typo|my (?:bad|mistake)|I meant)\b", re.I)
_BARE_REPLY = re.compile(r"\W*(?:[Ii]t'?s |[Ii]t is )?v?(\d{1,4}\.\d{1,3})\W*")


@dataclass(frozen=True)
class Versions:
    failing: dict[str, str]  # by distribution
    working: str | None  # of the package under test
    regressed: bool  # the working version is the older one


def read_versions(thread: Thread, package: str | None) -> Versions:
    """The versions that the reporter gave; nobody else's comments count."""
    by_name: dict[str, list[Mention]] = {}
    for mention in _mentions(thread, package):
        by_name.setdefault(mention.name, []).append(mention)
    settled = {name: _failing(mentions) for name, mentions in by_name.items()}
    failing = {name: version for name, version in settled.items() if version}
    working = _working(by_name.get(package, ()), failing.get(package)) if package else None
    broken = failing.get(package or "")
    regressed = working is not None and (broken is None or _release(working) < _release(broken))
    return Versions(failing, working, regressed)


def _mentions(thread: Thread, package: str | None) -> list[Mention]:
    """In order of precedence among equally trusted sources."""
    body, *replies = thread.reporter_posts
    title = (
        replace(mention, source=min(mention.source, Source.SENTENCE))
        for mention in version_mentions(thread.title, package)
    )
    mentions = [*version_mentions(body, package), *title]
    for reply in map(without_quotes, replies):
        found = version_mentions(reply, package)
        if package and not found and (bare := _BARE_REPLY.fullmatch(reply[:40])):
            found = [Mention(package, bare[1], Source.GUESSED)]
        if _CORRECTION.search(reply):
            corrections = [m for m in found if m.source >= Source.SENTENCE]
            mentions[:0] = [replace(m, source=Source.FORM) for m in corrections]
        # What they tried later doesn't displace what they first reported.
        mentions += [replace(m, source=min(m.source, Source.COMMAND)) for m in found]
    return mentions


def _failing(mentions: Sequence[Mention]) -> str | None:
    good = {_release(m.version) for m in mentions if m.outcome in ("works", "worked")}
    bad = {_release(m.version) for m in mentions if m.outcome == "fails"}
    # A form's answer yields only when the text both clears it and blames another version.
    least_trusted = Source.FORM + 1 if bad - good else Source.STATED
    cleared = good - bad
    candidates = [
        mention
        for mention in mentions
        if mention.outcome == "fails"
        or (
            mention.outcome is None
            and (mention.source >= least_trusted or not _among(mention.version, cleared))
        )
    ]
    # "On 2.1 it works for lists but not tuples" names the only version that there is.
    candidates = candidates or [mention for mention in mentions if mention.outcome == "works"]
    if not candidates:
        return None
    best = max(candidates, key=lambda mention: (mention.source, mention.outcome == "fails"))
    fuller = (m.version for m in candidates if m.version.startswith(best.version + "."))
    return next(fuller, best.version)


def _among(version: str, releases: set[tuple[int, ...]]) -> bool:
    release = _release(version)
    return release in releases or release[:2] in releases


def _working(mentions: Sequence[Mention], failing: str | None) -> str | None:
    """Of the versions said to work, the nearest below the failing one; else any other."""
    bad = _release(failing) if failing else ()
    good = [
        mention.version
        for mention in mentions
        if mention.outcome in ("works", "worked")
        and not (bad and _same(_release(mention.version), bad))
        and not (bad and _is_stray(mention, bad))
    ]
    older = [version for version in good if _release(version) < bad]
    return max(older, key=_release) if older else next(iter(good), None)


def _is_stray(mention: Mention, failing: tuple[int, ...]) -> bool:
    """A number with no name, and far from the failing version, is something else's."""
    return mention.source == Source.GUESSED and abs(_release(mention.version)[0] - failing[0]) > 2


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.split(r"[^\d.]", version)[0].rstrip(".").split(".")))


def _same(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Equal as far as both go."""
    return all(a == b for a, b in zip(one, other, strict=False))
