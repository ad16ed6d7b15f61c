"""The opening: what happened when the reporter's own code ran."""

from bot.repro.evidence import Evidence, RunRecord
from bot.repro.reasons import Reason
from bot.repro.verdicts.clearing import is_release_of
from bot.triage.comment.changes import before_and_after
from bot.triage.comment.markdown import block, plain, span
from bot.triage.values import Assessment
from bot.triage.wording import outcome

_CHOSEN_BY = {
    "date": "the newest release when this was filed",
    "rule": "a release known for this error",
}


def verdict(assessment: Assessment, evidence: Evidence | None) -> str | None:
    if evidence is None or evidence.verdict in ("no_code", "not_runnable"):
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
        whose = "Your code, after the repairs listed below," if evidence.guessed else "Your code"
        failure = evidence.error.line if evidence.error else evidence.reason
        paragraphs = [f"**{whose} fails {how}** on {where}:", block(failure, most_lines=6)]
    if evidence.verdict != "reproduced" and evidence.latest == "reproduced":
        paragraphs.append(f"It does happen as reported on {_newest(evidence)}.")
    others = (run for run in evidence.runs if run.purpose in ("legacy", "nightly", "requested"))
    paragraphs.append(" ".join(_other_run(run, evidence) for run in others))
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
    opening = f"**Reproduced** on {where}"
    if evidence.stand_in:
        opening += f", with {evidence.stand_in}"
    elif evidence.guessed and evidence.repairs:
        opening += ", after the repairs listed below"
    if evidence.flaky:
        opening += f", though only in {evidence.flaky[0]} of {evidence.flaky[1]} runs"
    sentences = [opening + _on_newest(evidence)]
    if "accelerator" in assessment.report.topics:
        sentences.append("It also happens on a CPU: I used no GPU.")
    reported, seen = assessment.report.error, evidence.error
    if seen and (reported is None or reported.signature != seen.signature):
        sentences.append(f"The error on {evidence.version}: {span(seen.line, 200)}.")
    elif evidence.code == "hang":
        sentences.append(f"I stopped the run: {plain(evidence.reason)}.")
    if evidence.broke_in:
        passes = "gives another result" if evidence.code == "result" else "passes"
        what = "It **changed in" if evidence.code == "result" else "It is a **regression in"
        sentences.append(f"{what} {evidence.broke_in}**: {evidence.last_working} {passes}.")
    shown = evidence.changes[:1] if evidence.code == "result" else ()
    return [" ".join(sentences), *(before_and_after(change, evidence) for change in shown)]


def _on_newest(evidence: Evidence) -> str:
    """Completes the opening sentence."""
    newest, run = _newest(evidence), evidence.run_for("latest")
    if evidence.latest_version in (None, evidence.version):
        return "."
    if evidence.latest == "reproduced":
        what = (
            "its minimal example still fails" if evidence.latest_by_example else "it still happens"
        )
        return f", and {what} on {newest}."
    if evidence.latest == "not_reproduced":
        return ". " + _gone(evidence, newest)
    if evidence.latest == "different_error" and run:
        how = span(run.error.line) if run.error else plain(run.reason)
        if run.code == "reworded":
            return (
                f". On {newest}, it fails with another message" + f": {how}" * bool(run.error) + "."
            )
        if not evidence.api_removed:
            return f". On {newest}, it fails differently: {how}."
        last = evidence.last_reproducing
        until = f" The last release that reproduces it is {last}." if last else ""
        return (
            f". It uses something that {newest}, no longer has"
            + f": {how}" * bool(run.error)
            + f".{until}"
        )
    why = run.reason if run and run.verdict == "not_runnable" else ""
    if run and not why and evidence.latest_code:
        why = str(Reason(evidence.latest_code, evidence.stand_in or ""))
    return f". I could not tell on {newest}" + f": {plain(why)}" * bool(why) + "."


def _gone(evidence: Evidence, newest: str) -> str:
    """Only an error that is gone, or the expected result, is called fixed."""
    first, last = evidence.fixed_in, evidence.last_reproducing
    if evidence.pins_at_fault:
        return (
            f"It depends on your versions of other packages: {evidence.version} passes with the "
            f"dependencies of its own time, and so does {newest}."
        )
    if evidence.latest_code == "other_result":
        since = f" It changed in {first}." if first else ""
        return f"**It no longer gives that result on {newest}.**{since}"
    if evidence.api_added:
        since = f"from {first} on, it runs" if first else f"it runs on {newest}"
        return f"The code uses something that {evidence.version} does not have yet: **{since}**."
    passes = "gives the expected result" if evidence.latest_code == "expected" else "passes"
    if first is None:
        return f"**It {passes} on {newest}.**"
    if evidence.latest_code == "expected":
        return f"**Fixed**: it {passes} on {newest}. The result changed in {first}."
    also = "" if first == evidence.latest_version else f", as does {newest}"
    return f"**Fixed in {first}**: {last} fails and {first} passes{also}."


def _other_run(run: RunRecord, evidence: Evidence) -> str:
    """One on the nightly, in a legacy mode, or on a release that a maintainer asked for."""
    where = {
        "legacy": f"With {evidence.legacy or 'its legacy mode'} on {run.version}",
        "nightly": f"On the nightly, {run.version}",
    }.get(run.purpose, f"On {run.version}, as asked")
    differs = run.verdict == "different_error"
    unclear = "it fails differently" if differs else f"I could not tell: {plain(run.reason)}"
    return f"{where}, {outcome(run.verdict, run.code) or unclear}."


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
