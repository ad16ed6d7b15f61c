"""Shows a triage to a person at a terminal."""

import re
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from bot.masking import masked
from bot.repro.evidence import Diagnosis, Evidence, Fix, Minimised
from bot.triage.asking import why_unasked
from bot.triage.comment.diagnosis import is_for_maintainers
from bot.triage.comment.verification import findings
from bot.triage.values import Triage
from bot.triage.wording import RUN_RESULTS, VERDICTS

_MOST_VERSIONS = 4
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_COLOURS = {"reproduced": "green", "not_reproduced": "cyan", "different_error": "yellow"}
_STATUS_COLOURS = {"present": "green", "fixed": "cyan", "changed": "yellow", "unknown": ""}
_SUGGESTED_LABELS = 3


def show_triage(console: Console, triage: Triage, verbose: bool = False) -> None:
    triage = masked(triage)
    assessment = triage.assessment
    name = assessment.repo + (f"#{assessment.number}" if assessment.number is not None else "")
    console.rule(plain_text(f"{name}  {assessment.title}"[:200].strip(), "bold"), align="left")
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_column(overflow="fold")
    for heading, value, style in (*_read(triage), *_run(triage)):
        if value:
            facts.add_row(heading, plain_text(value, style))
    console.print(facts)
    if triage.comment:
        answer, fold, _ = _CONTROLS.sub("", triage.comment).partition("\n\n<details>")
        note = (
            "the runs and the script are folded; --verbose shows them"
            if fold and not verbose
            else None
        )
        body = Markdown(answer, code_theme="ansi_dark", hyperlinks=False)
        console.print(Panel(body, title="Comment", title_align="left", subtitle=note))
    elif triage.held:
        console.print("No comment: this may be a vulnerability, so it is held for a maintainer.")
    elif triage.withheld:
        console.print("No comment unless a maintainer asks; see `comment.when`.", style="dim")
    else:
        console.print("No comment: there is nothing useful to say.", style="dim")
    if triage.evidence:
        _show_results(console, triage.evidence)
    if triage.evidence and verbose:
        _show_runs(console, triage.evidence)
    if triage.evidence and triage.evidence.diagnosis:
        _show_diagnosis(console, triage.evidence.diagnosis, triage.evidence.fixes)
    if triage.evidence and triage.evidence.minimised:
        _show_minimised(console, triage.evidence.minimised)
    console.print()


def _show_results(console: Console, evidence: Evidence) -> None:
    """Where none of them is the reported problem, a maintainer may still recognise it."""
    if evidence.gave and not evidence.changes:
        console.rule(plain_text(f"What it gave on {evidence.version}"), align="left", style="dim")
        for statement, result in evidence.gave:
            console.print(plain_text(f">>> {statement}", "dim"), plain_text(result), sep="\n")


def _show_runs(console: Console, evidence: Evidence) -> None:
    for run in (*evidence.runs, *evidence.commit_runs):
        build = run.commit[:10] if run.commit else run.version
        title = f"{run.purpose}: {run.package} {build}, Python {run.python}, {run.seconds:.1f} s"
        console.rule(plain_text(title), align="left", style="dim")
        console.print(plain_text(run.reason, _STATUS_COLOURS[run.status]))
        for text in filter(None, (run.change, run.output)):
            console.print(plain_text(text, "dim"), soft_wrap=True)
    if evidence.script:
        console.rule("The script", align="left", style="dim")
        console.print(plain_text(evidence.script), soft_wrap=True)


def _show_diagnosis(console: Console, found: Diagnosis, fixes: Sequence[Fix]) -> None:
    """What the comment folds away for maintainers."""
    if found.note:
        console.print(plain_text(f"No diagnosis: {found.note}.", "dim"))
    if found.suspects:
        console.rule("A guess at the place", align="left", style="dim")
    for each in found.suspects:
        place = plain_text(f"{each.file}:{each.line} {each.function}", "bold")
        console.print(place, plain_text(f" {each.why}", "dim"))
    for fix in (
        f for f in fixes if f.is_patch and (f.review or (f.verified and is_for_maintainers(f)))
    ):
        passes = f"passes on {', '.join(fix.passed_on)}" if fix.verified else "is refused"
        title = plain_text(f"A patch ({fix.suggestion.source}) that {passes}")
        console.rule(title, align="left", style="dim")
        console.print(plain_text(fix.diff), soft_wrap=True)
        for sentence in findings(fix.review, str) if fix.review else ():
            console.print(plain_text(sentence, "dim"))


