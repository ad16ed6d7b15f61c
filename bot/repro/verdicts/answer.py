"""The one judge of every run after the first: is the symptom present, fixed, changed or unknown?"""

import ast
import re
from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from bot.repro.names import dependencies
from bot.repro.reasons import Reason
from bot.repro.runs import WARNING, Observation, Program, Run
from bot.repro.verdicts.claim import Baseline, Judgement, because, reproduced
from bot.repro.verdicts.errors import (
    fails_to_load,
    is_missing_api,
    is_refusal,
    is_reworded,
    printed_failure,
    same_failure,
    same_warning,
)
from bot.repro.verdicts.failures import Failed, failures_in, heading, is_stuck, unshowable
from bot.repro.verdicts.outcomes import appears_in, compare_result, compare_with_wishes
from bot.repro.verdicts.shown import is_command
from bot.repro.verdicts.values import Reader
from classifiers.reading.code.syntax import first_line, last_line, nodes, squeezed
from classifiers.reading.tracebacks import read_failures

# Of several wrong results, the first of these that any has become decides.
_PRECEDENCE = ("expected", "no_message", "other_result", "exited", "api_missing", "reworded")
_SETS_A_MODE = re.compile(r"[\w.]*\b(set_(config|options?|\w*policy)|enable_\w+|disable_\w+)\(")


def answer(
    run: Run, program: Program, baseline: Baseline, reader: Reader, installed: Mapping[str, str]
) -> Judgement:
    """Judges a run of `program` against the baseline's symptom. Pure, and reads no prose.

    `present`: the symptom's statement did the same, but for wording and spelling.
    `fixed`: it gave what the post expects, or its error, warning or message is gone and the post
    expects nothing else. `changed`: it gave something else. `unknown`: it was not reached, or the
    sandbox lacks something.

    A run that was not watched can show a result to be present, but not what else it became.
    """
    found = _Comparison(run, program, baseline, reader, installed).judgement()
    is_gone = found.verdict == "not_reproduced"
    return Judgement(baseline.doubt) if baseline.doubt and is_gone else found


