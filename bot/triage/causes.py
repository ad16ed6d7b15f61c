"""What runs showed of a report's cause, and what that says of two reports."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from packaging.version import InvalidVersion, Version
from pydantic import TypeAdapter, ValidationError

from bot.masking import masked
from bot.repro.evidence import Evidence, Fix
from bot.repro.fixes.testing import STILL_FAILS
from bot.store.core import Database
from bot.store.results import causes
from bot.triage.memory_faults import public
from classifiers.duplicates.link import Basis, Relation
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.places import call_of

_SAME_FILES = 0.6  # of those that either reached

_FOR_ONE_REPORT = ("upgrade", "downgrade", "search", "model")

Finding = tuple[Relation, Basis, str]


@dataclass(frozen=True)
class VerifiedFix:
    suggestion: Suggestion  # as it can be tried on another report
    summary: str
    in_library: bool


@dataclass(frozen=True)
class Cause:
    package: str
    place: str | None = None  # where the library raised
    files: tuple[str, ...] = ()  # that it ran, where it raised nothing
    fails_on: tuple[str, ...] = ()  # releases
    broke_in: str | None = None
    fixed_in: str | None = None
    broke_by: str | None = None  # full hashes
    fixed_by: str | None = None
    not_fixed_by: tuple[str, ...] = ()
    patch: str | None = None  # a digest of the change to the library that made it pass
    failed_patches: tuple[str, ...] = ()
    fixes: tuple[VerifiedFix, ...] = ()

    @property
    def name(self) -> str:
        """Equal for reports that the runs show to share a cause. Empty if they show none."""
        names = (
            self.fixed_by and f"Fixed by commit {self.fixed_by[:10]}",
            self.broke_by and f"Broke with commit {self.broke_by[:10]}",
            self.patch and f"Mended by library patch {self.patch[:6]}",
            self.broke_in and f"Broke in {self.broke_in}",
            self.fixed_in and f"Fixed in {self.fixed_in}",
        )
        return next(filter(None, names), "")


_CAUSE = TypeAdapter(Cause)


def cause_of(evidence: Evidence | None) -> Cause | None:
    """What the runs show of the cause. None unless the reporter's code failed every time.

    Causes are named in comments, so this holds only what may be public.
    """
    evidence = masked(public(evidence))
    if not evidence or evidence.verdict != "reproduced" or evidence.flaky or not evidence.package:
        return None
    call = call_of(evidence.error) if evidence.error else None
    tried = [fix for fix in evidence.fixes if fix.tested_on == "report"]
    patches = [fix for fix in tried if fix.is_patch]
    plain = (run for run in evidence.runs if run.purpose in ("reported", "latest", "search"))
    return Cause(
        evidence.package,
        str(call.raised) if call else None,
        evidence.files,
        tuple(dict.fromkeys(run.version for run in plain if run.status == "present")),
        evidence.broke_in,
        evidence.fixed_in,
        evidence.broke_by.commit if evidence.broke_by else None,
        evidence.fixed_by.commit if evidence.fixed_by else None,
        evidence.not_fixed_by,
        next((_digest(fix) for fix in patches if fix.verified), None),
        tuple(_digest(fix) for fix in patches if fix.failure == STILL_FAILS),
        tuple(
            _portable(f) for f in tried if f.verified and f.suggestion.source not in _FOR_ONE_REPORT
        ),
    )


def compare(ours: Cause, theirs: Cause) -> Finding | None:
    """How two causes relate, or None if the runs don't say. `candidate` means that they differ."""
    if ours.package != theirs.package:
        return None
    if ours.fixed_by and ours.fixed_by == theirs.fixed_by:
        return "duplicate", "commit", f"Fixed by the same commit ({ours.fixed_by[:10]}) as"
    if ours.patch and ours.patch == theirs.patch:
        return "duplicate", "patch", "One patch to the library makes this pass, and also"
    if difference := _difference(ours, theirs):
        return "candidate", "refuted", f"Runs show another cause ({difference}) than that of"
    if ours.broke_by and ours.broke_by == theirs.broke_by:
        relation: Relation = "duplicate" if _same_place(ours, theirs) else "related"
        return relation, "commit", f"Broke with the same commit ({ours.broke_by[:10]}) as"
    if _same_place(ours, theirs):
        if ours.broke_in and ours.broke_in == theirs.broke_in:
            return "related", "release", f"Fails at the same place, since {ours.broke_in}, as"
        if ours.fixed_in and ours.fixed_in == theirs.fixed_in:
            return "related", "release", f"Fails at the same place, until {ours.fixed_in}, as"
    return None


def record_cause(
    db: Database, repo: str, number: int, source: causes.Source, evidence: Evidence | None
) -> None:
    cause = cause_of(evidence)
    document = _CAUSE.dump_python(cause, mode="json") if cause else None
    causes.save_cause(db, repo, number, source, document)


def stored_causes(db: Database, repo: str) -> dict[int, Cause]:
    return read_causes(causes.all_causes(db, repo))


def read_causes(found: Iterable[tuple[int, dict[str, Any]]]) -> dict[int, Cause]:
    """Of an issue's triage and its sweep, the one that knows more."""
    read: dict[int, Cause] = {}
    for number, document in found:
        try:
            cause = _CAUSE.validate_python(document)
        except ValidationError:  # another release stored it
            continue
        read[number] = max(read.get(number, cause), cause, key=_facts)
    return read


def _facts(cause: Cause) -> int:
    return sum(map(bool, vars(cause).values()))


def _difference(ours: Cause, theirs: Cause) -> str | None:
    for what, one, other in (
        ("the release that broke it", ours.broke_in, theirs.broke_in),
        ("the release that fixed it", ours.fixed_in, theirs.fixed_in),
        ("the commit that broke it", ours.broke_by, theirs.broke_by),
        ("the commit that fixed it", ours.fixed_by, theirs.fixed_by),
    ):
        if one and other and one != other:
            return f"{what} differs"
    if theirs.fixed_by in ours.not_fixed_by or theirs.patch in ours.failed_patches:
        return "its fix does not help here"
    if _fails_outside(ours, theirs) or _fails_outside(theirs, ours):
        return "they fail on different releases"
    return None


def _fails_outside(one: Cause, other: Cause) -> bool:
    """Whether `one` was seen to fail before `other` broke, or after it was fixed."""
    try:
        return any(
            (other.broke_in and version < Version(other.broke_in))
            or (other.fixed_in and version >= Version(other.fixed_in))
            for version in map(Version, one.fails_on)
        )
    except InvalidVersion:
        return False


def _same_place(ours: Cause, theirs: Cause) -> bool:
    if ours.place or theirs.place:
        return ours.place == theirs.place
    shared, either = {*ours.files} & {*theirs.files}, {*ours.files, *theirs.files}
    return bool(shared) and len(shared) >= _SAME_FILES * len(either)


def _digest(fix: Fix) -> str:
    """Of the changed lines alone, since their numbers and surroundings differ by release."""
    lines = (line for line in fix.diff.splitlines() if line.startswith(("+", "-")))
    return hashlib.sha256("\n".join("".join(line.split()) for line in lines).encode()).hexdigest()


def _portable(fix: Fix) -> VerifiedFix:
    suggestion = Suggestion(diff=fix.diff) if fix.is_patch else fix.suggestion
    return VerifiedFix(suggestion, fix.brief, fix.is_patch)
