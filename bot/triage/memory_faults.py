"""Keeps what would help to exploit a memory fault out of public view."""

import re
from dataclasses import replace

from bot.repro.evidence import Evidence, Fix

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
    """The evidence that may be posted: of a memory fault, no minimal example, commit or place."""
    if evidence is None or not has_memory_fault(evidence):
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


def _tells_nothing(fix: Fix) -> bool:
    is_patch = fix.nature == "library" and not fix.suggestion.requirements
    return not is_patch and fix.suggestion.source != "search"
