"""What a run says of an issue in the backlog: fixed, still failing, or neither."""

from collections.abc import Callable

from bot.masking import masked
from bot.repro.evidence import Evidence
from bot.store.results.sweeps import Outcome, Result
from bot.triage.memory_faults import public
from bot.triage.values import Triage

Newest = Callable[[str | None], str | None]

CAUSES = {
    "no_code": "No code to run",
    "not_reproduced": "Did not fail on the reported version",
    "different_error": "Failed another way on the reported version",
    "changed": "Does something else on the newest release",
    "newest_unknown": "Gives no answer on the newest release",
    "newest_not_run": "Could not be run on the newest release",
    "pins": "Caused by the versions of other packages",
    "flaky": "Fails only sometimes",
    "accelerator": "Needs a GPU or TPU",
    "platform": "Needs another platform",
    "network": "Needs the network",
    "files": "Needs files",
    "module": "Needs a module that is not available",
    "fragment": "Only a fragment",
    "limit": "Hit a limit",
    "environment": "No environment could be built",
    "index": "The package index was down",
    "sandbox": "No sandbox",
    "inconclusive": "Inconclusive",
}

# Trouble on this machine, which another try may not meet.
_TEMPORARY_CAUSES = ("environment", "index", "sandbox", "newest_not_run")


def result_of(number: int, triage: Triage, inputs: str, newest: Newest) -> Result:
    evidence = public(masked(triage).evidence) or Evidence("no_code", "there is no code to run")
    outcome, cause, reason = outcome_of(evidence)
    release = evidence.latest_version
    if release is None and evidence.version and evidence.version == newest(evidence.package):
        release = evidence.version
    return Result(
        number=number,
        outcome=outcome,
        cause=cause,
        reason=reason[:500],
        package=evidence.package,
        version=evidence.version,
        release=release,
        fixed_in=evidence.fixed_in if outcome == "fixed" else None,
        inputs=inputs,
    )


def still_valid(result: Result, newest: Newest) -> bool:
    """Whether a stored result can be kept: its cause is lasting, and no new release affects it."""
    if result.cause in (*_TEMPORARY_CAUSES, "module"):  # a checkout may supply the module
        return False
    return result.release is None or newest(result.package) in (result.release, None)


def _commits(evidence: Evidence) -> str:
    main, fix, parts = evidence.main, evidence.fixed_by, []
    verb = {"present": "fails again", "fixed": "passes"}.get(evidence.on_main)
    if main and verb and evidence.on_main != evidence.on_newest:
        parts.append(f"{verb} on {main.name or 'the default branch'}, not yet released")
    parts += [f"the fix is {fix.label}"] if fix else []
    parts += [f"it began with {evidence.broke_by.label}"] if evidence.broke_by else []
    return "".join(f"; {part}" for part in parts)


def outcome_of(evidence: Evidence) -> tuple[Outcome, str, str]:
    """The sweep's outcome for this evidence, the code of its cause, and a sentence."""
    old, new = evidence.version, evidence.latest_version
    if evidence.on_newest == "present":
        both = evidence.verdict == "reproduced" and old != new
        fails = f"Fails on {old} and {new}" if both else f"Fails on {new}"
        if evidence.latest_by_example:
            fails = f"Fails on {old}, and its minimal example on {new}"
        return "still_fails", "reproduced", fails + _commits(evidence)
    if evidence.verdict != "reproduced":
        cause = evidence.obstacle or evidence.verdict
        return "unknown", cause, evidence.reason[:1].upper() + evidence.reason[1:] or CAUSES[cause]
    if evidence.flaky:
        return "unknown", "flaky", "Failed {} of {} runs on {}".format(*evidence.flaky, old)
    if evidence.standing == "pins":
        return "unknown", "pins", f"Fails on {old} only with the reporter's other packages"
    if evidence.status == "fixed":
        since = f"; fixed in {evidence.fixed_in}" if evidence.fixed_in else ""
        return "fixed", "reproduced", f"Fails on {old}, passes on {new}{since}{_commits(evidence)}"
    run = evidence.run_for("latest")
    if run is None or run.obstacle in _TEMPORARY_CAUSES:
        return "unknown", "newest_not_run", f"Fails on {old}; the newest release could not be run"
    detail = run.error.line if run.error else f"it gives {run.gave}" if run.gave else run.reason
    why = "changed" if evidence.status == "changed" else "newest_unknown"
    return "unknown", why, f"Fails on {old}; on {new}: {detail}"
