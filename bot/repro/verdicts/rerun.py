"""Judges a later run, on another release or with a fix, against the one that showed the problem."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from bot.repro.environments.spec import Environment
from bot.repro.reasons import Reason
from bot.repro.runs import Observation, Run
from bot.repro.verdicts.claim import Baseline, Claim, Judgement, Symptom, no_verdict, reproduced
from bot.repro.verdicts.dependencies import dependencies
from bot.repro.verdicts.errors import (
    is_missing_api,
    is_reworded,
    printed_failure,
    same_failure,
    same_warning,
)
from bot.repro.verdicts.judge import Failed, failures_in, is_stuck, unshowable
from bot.repro.verdicts.shown import Shown, is_command, quoted_lines, shown_by
from bot.repro.verdicts.values import Reader, in_order, joined, nearly_same, same
from classifiers.reading.code.syntax import squeezed
from classifiers.reading.tracebacks import read_failures

_ABOUT_LAYOUT = re.compile(r"(?i)\b(mis)?(align|cent(er|re)|indent|spac(e|ing)|padd|whitespace)")
_WISHES_FOR_ERROR = re.compile(
    r"(?i)\b(should|expect\w*|not|n't|no|without)\b.{0,40}(rais|throw|fail|error|exception)|silent"
)


def judge_rerun(
    run: Run, claim: Claim, environment: Environment, strict: bool = False
) -> Judgement:
    """Judges a run against the baseline. With `strict`, for a fix, nothing at all may fail."""
    assert claim.baseline
    baseline = claim.baseline
    places = _counterparts(baseline, run)
    symptoms = [s for s in baseline.symptoms if s.kind == baseline.symptoms[0].kind]
    focus = sorted({index for symptom in symptoms for index in places[symptom.index]})
    failures = list(failures_in(run))
    if remaining := _remaining(run, symptoms, places, failures, claim):
        return remaining
    if run.outcome in ("timed_out", "over_limit"):
        timed_out = run.outcome == "timed_out"
        return (
            no_verdict("unfinished", f"{run.seconds:.0f}")
            if timed_out
            else no_verdict("over_limit", run.limit or "")
        )
    mattering = (f for f in failures if strict or _matters(f, focus, claim, environment))
    if blocking := next(mattering, None):
        return _judge_failure(blocking, symptoms, focus, claim, environment, strict)
    if not focus or not all(
        run.trace[index].finished for index in focus[: 1 if failures else None]
    ):
        return no_verdict("unreached")
    seen = [run.trace[index] for index in focus]
    if symptoms[0].kind == "result":
        return _judge_results(symptoms, places, run, claim, strict)
    if failing := _failing_command(run, seen, symptoms[0]):
        return failing
    code = "no_warning" if symptoms[0].kind == "warning" else "no_error"
    return Judgement("not_reproduced", Reason(code), focus=tuple(focus))


def _counterparts(baseline: Baseline, run: Run) -> dict[int, list[int]]:
    """For each of the baseline's statements, those that stand in its place."""
    old, new = list(map(squeezed, baseline.statements)), [squeezed(s.source) for s in run.trace]
    places: dict[int, list[int]] = {index: [] for index in range(len(old) + 1)}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        for index in range(start, end):
            in_step = tag == "equal" or end - start == new_end - new_start
            places[index] = [new_start + index - start] if in_step else [*range(new_start, new_end)]
    return places


def _remaining(
    run: Run,
    symptoms: list[Symptom],
    places: dict[int, list[int]],
    failures: list[Failed],
    claim: Claim,
) -> Judgement | None:
    """The verdict, if an error, a warning or a hang is still there."""
    main = symptoms[0]
    if main.kind == "hang":
        stuck = [seen for seen in run.trace if seen.reached and not seen.finished]
        again = [replace(main, index=seen.index) for seen in stuck if is_stuck(run)]
        return reproduced(*again, detail=f"{run.seconds:.0f}") if again else None
    if main.kind == "warning":
        warned = (s for s in run.trace if any(same_warning(main.shown, w) for w in s.warnings))
        return next((reproduced(replace(main, index=seen.index)) for seen in warned), None)
    if main.error is None:
        return None
    for seen in run.trace:
        if not seen.raised and (error := printed_failure(seen, main.error)):
            return reproduced(replace(main, kind="printed_error", index=seen.index, error=error))
    still = [f for f in (*failures, *unshowable(run)) if same_failure(main.error, f.error)]
    if not still:
        return None
    alike = [s for s in symptoms if s.error and same_failure(main.error, s.error)]
    passing = [i for s in alike for i in places[s.index] if run.trace[i].finished]
    if len(alike) > 1 and set(passing) - {f.seen.index for f in (*failures, *still)}:
        return no_verdict("partly", error=still[0].error)
    return reproduced(*(Symptom("error", f.seen.index, f.seen.source, f.error) for f in still))


def _matters(failed: Failed, focus: list[int], claim: Claim, environment: Environment) -> bool:
    """A statement that was mere context may fail on another release, and change nothing."""
    index, code = failed.seen.index, claim.workspace.code
    if not failed.seen.reached or any(index in dependencies(code, each) for each in focus):
        return True
    if failed.error.type.startswith("SIG") or claim.workspace.transcript:
        return failed.error.type.startswith("SIG")
    # The problem may only have moved to where its result is used.
    lack = failed.obstacle(claim, environment, reported=False)
    return not lack and not is_missing_api(failed.error, failed.seen.source)