class _Comparison:
    def __init__(
        self,
        run: Run,
        program: Program,
        baseline: Baseline,
        reader: Reader,
        installed: Mapping[str, str],
    ) -> None:
        self.run, self.program, self.baseline = run, program, baseline
        self.reader, self.installed = reader, installed
        self.main = baseline.symptoms[0]
        self.symptoms = [each for each in baseline.symptoms if each.kind == self.main.kind]
        self.places = _counterparts(baseline, run)
        self.focus = sorted({i for each in self.symptoms for i in self.places[each.index]})
        self.failures = list(failures_in(run))
        whole = Observation(self.main.index, "", 1, stdout=run.stdout, stderr=run.stderr)
        self.outputs = run.trace if program.watch else (whole,)

    def judgement(self) -> Judgement:
        run = self.run
        if remaining := self._remaining():
            return remaining
        if run.outcome == "timed_out":
            return because("unfinished", f"{run.seconds:.0f}")
        if run.outcome == "over_limit":
            return because("over_limit", run.limit or "")
        if failed := next(filter(self._matters, self.failures), None):
            return self._of_failure(failed)
        needed = self.focus[: 1 if self.failures else None]
        if not needed or not all(run.trace[i].finished for i in needed) or self._skips_path():
            return because("unreached")
        if self.main.kind == "result":
            return self._of_results()
        return self._of_bad_ending() or self._once_gone()

    def _remaining(self) -> Judgement | None:
        """The answer, if an error, a warning or a hang is still there."""
        main, run = self.main, self.run
        if main.kind == "hang":
            stuck = [seen for seen in run.trace if seen.reached and not seen.finished]
            again = [replace(main, index=seen.index) for seen in stuck if is_stuck(run)]
            return reproduced(*again, detail=f"{run.seconds:.0f}") if again else None
        for seen in self.outputs:
            warnings = (*seen.warnings, *WARNING.findall(f"{seen.stderr}\n{seen.stdout}"))
            if main.kind == "warning" and any(same_warning(main.shown, each) for each in warnings):
                return reproduced(replace(main, index=seen.index))
            is_caught = main.kind == "printed_error" or self.program.watch
            if is_caught and not seen.raised and (error := printed_failure(seen, main.error)):
                if main.status and is_command(seen) and seen.values[:1] != (main.status,):
                    return because("exited", "".join(seen.values[:1]))  # it now reports it
                return reproduced(
                    replace(main, kind="printed_error", index=seen.index, error=error)
                )
        if main.error is None:
            return None
        still = [f for f in (*self.failures, *unshowable(run)) if same_failure(main.error, f.error)]
        alike = [s for s in self.symptoms if s.error and same_failure(main.error, s.error)]
        finished = {i for s in alike for i in self.places[s.index] if run.trace[i].finished}
        if still and len(alike) > 1 and finished - {f.seen.index for f in (*self.failures, *still)}:
            return because("partly", error=still[0].error)
        moved = [replace(main, kind="error", index=f.seen.index, error=f.error) for f in still]
        return reproduced(*moved) if moved else None

    def _matters(self, failed: Failed) -> bool:
        """A statement that was mere context may fail on another build, and change nothing."""
        index, script = failed.seen.index, self.program.script
        if not failed.seen.reached or any(index in dependencies(script, i) for i in self.focus):
            return True
        if index < min(self.focus, default=0) and _SETS_A_MODE.match(failed.seen.source):
            return True
        if failed.error.type.startswith("SIG") or self.baseline.transcript:
            return failed.error.type.startswith("SIG")
        # The problem may only have moved to where its result is used.
        return not self._lack(failed) and not is_missing_api(failed.error, failed.seen.source)

    def _lack(self, failed: Failed) -> Reason | None:
        code = "\n".join([self.program.script, *self.program.helpers.values()])
        return failed.obstacle(code, self.installed, reported=False)

    def _of_failure(self, failed: Failed) -> Judgement:
        error, index = failed.error, failed.seen.index
        symptoms = [each for each in self.symptoms if index in self.places[each.index]]
        # A syntax error in an import statement that had begun is the library's.
        imports = failed.seen.reached and failed.seen.source.startswith(("import ", "from "))
        if (lack := self._lack(failed)) and not (imports and lack.code == "invalid"):
            return Judgement(lack, error)
        if is_missing_api(error, failed.seen.source):
            code = "api_missing"
        elif fails_to_load(error):
            code = "not_importable"
        elif index < min(self.focus, default=0) or not failed.seen.reached or self._skips_path():
            code = "stopped_earlier"
        elif any(each.error and is_reworded(each.error, error) for each in symptoms):
            code = "reworded"
        elif any(is_refusal(error, each.expected_error) for each in symptoms):
            code = "expected"
        else:
            code = "other_error"
        return Judgement(Reason(code), error, focus=(index,), gave=error.line)

    def _skips_path(self) -> bool:
        """Whether a nested statement that the error came through is there, and did not run."""
        ran = {line for seen in self.run.trace for line in seen.lines}
        steps: dict[str, set[int]] = {}
        for node in nodes(self.program.script) if ran and self.main.path else ():
            if isinstance(node, ast.stmt) and heading(node) in self.main.path:
                lines = range(first_line(node), last_line(node) + 1)
                steps.setdefault(heading(node), set()).update(lines)
        return any(map(ran.isdisjoint, steps.values()))

    def _of_bad_ending(self) -> Judgement | None:
        """A command or a script that no longer shows the error may still end badly."""
        run, main, focus = self.run, self.main, tuple(self.focus)
        seen = [run.trace[index] for index in focus]
        errors = [
            error for each in seen for error in read_failures(f"{each.stdout}\n{each.stderr}")
        ]
        if main.kind == "printed_error" and main.error and errors:
            code = "reworded" if is_reworded(main.error, errors[-1]) else "other_error"
            code = "not_importable" if fails_to_load(errors[-1]) else code
            return Judgement(Reason(code), errors[-1], focus=focus, gave=errors[-1].line)
        handlers = (n for n in nodes(self.program.script) if isinstance(n, ast.ExceptHandler))
        ran = {line for each in seen for line in each.lines}
        if main.kind == "printed_error" and any(n.body[0].lineno in ran for n in handlers):
            return because("catches")
        statuses = [each.values[0] for each in seen if is_command(each) and each.values]
        status = str(run.exit_status) if run.outcome == "exited" else next(iter(statuses), "0")
        if status == "0" or main.kind == "warning":
            return None
        if "usage:" in run.stderr.lower():
            return Judgement(Reason("api_missing"), focus=focus)
        is_bad = status == main.status or not statuses
        return Judgement(Reason("exited", status), focus=focus) if is_bad else None

    def _once_gone(self) -> Judgement:
        """The statement ended well. Its value may show only in a later one."""
        first, script = self.focus[0], self.program.script
        onward = [s for s in self.run.trace[first:] if first in dependencies(script, s.index)]
        gone = Judgement(Reason("no_warning" if self.main.kind == "warning" else "no_error"))
        found = compare_with_wishes(self.main, onward, self.reader) or gone
        return replace(found, focus=found.focus or tuple(self.focus))

    def _of_results(self) -> Judgement:
        if not self.program.watch or not self.main.shown:
            same = appears_in(self.run, self.main, self.reader)
            return reproduced(self.main) if same else because("unsteady")
        found: list[Judgement] = []
        for symptom in self.symptoms:
            seen = [self.run.trace[index] for index in self.places[symptom.index]]
            now = compare_result(symptom, [s for s in seen if not s.raised], self.reader)
            found.append(replace(now, was=(symptom.statement, symptom.shown)) if found else now)
        for code in (*_PRECEDENCE, "not_importable", "unreached"):
            if first := next((each for each in found if each.why.code == code), None):
                return first
        return reproduced(*(each.symptoms[0] for each in found))


def _counterparts(baseline: Baseline, run: Run) -> dict[int, list[int]]:
    """For each of the baseline's statements, those that stand in its place."""
    old, new = list(map(squeezed, baseline.statements)), [squeezed(s.source) for s in run.trace]
    places: dict[int, list[int]] = {index: [] for index in range(len(old) + 1)}
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        for index in range(start, end):
            in_step = tag == "equal" or end - start == new_end - new_start
            places[index] = [new_start + index - start] if in_step else [*range(new_start, new_end)]
    return places
