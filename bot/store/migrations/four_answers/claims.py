"""Takes back each claim of stored evidence that rests on a run which only gave another result."""

from copy import deepcopy

from bot.store.migrations.four_answers import Json

_OTHER_RESULT = "it gave another result than the reported one"
_NO_TEST = "the one that was made passed on a build that may only give another wrong result"


def is_change(judged: Json | None) -> bool:
    """Whether a run that was taken for a pass only gave another result."""
    return bool(
        judged and (judged["verdict"], judged["code"]) == ("not_reproduced", "other_result")
    )


def status_on_newest(evidence: Json) -> str:
    verdict, code = evidence["latest"], evidence.get("latest_code")
    if verdict == "not_reproduced":
        return "changed" if code == "other_result" else "fixed"
    if verdict == "different_error":
        return {"reworded": "present", "api_missing": "unknown"}.get(code or "", "changed")
    return "present" if verdict == "reproduced" else "unknown"


def label_of(commit: Json) -> str:
    return f"#{commit['pull_request']}" if commit["pull_request"] else str(commit["commit"][:10])


def withdraw(evidence: Json) -> bool:
    """Corrects completed evidence in place. True if what was written from it may be untrue."""
    before = deepcopy(evidence)
    if evidence["verdict"] == "reproduced":
        _of_fixes(evidence)
        _of_later_builds(evidence)
        _of_pins(evidence)
        _of_upgrade(evidence)
    _of_earlier_builds(evidence)
    is_untrue = evidence != before or _has_change(evidence)
    made = evidence.get("minimised") or {}
    if is_untrue and made.get("test") and made["test"]["passed_on"]:
        made |= {"test": None, "no_test": _NO_TEST}
    return is_untrue


def _has_change(evidence: Json) -> bool:
    """Whether a build that the comment names as passing did not."""
    named = ("latest", "requested", "nightly", "legacy", "unpinned")
    runs = [run for run in evidence["runs"] if run["purpose"] in named]
    runs += [evidence.get("main"), *evidence.get("pull_requests", ())]
    return any(map(is_change, runs))


def _run_on(evidence: Json, build: str | None) -> Json | None:
    purposes = ("latest", "search", "requested", "main", "commit", "minimal")
    runs = (run for run in evidence["runs"] + evidence["commit_runs"] if run["purpose"] in purposes)
    return next((run for run in runs if (run.get("commit") or run["version"]) == build), None)


def _run_for(evidence: Json, purpose: str) -> Json | None:
    return next((run for run in evidence["runs"] if run["purpose"] == purpose), None)


def _of_later_builds(evidence: Json) -> None:
    """Moves the release and commit of a mere change from `fixed_in` and `fixed_by` to `changes`."""
    main, commit = evidence.get("main"), evidence.get("fixed_by")
    is_released = evidence["latest"] == "not_reproduced"
    if is_released:
        shown_by = _run_on(evidence, evidence["latest_version"]) or {}
        release_changed = status_on_newest(evidence) == "changed"
        changed = release_changed or is_change(_run_on(evidence, evidence["fixed_in"]))
    else:
        is_on_main = main and main["verdict"] == "not_reproduced" and not main["behind"]
        shown_by = (main if is_on_main else _run_for(evidence, "nightly")) or {}
        changed = is_change(shown_by)
    if not changed:
        return
    symptom = evidence["symptom"]
    if symptom and not evidence["changes"] and (is_released or shown_by is main or commit):
        after = shown_by.get("gave") or "another result"
        change = {"statement": symptom["statement"], "before": symptom["shown"], "after": after}
        branch = shown_by.get("name") or shown_by.get("version") or "the default branch"
        evidence["changes"] = [change | {"branch": None if is_released else branch}]
    last = evidence["last_reproducing"] if evidence["fixed_in"] else None
    for change in evidence["changes"]:
        change |= {"version": evidence["fixed_in"], "last_version": last, "commit": commit}
    evidence |= {"fixed_in": None, "last_failing": None, "fixed_by": None}
    _relabel_ranges(evidence, "fix")


def _of_earlier_builds(evidence: Json) -> None:
    """It is no regression if the release before it only gave another result."""
    working, commit = evidence["last_working"], evidence.get("broke_by")
    if working and is_change(_run_on(evidence, working)):
        evidence |= {"broke_in": None, "last_working": None, "before_first": working}
    elif working or status_on_newest(evidence) != "changed":  # else it was sought after the newest
        return
    if commit:
        evidence["commit_notes"].append(f"It gave another result until {label_of(commit)}.")
        evidence["broke_by"] = None
    _relabel_ranges(evidence, "break")


def _relabel_ranges(evidence: Json, of: str) -> None:
    for found in evidence["ranges"]:
        found["of"] = "change" if found["of"] == of else found["of"]


def _of_pins(evidence: Json) -> None:
    if status_on_newest(evidence) == "changed" or is_change(_run_for(evidence, "unpinned")):
        evidence["pins_at_fault"] = False


def _of_upgrade(evidence: Json) -> None:
    """An upgrade is offered only to a release that was seen to be fixed."""
    newest = evidence["latest_version"]
    for fix in [fix for fix in evidence["fixes"] if fix["suggestion"]["source"] == "upgrade"]:
        if status_on_newest(evidence) != "fixed":
            evidence["fixes"].remove(fix)
        elif not evidence["fixed_in"]:
            pin = f"{evidence['package']}=={newest}"
            fix["suggestion"]["requirements"] = [pin]
            fix["diff"] = f"-{evidence['package']}=={evidence['version']}\n+{pin}"
            fix["passed_on"] = [newest]


def _of_fixes(evidence: Json) -> None:
    """A fix is verified only where its last run did more than give another result."""
    for fix in evidence["fixes"]:
        tried = fix.get("summary") or fix["diff"]
        runs = {run["version"]: run for run in evidence["runs"] if run["change"] == tried != ""}
        changed = [version for version in fix["passed_on"] if is_change(runs.get(version))]
        if changed and changed[0] == fix["passed_on"][0]:
            fix |= {"verified": False, "failure": _OTHER_RESULT, "program": None}
            fix |= {"passed_on": [], "failed_on": []}
        elif changed:
            fix |= {"passed_on": fix["passed_on"][:1], "failed_on": changed}