def _judge_failure(
    failed: Failed,
    symptoms: list[Symptom],
    focus: list[int],
    claim: Claim,
    environment: Environment,
    strict: bool,
) -> Judgement:
    error, at = failed.error, (failed.seen.index,)
    if lack := failed.obstacle(claim, environment, reported=False):
        return Judgement("not_runnable", lack, error)
    if is_missing_api(error, failed.seen.source):
        return Judgement("different_error", Reason("api_missing"), error, focus=at)
    if failed.seen.index in focus:
        if any(s.error and is_reworded(s.error, error) for s in symptoms):
            return Judgement("different_error", Reason("reworded"), error, focus=at)
        title = claim.text.partition("\n")[0]
        wishes = _WISHES_FOR_ERROR.search(title) or any(
            quote.role == "expected" and re.search(r"(?i)error|exception", quote.text)
            for quote in claim.quotes
        )
        if symptoms[0].kind == "result" and wishes and not strict and failed.raised:
            return Judgement("not_reproduced", Reason("other_result"), error, focus=at)
    return Judgement("different_error", Reason("other_error"), error, focus=at)


def _failing_command(run: Run, seen: list[Observation], symptom: Symptom) -> Judgement | None:
    """A command or a script that no longer prints the error may still end badly."""
    statuses = [s.values[0] for s in seen if is_command(s) and s.values]
    status = str(run.exit_status) if run.outcome == "exited" else next(iter(statuses), "0")
    errors = [error for s in seen for error in read_failures(f"{s.stdout}\n{s.stderr}")]
    focus = tuple(each.index for each in seen)
    if symptom.kind == "printed_error" and errors:
        reworded = symptom.error and is_reworded(symptom.error, errors[-1])
        why = Reason("reworded" if reworded else "other_error")
        return Judgement("different_error", why, errors[-1], focus=focus)
    refused = "usage:" in run.stderr.lower()
    if (
        status != "0"
        and symptom.kind != "warning"
        and (refused or status == symptom.status or not statuses)
    ):
        return Judgement("different_error", Reason("exited", status), focus=focus)
    return None


def _judge_results(
    symptoms: list[Symptom], places: dict[int, list[int]], run: Run, claim: Claim, strict: bool
) -> Judgement:
    reader = claim.reader
    states: dict[str, list[Symptom]] = {}
    for symptom in symptoms:
        seen = [run.trace[index] for index in places[symptom.index] if not run.trace[index].raised]
        shown = [each for one in seen for each in shown_by(one, reader)]
        state, kept = _state(symptom, shown, claim)
        index = kept.seen.index if kept else seen[-1].index if seen else symptom.index
        status = next(iter(run.trace[index].values), None) if symptom.status and seen else None
        if (
            state == "other"
            and status == symptom.status is not None
            and _is_reworded(symptom, shown)
        ):
            state = "reworded"
        if state == "other" and symptom.status and "usage:" in run.stderr.lower():
            state = "refused"
        display = kept.display if kept else symptom.display
        states.setdefault(state, []).append(replace(symptom, index=index, display=display))
    focus = {state: tuple(s.index for s in found) for state, found in states.items()}
    if "expected" in states:
        return Judgement("not_reproduced", Reason("expected"), focus=focus["expected"])
    if "other" in states and strict and any(symptom.expected for symptom in symptoms):
        return no_verdict("mismatch")
    if "other" in states:
        return Judgement("not_reproduced", Reason("other_result"), focus=focus["other"])
    if "reworded" in states or "refused" in states:
        return Judgement(
            "different_error", Reason("reworded" if "reworded" in states else "api_missing")
        )
    return reproduced(*states["same"]) if "silent" not in states else no_verdict("unreached")


def _state(symptom: Symptom, shown: list[Shown], claim: Claim) -> tuple[str, Shown | None]:
    """Whether the statement gives the same result, the expected one or another."""
    reader = claim.reader
    exact = [each for each in shown if _is_unchanged(symptom, each, reader)]
    if exact and _ABOUT_LAYOUT.search(claim.text.partition("\n")[0]):
        spaced = replace(reader, layout=True)
        if not any(in_order(spaced.lines(symptom.shown), spaced.lines(e.text)) for e in exact):
            return "other", exact[0]
    for each in shown:
        for quote in symptom.expected:
            lines = quoted_lines(replace(each, unordered=symptom.unordered), quote, reader)
            whole = quote.form != "output" or set(lines) == set(reader.lines(quote.text))
            if lines and whole and not (exact and quote.form != "output"):
                return "expected", each
    near = [e for e in shown if nearly_same(joined(e.lines), reader.tokens(symptom.shown))]
    if exact or near:
        return "same", (exact or near)[0]
    like = [each for each in shown if each.display == symptom.display] or shown
    return ("other", like[0]) if like else ("other" if symptom.status else "silent", None)


def _is_unchanged(symptom: Symptom, shown: Shown, reader: Reader) -> bool:
    before = reader.lines(symptom.shown)
    if same(joined(before), reader.tokens(shown.text), symptom.unordered):
        return True
    quote = symptom.quote
    if quote and quote.form != "output" and len(before) == 1 and quoted_lines(shown, quote, reader):
        return True
    lines = reader.lines(shown.text)
    is_part = set(before) <= set(lines) if symptom.unordered else in_order(before, lines)
    return shown.display is None and is_part


def _is_reworded(symptom: Symptom, shown: list[Shown]) -> bool:
    """A tool ends as it did, and says much the same."""
    before = re.findall(r"[A-Za-z]+", symptom.shown)[:400]
    after = re.findall(r"[A-Za-z]+", "\n".join(each.text for each in shown))[:2000]
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return len(before) >= 5 and sum(block.size for block in blocks) >= 0.7 * len(before)
