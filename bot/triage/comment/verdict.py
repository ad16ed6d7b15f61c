"""The opening: what happened when the reporter's own code ran."""

from bot.repro.evidence import MODEL, Evidence
from bot.repro.findings import RunRecord
from bot.repro.verdicts.clearing import is_release_of
from bot.triage.comment.changes import before_and_after
from bot.triage.comment.markdown import block, plain, span
from bot.triage.comment.results import outcome, what_it_did
from bot.triage.values import Assessment

_OTHERS = ("legacy", "nightly", "requested")
_CHOSEN_BY = {
    "date": "the newest release when this was filed",
    "rule": "a release known for this error",
}


def verdict(assessment: Assessment, evidence: Evidence | None) -> str | None:
    if evidence is None or evidence.verdict in ("no_code", "not_runnable") or evidence.doubt:
        return None
    where = _where(assessment, evidence)
    if evidence.verdict == "reproduced":
        paragraphs = _reproduced(assessment, evidence, where)
    elif evidence.verdict == "not_reproduced":
        paragraphs = [f"**Not reproduced** on {where}: {plain(evidence.reason)}."]
        if evidence.printed and assessment.report.error is None:
            paragraphs += ["It printed:", block(evidence.printed, most_lines=8)]
    else:
        how = "another way than the report shows" if assessment.report.error else "like this"
        failure = evidence.error.line if evidence.error else evidence.reason
        paragraphs = [f"**Your code fails {how}** on {where}:", block(failure, most_lines=6)]
    if evidence.verdict != "reproduced" and evidence.latest == "reproduced":
        paragraphs.append(f"It does happen as reported on {_newest(evidence)}.")
    others = {(run.purpose, run.version): run for run in evidence.runs if run.purpose in _OTHERS}
    paragraphs.append(" ".join(_other_run(run, evidence) for run in others.values()))
    return "\n\n".join(filter(None, paragraphs))


def _newest(evidence: Evidence) -> str:
    return f"{evidence.latest_version}, the newest release"


def _where(assessment: Assessment, evidence: Evidence) -> str:
    where = f"{plain(evidence.package or '')} {evidence.version}"
    named = assessment.report.versions.get(evidence.package or "")
    if evidence.version == evidence.latest_version:
        where += ", the newest release"
    elif evidence.chosen_by:
        where += f" ({_CHOSEN_BY[evidence.chosen_by]})"
    if named and not is_release_of(evidence.version or "", named):
        where += f" (the nearest to {span(named)} that I can install)"
    return where


def _reproduced(assessment: Assessment, evidence: Evidence, where: str) -> list[str]:
    opening = (
        f"I get this error too, on {where}" if evidence.deliberate else f"**Reproduced** on {where}"
    )
    if evidence.code_by == MODEL:
        opening += f", with code that {MODEL} wrote"
    elif evidence.code_by:
        opening += f", with the code in {plain(evidence.code_by)}'s reply"
    if evidence.stand_in:
        opening += f", with {evidence.stand_in}"
    elif evidence.guessed and evidence.repairs and not evidence.code_by:
        opening += ", after the repairs listed below"
    if evidence.flaky:
        opening += f", though only in {evidence.flaky[0]} of {evidence.flaky[1]} runs"
    sentences = [opening + _on_newest(evidence)]
    if "accelerator" in assessment.report.topics:
        sentences.append("It also happens on a CPU: I used no GPU.")
    if evidence.code == "hang":
        sentences.append(f"I stopped the run: {plain(evidence.reason)}.")
    symptom, change = evidence.symptom, next(iter(evidence.changes), None)
    if change and symptom and (symptom.kind == "result" or evidence.status == "changed"):
        seen = before_and_after(change, evidence)
    else:
        seen = what_it_did(symptom) if symptom else ""
    return [" ".join([*sentences, _on_earlier(evidence)]).strip(), seen]


