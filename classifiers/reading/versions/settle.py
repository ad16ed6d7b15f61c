"""Settles which version of each package the reporter's failure is on."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from classifiers.reading.blocks import visible_text
from classifiers.reading.versions.mentions import plausible, version_mentions
from classifiers.reading.versions.numbers import Mention, Source
from classifiers.reading.versions.replies import in_reply
from classifiers.thread import Thread

_CORRECTION = re.compile(r"\b(?:sorry|actually|correction|typo|my (?:bad|mistake)|I meant)\b", re.I)


@dataclass(frozen=True)
class Versions:
    failing: dict[str, str]  # by distribution
    working: str | None  # of the package under test
    regressed: bool  # the working version is the older one


def read_versions(thread: Thread, package: str | None, unreal: Collection[str] = ()) -> Versions:
    """The versions that the reporter gave; nobody else's comments count.

    `unreal` holds numbers that the package never had, which are passed over.
    """
    by_name: dict[str, list[Mention]] = {}
    for mention in _without_pythons(_mentions(thread, package, unreal), package):
        by_name.setdefault(mention.name, []).append(mention)
    settled = {name: _failing(mentions) for name, mentions in by_name.items()}
    failing = {name: version for name, version in settled.items() if version}
    working = _working(by_name.get(package, ()), failing.get(package)) if package else None
    broken = failing.get(package or "")
    regressed = working is not None and (broken is None or _release(working) < _release(broken))
    return Versions(failing, working, regressed)


def _mentions(thread: Thread, package: str | None, unreal: Collection[str]) -> list[Mention]:
    """In order of precedence among equally trusted sources."""

    def real(found: Iterable[Mention]) -> list[Mention]:
        return [m for m in found if m.name != package or m.version not in unreal]

    body, *replies = thread.reporter_posts
    title = (
        replace(mention, source=min(mention.source, Source.SENTENCE))
        for mention in version_mentions(thread.title, package)
    )
    mentions = real([*version_mentions(body, package), *title])
    for reply in replies:
        said = visible_text(reply, quotes=False)
        given = any(mention.name == package for mention in mentions)
        bare = in_reply(said, package, given) if package else ()
        answers = real(filter(None, map(plausible, bare)))
        found = [*real(version_mentions(reply, package, quotes=False)), *answers]
        if _CORRECTION.search(said):
            corrections = [m for m in found if m.source >= Source.SENTENCE or m in answers]
            mentions[:0] = [replace(m, source=Source.FORM) for m in corrections]
        # What they tried later doesn't displace what they first reported.
        mentions += [replace(m, source=min(m.source, Source.COMMAND)) for m in found]
    return mentions


def _without_pythons(mentions: Sequence[Mention], package: str | None) -> list[Mention]:
    """A bare number is not the library's where the report gives it as Python's."""
    pythons = {m.version for m in mentions if m.name == "python"}
    pythons |= {".".join(version.split(".")[:2]) for version in pythons}
    return [m for m in mentions if m.named or m.name != package or m.version not in pythons]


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
    if best.name != "python" and (best.source, best.outcome) == (Source.SENTENCE, None):
        # "On 1.5: this. On 1.6: that." Of two that are only compared, the later is complained of.
        compared = [m for m in candidates if m.source == best.source and _is_final(m.version)]
        best = max([best, *compared], key=lambda mention: _release(mention.version))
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
    reach = max(2, failing[0] // 3)  # some libraries have a new major version every year
    return (
        mention.source == Source.GUESSED and abs(_release(mention.version)[0] - failing[0]) > reach
    )


def _is_final(version: str) -> bool:
    return version.replace(".", "").isdigit()


def _release(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.split(r"[^\d.]", version)[0].rstrip(".").split(".")))


def _same(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Equal as far as both go."""
    return all(a == b for a, b in zip(one, other, strict=False))
