"""The opening: what happened when the reporter's own code ran."""

from bot.repro.evidence import Evidence, Observation
from bot.repro.verdicts.clearing import is_release_of
from bot.triage.comment.markdown import block, plain, span
from bot.triage.values import Assessment
from classifiers.reading.findings import Failure


def error_text(error: Failure) -> str:
    return f"{error.type}: {error.message}" if error.message else error.type


def verdict(assessment: Assessment, evidence: Evidence | None) -> str | None:
    if evidence is None or evidence.verdict in ("no_code", "not_runnable"):
        return None
    where = _where(assessment, evidence)
    if evidence.verdict == "reproduced":
        paragraphs = [_reproduced(assessment, evidence, where)]
    elif evidence.verdict == "not_reproduced":
        paragraphs = [f"**Not reproduced** on {where}: {plain(evidence.reason)}."]
        if evidence.printed and assessment.report.error is None:
            paragraphs += ["It printed:", block(evidence.printed, most_lines=8)]
    else:
        how = "another way than the report shows" if assessment.report.error else "like this"
        paragraphs = [f"**Your code fails {how}** on {where}:", _outcome(evidence)]
    if evidence.verdict != "reproduced" and evidence.latest == "reproduced":
        paragraphs.append(
            f"It does fail as reported on {evidence.latest_version}, the newest release."
        )
    paragraphs.append(" ".join(map(_other_run, _other_runs(evidence))))
    return "\n\n".join(filter(None, paragraphs))


def _where(assessment: Assessment, evidence: Evidence) -> str:
    where = f"{plain(evidence.package or '')} {evidence.version}"
    named = assessment.report.versions.get(evidence.package or "")
    if evidence.version == evidence.latest_version:
        where += ", the newest release"
    if named and not is_release_of(evidence.version or "", named):
        where += f" (the nearest to {span(named)} that I can install)"
    return where


def _outcome(evidence: Evidence) -> str:
    text = error_text(evidence.error) if evidence.error else evidence.reason
    return block(text, most_lines=6)


def _reproduced(assessment: Assessment, evidence: Evidence, where: str) -> str:
    opening = f"**Reproduced** on {where}"
    if evidence.stand_in:
        opening += f", with {evidence.stand_in}"
    elif evidence.guessed and evidence.repairs:
        opening += ", after the repairs listed below"
    if evidence.flaky:
        opening += f", though only in {evidence.flaky[0]} of {evidence.flaky[1]} runs"
    sentences = [opening + _on_newest(evidence)]
    reported, seen = assessment.report.error, evidence.error
    if seen and (reported is None or reported.signature != seen.signature):
        sentences.append(f"The error on {evidence.version}: {span(error_text(seen), 200)}.")
    elif seen is None and "finished" in evidence.reason:
        sentences.append(f"I stopped the run: {plain(evidence.reason)}.")
    if evidence.broke_in:
        sentences.append(
            f"It is a **regression in {evidence.broke_in}**: {evidence.last_working} passes."
        )
    return " ".join(sentences)


def _on_newest(evidence: Evidence) -> str:
    """Completes the opening sentence."""
    newest = f"{evidence.latest_version}, the newest release"
    if evidence.latest_version in (None, evidence.version):
        return "."
    if evidence.latest == "reproduced":
        return f", and it still happens on {newest}."
    if evidence.latest == "not_reproduced":
        return ". " + _gone(evidence, newest)
    run = evidence.run_for("latest")
    if evidence.latest == "different_error" and run:
        how = span(error_text(run.error)) if run.error else plain(run.reason)
        if not evidence.api_removed:
            return f". On {newest}, it fails differently: {how}."
        last = evidence.last_reproducing
        until = f" The last release that reproduces it is {last}." if last else ""
        return f". It uses something that {newest}, no longer has: {how}.{until}"
    why = f": {plain(run.reason)}" if run and run.verdict == "not_runnable" else ""
    return f". I could not tell on {newest}{why}."


def _gone(evidence: Evidence, newest: str) -> str:
    if evidence.pins_at_fault:
        return (
            f"It depends on your versions of other packages: {evidence.version} passes with the "
            f"dependencies of its own time, and so does {newest}."
        )
    if evidence.fixed_in is None:
        return f"**It passes on {newest}.**"
    also = "" if evidence.fixed_in == evidence.latest_version else f", as does {newest}"
    return (
        f"**Fixed in {evidence.fixed_in}**: {evidence.last_reproducing} fails and "
        f"{evidence.fixed_in} passes{also}."
    )


def _other_runs(evidence: Evidence) -> list[Observation]:
    """Those on the nightly, on legacy Keras, and on releases that a maintainer asked for."""
    return [run for run in evidence.runs if run.purpose in ("legacy", "nightly", "requested")]


def _other_run(run: Observation) -> str:
    where = {
        "legacy": f"With legacy Keras (`tf-keras` and `TF_USE_LEGACY_KERAS=1`) on {run.version}",
        "nightly": f"On the nightly, {run.version}",
    }.get(run.purpose, f"On {run.version}, as asked")
    outcome = {
        "reproduced": "it fails as reported",
        "not_reproduced": "it passes",
        "different_error": "it fails differently",
    }.get(run.verdict, f"I could not tell: {plain(run.reason)}")
    return f"{where}, {outcome}."


def why_not_run(evidence: Evidence | None) -> str | None:
    """Never a comment by itself. Trouble on the bot's side is for maintainers to see."""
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
