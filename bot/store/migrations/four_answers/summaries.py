"""The lines that lists show of a reproduced report, from its corrected evidence."""

from bot.store.migrations.four_answers import Json
from bot.store.migrations.four_answers.claims import label_of, status_on_newest

_TESTED_ON = {"report": "the reporter's code", "example": "the bot's own example"}


def inbox_line(triage: Json) -> tuple[str, str]:
    """Its group in the inbox, and the finding."""
    assessment, evidence = triage["assessment"], triage["evidence"]
    old, new, status = evidence["version"], evidence["latest_version"], status_on_newest(evidence)
    span = old if status != "present" else f"{old}, the newest release"
    span = f"{old} and on {new}, the newest release" if status == "present" and old != new else span
    if evidence["pins_at_fault"]:
        return "usage", f"Passes on {old} without the reporter's other package versions"
    if status == "fixed":
        since = f"fixed in {evidence['fixed_in']}" if evidence["fixed_in"] else f"passes on {new}"
        return "fixed", f"Fails on {old}; {since}"
    if status != "unknown" and (branch := _fixed_branch(evidence)):
        return "fixed", f"Fails on {span}; passes on {branch}"
    if evidence["broke_in"]:
        return "regression", f"Broke in {evidence['broke_in']}; fails on {span}"
    if claim := _claimed_regression(assessment):
        return "regression", f"{claim}; the failure reproduces"
    for fix in evidence["fixes"]:
        if fix["verified"] and fix["nature"] == "usage":
            return "usage", f"A correction passed on {_TESTED_ON[fix['tested_on'] or 'example']}"
    if status == "present":
        return "reproduced", f"Fails on {span}"
    for link in assessment["related"]:
        if link["relation"] == "duplicate":
            place = "" if link["repo"] == assessment["repo"] else link["repo"]
            return "duplicate", f"{link['why']} {place}#{link['number']}"
    if status == "changed":
        return "unsure", f"Fails on {old}; does something else on {new}"
    return "unsure", f"Fails on {old}; no clear result on the newest release"


def sweep_line(evidence: Json) -> tuple[str, str, str] | None:
    """The sweep's outcome, cause and reason. None where they were no claim of a result."""
    old, new, status = evidence["version"], evidence["latest_version"], status_on_newest(evidence)
    named = {"the fix is": evidence.get("fixed_by"), "it began with": evidence.get("broke_by")}
    commits = [f"{words} {label_of(commit)}" for words, commit in named.items() if commit]
    if status == "present":
        branch = _fixed_branch(evidence)
        parts = [f"Fails on {old} and {new}" if old != new else f"Fails on {new}"]
        parts += [f"passes on {branch}, not yet released"] if branch else []
        return "still_fails", "reproduced", "; ".join(parts + commits)
    if evidence["latest"] != "not_reproduced" or evidence["pins_at_fault"]:
        return None
    if status == "fixed":
        parts = [f"Fails on {old}, passes on {new}"]
        parts += [f"fixed in {evidence['fixed_in']}"] if evidence["fixed_in"] else []
        return "fixed", "reproduced", "; ".join(parts + commits)
    return "unknown", "changed", f"Fails on {old}; on {new}: it gives another result"


def _fixed_branch(evidence: Json) -> str | None:
    main = evidence.get("main")
    if not main or main["behind"] or main["verdict"] != "not_reproduced":
        return None
    return None if main["code"] == "other_result" else main["name"] or "the default branch"


def _claimed_regression(assessment: Json) -> str | None:
    report = assessment["report"]
    if report["working_version"]:
        return f"Said to have worked on {report['working_version']}"
    if "regression" in report["topics"] and assessment["kind"] == "bug":
        return "Said to have worked before"
    for link in assessment["related"]:
        if link["possible_regression"] and link["relation"] != "candidate":
            return f"Like #{link['number']}, which was fixed"
    return None