def _on_newest(evidence: Evidence) -> str:
    """Completes the opening sentence."""
    newest, run = _newest(evidence), evidence.run_for("latest")
    if evidence.latest_version in (None, evidence.version):
        return "."
    if evidence.status == "fixed":
        return ". " + _fixed(evidence, newest)
    if evidence.latest == "reproduced":
        what = (
            "its minimal example still fails" if evidence.latest_by_example else "it still happens"
        )
        return f", and {what} on {newest}."
    how = f": {span(run.error.line)}" if run and run.error else ""
    if evidence.status == "present":
        return f". On {newest}, it fails with another message{how}."
    if evidence.api_removed:
        last = evidence.last_reproducing
        until = f" The last release that reproduces it is {last}." if last else ""
        return f". It uses something that {newest}, no longer has{how}.{until}"
    if evidence.status == "unknown" or run is None:
        return f". I could not tell on {newest}{f': {plain(run.reason)}' if run else ''}{how}."
    if evidence.latest == "different_error":
        return f". On {newest}, it fails differently{how or f': {plain(run.reason)}'}."
    first = evidence.changes[0].version if evidence.changes else None
    wanted = evidence.symptom and evidence.symptom.expected
    what = "another result, though not the one that the report shows as expected"
    since = f" It changed in {first}." if first else ""
    return f". **On {newest}, it gives {what if wanted else 'another result'}.**{since}"


def _fixed(evidence: Evidence, newest: str) -> str:
    first, last = evidence.fixed_in, evidence.last_failing or evidence.last_reproducing
    if evidence.pins_at_fault:
        return (
            f"It depends on your versions of other packages: {evidence.version} passes with the "
            f"dependencies of its own time, and so does {newest}."
        )
    if evidence.api_added:
        since = f"from {first} on, it runs" if first else f"it runs on {newest}"
        return f"The code uses something that {evidence.version} does not have yet: **{since}**."
    passes = "gives the expected result" if evidence.latest_code == "expected" else "passes"
    if first is None:
        return f"**It {passes} on {newest}.**"
    also = "" if first == evidence.latest_version else f", as does {newest}"
    fails = "fails" if last == evidence.last_reproducing else "fails in another way"
    return f"**Fixed in {first}**: {last} {fails} and {first} {passes}{also}."


def _on_earlier(evidence: Evidence) -> str:
    """What the releases before the reported one did."""
    broke, first = evidence.broke_in, evidence.first_reproducing
    if broke:
        said = f"It is a **regression in {broke}**: {evidence.last_working} passes."
        run = evidence.run_on(broke)
        if run and run.status == "changed":
            how = "result" if run.code == "other_result" else "error"
            said = f"It is a **regression**: {evidence.last_working} passes, and it first fails, "
            said += f"with another {how}, at {broke}."
        return said
    if evidence.before_first and (run := evidence.run_on(evidence.before_first)):
        return f"It has done so since {first}; on {run.version}, {outcome(run)}."
    return f"It happens as far back as {first}." if first not in (None, evidence.version) else ""


def _other_run(run: RunRecord, evidence: Evidence) -> str:
    """One on the nightly, in a legacy mode, or on a release that a maintainer asked for."""
    where = {
        "legacy": f"With {evidence.legacy or 'its legacy mode'} on {run.version}",
        "nightly": f"On the nightly, {run.version}",
    }.get(run.purpose, f"On {run.version}, as asked")
    return f"{where}, {outcome(run)}."


def why_not_run(evidence: Evidence | None) -> str | None:
    """Why the code gave no verdict. It is only added to a comment, and hides internal errors."""
    if evidence is None or evidence.verdict != "not_runnable":
        return None
    if evidence.obstacle in ("sandbox", "environment") and evidence.version is None:
        return "I have not run your code: I could not set up its environment."
    if evidence.version is None:
        return f"I have not run your code: {plain(evidence.reason)}."
    if evidence.error and not evidence.stand_in and evidence.obstacle != "platform":
        return f"I could not run your code through: {plain(evidence.reason)}."
    where = f"{plain(evidence.package or '')} {evidence.version}"
    return f"My run of your code on {where} was inconclusive: {plain(evidence.reason)}."
