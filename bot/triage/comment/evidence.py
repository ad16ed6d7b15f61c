"""The folded part: each run, each repair, and a script that replays it."""

import shlex
from collections import Counter

from bot.masking import MASK
from bot.repro.evidence import MODEL, Evidence
from bot.repro.findings import RunRecord
from bot.triage.comment.fixes import in_brief
from bot.triage.comment.markdown import block, folded, listed, plain, span

_LONGEST_SCRIPT = 20_000
_WHAT = {
    "reported": "Your code",
    "reading": "Another reading of the report",
    "latest": "Your code",
    "search": "Your code",
    "requested": "Your code",
    "nightly": "Your code, on the nightly",
    "legacy": "Your code, in legacy mode",
    "unpinned": "Your code, without your other versions",
    "example": "My example",
    "minimal": "The minimal example",
}
_RESULTS = {
    "result": "the reported result",
    "warning": "the reported warning",
    "no_message": "without the message",
    "expected": "the expected result",
    "other_result": "another result",
    "as_before": "the earlier result",
    "unsteady": "not the same as when it was watched",
}


def what_i_ran(evidence: Evidence | None) -> str | None:
    if evidence is None:
        return None
    ran_theirs = evidence.verdict not in ("no_code", "not_runnable") and not evidence.doubt
    ran_theirs = ran_theirs or bool(
        evidence.changes or (evidence.pictures and evidence.pictures.differ)
    )
    if not ran_theirs and evidence.example is None:
        return None
    runs = [run for run in evidence.runs if ran_theirs or run.purpose in ("example", "fix")]
    runs.sort(key=lambda run: run.purpose == "reading")
    notes = [f"- I {plain(repair)}." for repair in evidence.repairs] if ran_theirs else []
    if ran_theirs and evidence.pins:
        notes.append(
            f"- As in your report, I installed {listed([span(p) for p in evidence.pins[:8]])}"
            + " among others." * (len(evidence.pins) > 8)
            + "." * (len(evidence.pins) <= 8)
        )
    notes += [f"- {plain(note)}" for note in evidence.notes[:5] if ran_theirs]
    notes += [
        f"- On {evidence.latest_version}, I wrote {span(new)} for {span(old)}."
        for old, new in evidence.renamed[:5]
    ]
    if evidence.out_of_time:
        notes.append("- The time for this report ran out before I had made every run.")
    if ran_theirs and evidence.used_checkout:
        notes.append("- This repository's code was importable.")
    whose = {None: "Your code", MODEL: "The model's code"}.get(evidence.code_by, "The reply's code")
    table = _table(runs, whose)
    body = "\n\n".join(filter(None, [table, "\n".join(notes)]))
    sections: list[str | None] = [folded("What I ran (Linux, CPU, no network)", body)]
    if ran_theirs and evidence.script:
        sections.append(_replay("Run it yourself", evidence.script, _command(evidence)))
    if evidence.example_script:
        sections.append(_replay("Run my example", evidence.example_script, "uv run repro.py"))
    return "\n".join(filter(None, sections))


def _table(runs: list[RunRecord], code: str) -> str:
    rows, what = [], ""
    for run in runs:
        what = _WHAT.get(run.purpose, what).replace("Your code", code)
        if run.change:
            what = "With " + in_brief(run.change).replace("|", "\\|")
        rows.append(
            f"| {what} | {plain(run.package)} {run.version} | {run.python} | {_result(run)}"
        )
    counted = Counter(rows).items()
    lines = [f"{row}{f' ({count} runs)' * (count > 1)} |" for row, count in counted]
    return "\n".join(["| Script | Release | Python | Result |", "|---|---|---|---|", *lines])


def _result(run: RunRecord) -> str:
    if run.error:
        return span(run.error.type, 60).replace("|", "\\|")
    if run.code in _RESULTS:
        return _RESULTS[run.code]
    if run.status == "fixed":
        return "passed"
    is_quiet = run.outcome == "passed" and run.verdict == "not_runnable"
    return "no error" if is_quiet else plain(run.reason.removeprefix("it "))


def _command(evidence: Evidence) -> str:
    variables = [f"{name}={shlex.quote(value)}" for name, value in evidence.variables]
    variables += ["PYTHONPATH=.:src"] * evidence.used_checkout
    return " ".join([*variables, "uv run repro.py", *map(shlex.quote, evidence.arguments)])


def _replay(summary: str, script: str, command: str) -> str | None:
    if len(script) > _LONGEST_SCRIPT:
        return None
    how = f"Save this as `repro.py`, read it, and run {span(command, 400)}."
    if MASK in f"{script} {command}":
        how += f" I wrote `{MASK}` for what looks like a secret: if it is real, revoke it."
    return folded(summary, f"{how}\n\n{block(script, 'python')}")