def _show_minimised(console: Console, made: Minimised) -> None:
    """With no frame and no wrapping, so that each can be copied."""
    example, test = made.example, made.test
    for title, code, why in (
        ("Minimal example", example and example.script, made.no_example),
        ("Regression test", test and test.source, made.no_test),
    ):
        if code:
            console.rule(title, align="left", style="dim")
            console.print(plain_text(code), soft_wrap=True)
        else:
            console.print(plain_text(f"No {title.lower()}: {why}.", "dim"))


def plain_text(value: str, style: str = "") -> Text:
    """Issue text is never markup, and never moves the cursor."""
    return Text(_CONTROLS.sub("", value), style)


def _read(triage: Triage) -> Iterator[tuple[str, str, str]]:
    assessment, report = triage.assessment, triage.assessment.report
    unsure = sorted((g for g in triage.labels if not g.apply), key=lambda guess: -guess.score)
    names = sorted(report.versions, key=lambda name: (name != report.package, name != "python"))
    versions = [f"{name} {report.versions[name]}" for name in names[:_MOST_VERSIONS]]
    if len(names) > _MOST_VERSIONS:
        versions.append(f"{len(names) - _MOST_VERSIONS} more")
    yield "Kind", assessment.kind, ""
    yield "Labels", ", ".join(label.name for label in triage.labels if label.apply), "bold"
    yield "Suggested", ", ".join(f"{g.name} {g.score:.0%}" for g in unsure[:_SUGGESTED_LABELS]), ""
    yield "Error", report.error.line[:200] if report.error else "", ""
    yield "Known as", assessment.known_error.title if assessment.known_error else "", ""
    yield "Versions", ", ".join(versions), ""
    yield "Missing", ", ".join(assessment.missing), ""
    yield "Asked", ", ".join(triage.asked), "yellow"
    yield "Not asked", why_unasked(triage) or "", "dim"
    for link in assessment.links(held=triage.held)[:3]:
        yield link.relation.capitalize(), f"{link.repo}#{link.number} {link.title}"[:120], ""
    for problem in assessment.problems:
        yield "Note", f"{problem.stage}: {problem.reason}", "dim"


def _run(triage: Triage) -> Iterator[tuple[str, str, str]]:
    evidence = triage.evidence
    if evidence is None:
        return
    on = f" on {evidence.version}" if evidence.version else ""
    verdict = f"{VERDICTS[evidence.verdict].lower()}{on}: {evidence.reason}"
    verdict += f"; not posted, as {evidence.doubt}" * bool(evidence.doubt)
    yield "Verdict", verdict, _COLOURS.get(evidence.verdict, "")
    if evidence.latest and evidence.latest_version != evidence.version:
        result = RUN_RESULTS[evidence.on_newest].lower()
        yield "Newest", f"{evidence.latest_version}: {result}", _STATUS_COLOURS[evidence.on_newest]
    if (drawn := evidence.pictures) and drawn.newest_version:
        yield "Picture", f"{'another' if drawn.differ else 'alike'} on {drawn.newest_version}", ""
    if main := evidence.main:
        yield "Branch", f"at {main.commit[:10]}, {main.reason}", _STATUS_COLOURS[main.status]
    for heading, commit in (("Broke by", evidence.broke_by), ("Fixed by", evidence.fixed_by)):
        yield heading, f"{commit.label} {commit.title}" if commit else "", ""
    for note in evidence.commit_notes:
        yield "Note", note, "dim"
    yield "Model", evidence.model_note or "", "dim"
    yield "Repairs", "; ".join(evidence.repairs), ""
    for fix in evidence.fixes:
        outcome = f"verified on the {fix.tested_on}" if fix.verified else fix.failure
        yield "Fix", f"{fix.suggestion.source}: {outcome}", "green" if fix.verified else ""
