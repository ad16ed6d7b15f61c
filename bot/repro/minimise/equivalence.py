"""Whether a smaller script does on one build what the reporter's did there."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

from bot.repro.runs import WARNING, Observation, Run
from bot.repro.verdicts.claim import Symptom, Verdict
from bot.repro.verdicts.errors import failure_of, printed_failure, same_failure, same_warning
from bot.repro.verdicts.shown import is_command, shown_by
from bot.repro.verdicts.values import Line, Reader
from classifiers.reading.code.syntax import called_names, statements
from classifiers.reading.findings import Failure

Holds = Callable[[Run], bool]

_NUMBER = re.compile(r"(?<![\w./:])(?<!line )-?\d+(?![\w./])")
_NUMBERS_COMPARED = 8


def place_of(error: Failure) -> Hashable:
    """Where the library was entered, its last two functions, and the line that raised."""
    frames = [frame for frame in error.frames if frame.library]
    if error.type == "RecursionError":  # it strikes anywhere in the cycle
        counts = Counter(frame.function for frame in frames)
        return frozenset(name for name, count in counts.items() if count > 5)
    functions = [(frame.path, frame.function) for frame in (*frames[:1], *frames[-2:])]
    return (*functions, frames[-1].line) if frames else None


def is_own_check(error: Failure) -> bool:
    """The script's own assertion about a result, which any wrong input would also fail."""
    in_testing = any("test" in frame.path for frame in error.frames if frame.library)
    return error.type == "AssertionError" and (in_testing or place_of(error) is None)


def same_error(original: Run, guarded: bool) -> Holds:
    """A check that a run fails as `original` did. With `guarded`, the numbers in it may differ."""
    before = failure_of(original)
    assert before

    def holds(run: Run) -> bool:
        error = failure_of(run)
        if error is None or not same_failure(before, error) or place_of(error) != place_of(before):
            return False
        if original.signal:  # there are no frames, so the call stands for the place
            return _last_call(run) <= _last_call(original) and bool(_last_call(run))
        return guarded or _proportions(error) == _proportions(before)

    return holds


def _proportions(error: Failure) -> list[tuple[int, bool]]:
    """Which of the message's numbers are equal, and which are not positive."""
    numbers = _NUMBER.findall(error.message)[:_NUMBERS_COMPARED]
    return [(numbers.index(number), number[0] in "-0") for number in numbers]


def _last_call(run: Run) -> set[str]:
    """What the innermost statement that was running calls."""
    for seen in run.trace:
        for node in statements(seen.source) if seen.reached and not seen.finished else ():
            return called_names(node)
    return set()


def keeps_verdict(verdict: Verdict, before: Failure) -> Holds:
    """A check that a run gets this verdict on an error, for a build other than the reported one."""

    def holds(run: Run) -> bool:
        error = failure_of(run)
        if verdict == "not_reproduced":
            return run.outcome == "passed"
        return error is not None and same_failure(before, error) == (verdict == "reproduced")

    return holds


def output_of(seen: Observation, reader: Reader) -> str:
    return next((each.text for each in shown_by(seen, reader) if each.display is None), "")


@dataclass(frozen=True)
class PrintedSymptom:
    """A symptom that is printed, and not raised. A smaller script's last statement must show it."""

    symptom: Symptom
    reader: Reader
    wrong: Observation  # on the reported release

    def telling_lines(self, right: Observation | None) -> tuple[list[str], list[str]]:
        """The lines that only the reported release prints, and those that only `right` has."""
        old, new = (output_of(s, self.reader) if s else "" for s in (self.wrong, right))
        shown, before, after = (set(self._lines(t)) for t in (self.symptom.shown, old, new))
        gone = (before & shown) - after or before - after
        return self._having(old, gone), self._having(new, after - before)

    def holds(self, original: Observation, passes: bool, right: Observation | None) -> Holds:
        """On a build where the reporter's statement did as `original`."""

        def holds(run: Run) -> bool:
            last = run.trace[-1] if run.trace else None
            if last is None or not last.finished or any(seen.raised for seen in run.trace[:-1]):
                return not original.finished
            if original.raised or last.raised:
                return bool(original.raised and last.raised)
            if is_command(original) and last.values[:1] != original.values[:1]:
                return False
            if self.symptom.kind == "result":
                return self._same_result(last, original, passes, right)
            return self.place(last) == self.place(original)

        return holds

    def place(self, seen: Observation) -> Hashable:
        """False if the statement does not print the warning or the error."""
        if self.symptom.kind == "warning":
            warned = WARNING.findall(f"{seen.stderr}\n{seen.stdout}")
            return any(same_warning(self.symptom.shown, warning) for warning in warned)
        error = printed_failure(replace(seen, raised=None), self.symptom.error)
        return error is not None and (place_of(error),)

    def _same_result(
        self, seen: Observation, original: Observation, passes: bool, right: Observation | None
    ) -> bool:
        text, expected = output_of(seen, self.reader), output_of(original, self.reader)
        gone, came = self.telling_lines(original if passes else right)
        if text == expected or not (gone or came):  # then only the order or the layout is wrong
            return text == expected
        lines = set(self._lines(text))
        has_gone, has_came = ([self._line(x) in lines for x in each] for each in (gone, came))
        if passes:
            return all(has_came) and not any(has_gone)
        return all(has_gone) and not any(has_came) and bool(gone)

    def _having(self, text: str, lines: set[Line]) -> list[str]:
        return [line for line in text.split("\n") if self._line(line) in lines]

    def _lines(self, text: str) -> list[Line]:
        return [tokens for line in text.split("\n")[:600] if (tokens := self._line(line))]

    def _line(self, text: str) -> Line:
        tokens = self.reader.tokens(text)
        return tuple(sorted(tokens)) if self.symptom.unordered else tokens
