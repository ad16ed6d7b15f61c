"""Keeps what would help to exploit a memory fault out of public view."""

import re
from dataclasses import replace

from bot.repro.evidence import Evidence, Fix, Review

_SIGNALS = ("SIGSEGV", "SIGBUS", "SIGILL")
# What the allocator, the stack protector or a sanitiser says before it aborts.
_CORRUPTION = re.compile(
    r"double free|corrupt|(free|malloc|realloc|munmap_chunk)\(\): |smashing|buffer overflow"
    r"|Sanitizer|tcmalloc.*invalid"
)


def has_memory_fault(evidence: Evidence) -> bool:
    """Whether any run, on any build, died of one."""
    return any(
        run.error.type in _SIGNALS
        or (run.error.type == "SIGABRT" and _CORRUPTION.search(run.error.message + run.output))
        for run in (*evidence.runs, *evidence.commit_runs)
        if run.error
    )


def public(evidence: Evidence | None) -> Evidence | None:
    """What may be posted: no model's patch, and of a memory fault no example, commit or place."""
    if evidence is None:
        return None
    fixes = tuple(f for f in evidence.fixes if not (f.is_patch and f.suggestion.source == "model"))
    evidence = evidence if fixes == evidence.fixes else replace(evidence, fixes=fixes)
    if not has_memory_fault(evidence):
        return evidence
    return replace(
        evidence,
        minimised=None,
        diagnosis=None,
        broke_by=None,
        fixed_by=None,
        ranges=(),
        commit_runs=(),
        commit_notes=(),
        not_fixed_by=(),
        files=(),
        changes=tuple(replace(change, commit=None) for change in evidence.changes),
        fixes=tuple(filter(_tells_nothing, evidence.fixes)),
    )


def public_review(review: Review) -> Review:
    """Which other inputs crash is not for everyone either."""
    if not review.partial or not (review.before or "").startswith((*_SIGNALS, "SIGABRT")):
        return review
    return replace(review, partial=(), reason="it is partial: other input still fails")


def _tells_nothing(fix: Fix) -> bool:
    return not fix.is_patch and fix.suggestion.source not in ("search", "model")
