"""Looks for a run's results in the post, and tells the wrong ones from the rest."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.repro.names import libraries_behind
from bot.repro.reasons import Reason
from bot.repro.runs import Observation, Trace
from bot.repro.verdicts.claim import Claim, Judgement, Symptom, because, reproduced
from bot.repro.verdicts.clearing import is_release_of
from bot.repro.verdicts.shown import (
    Shown,
    is_command,
    is_expression,
    is_traceback,
    quoted_lines,
    shown_by,
    stands_beside,
)
from bot.repro.verdicts.values import (
    Line,
    differs_in_kind,
    is_distinctive,
    is_literal,
    joined,
    likeness,
    within,
)
from classifiers.reading.code.lines import starts_output
from classifiers.reading.quotes import Quote

_ALIKE = 0.7
_MOST_STATEMENTS = 150
_VERSION = re.compile(r"(?<![\w.])v?\.?(\d+\.\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class _Match:
    shown: Shown
    quote: Quote
    lines: tuple[Line, ...]

    @property
    def index(self) -> int:
        return self.shown.seen.index


def judge_results(trace: Trace, claim: Claim, again: Trace = ()) -> Judgement | None:
    """Judges the run's results against the post's quotes. None if it has none to compare."""
    return _Comparison(trace, claim, again).judgement()


def role_of(quote: Quote, claim: Claim) -> Quote:
    """What the release that still worked gave is what is expected."""
    report, named = claim.report, _VERSION.findall(quote.lead)
    working, failing = report.working_version, report.versions.get(report.package or "")
    if working and any(is_release_of(working, version) for version in named):
        both = failing and any(is_release_of(failing, version) for version in named)
        return quote if both else replace(quote, role="expected", stressed=False)
    return quote


class _Comparison:
    def __init__(self, trace: Trace, claim: Claim, again: Trace) -> None:
        self.trace, self.claim, self.reader = trace, claim, claim.reader
        self.quotes = [role_of(quote, claim) for quote in claim.quotes]
        self.code = self.reader.tokens(claim.workspace.code)
        reached = [seen for seen in trace if seen.reached][-_MOST_STATEMENTS:]
        self.shown = {
            seen.index: shown_by(seen, self.reader, again[seen.index] if again else None)
            for seen in reached
        }
        self.is_repeated = bool(again)
        self.varies = {
            seen.index
            for seen in (reached if again else ())
            if [s.lines for s in shown_by(seen, self.reader)]
            != [s.lines for s in self.shown[seen.index]]
        }
        found = [
            _Match(shown, quote, lines)
            for all_shown in self.shown.values()
            for shown in all_shown
            for quote in self.quotes
            if self._may_quote(quote, shown) and (lines := quoted_lines(shown, quote, self.reader))
        ]
        self.covered: dict[Quote, set[Line]] = {}
        for match in found:
            self.covered.setdefault(match.quote, set()).update(match.lines)
        self.matches = [match for match in found if self._is_mostly_shown(match.quote)]

    def judgement(self) -> Judgement | None:
        wrong = [match for match in self.matches if self._may_be_wrong(match)]
        if not any(map(self._only_in_wrong, wrong)) and (focus := self._as_expected()):
            return self._giving("expected", focus)
        best = max(map(self._suspicion, wrong), default=-99)
        disputed = self._disputed()
        if disputed and not wrong and all(map(self._plainly_differs, disputed)):
            focus = tuple(seen.index for seen in reversed(disputed))
            return self._giving("other_result", focus)
        if any(self._weight(seen) >= best - 1 for seen in disputed):
            return because("mismatch")
        suspects = {
            m.index: m for m in sorted(wrong, key=self._suspicion) if self._suspicion(m) >= best - 1
        }
        ranked = sorted(
            suspects.values(),
            key=lambda m: (self._suspicion(m), self._titled(m.shown.seen), m.index),
            reverse=True,
        )
        return reproduced(*map(self._symptom, ranked[:12])) if ranked else None

    def _giving(self, code: str, focus: tuple[int, ...]) -> Judgement:
        gave = next((each.text for each in self.shown[focus[0]]), "")
        return Judgement(Reason(code), focus=focus, gave=gave)

    def _as_expected(self) -> tuple[int, ...]:
        """The statements that give what the post expects, if the one in question is among them."""
        right = (m for m in self.matches if m.quote.role == "expected" and self._is_whole(m.quote))
        # A few words of prose that turn up in a long log clear nothing.
        indexes = {m.index for m in right if m.quote.form != "phrase" or len(m.shown.lines) <= 5}
        disputed = {seen.index for seen in self._disputed()}
        last = [index for index, shown in self.shown.items() if _displays(shown)][-1:]
        in_question = disputed or set(last)
        return (
            tuple(sorted(indexes, reverse=True)) if in_question and in_question <= indexes else ()
        )

    def _plainly_differs(self, seen: Observation) -> bool:
        """Twice it gave a transcript's answer, but with another kind of value in it."""
        beside = [q for q in self.quotes if q.form == "output" and stands_beside(q, seen)]
        if not self.is_repeated or seen.index in self.varies or len(beside) != 1:
            return False
        theirs = self.reader.tokens(beside[0].text)
        return any(differs_in_kind(joined(each.lines), theirs) for each in self.shown[seen.index])

    def _may_quote(self, quote: Quote, shown: Shown) -> bool:
        """What stands beside one statement is not about another; and prose repeats the code."""
        if quote.statements:
            return stands_beside(quote, shown.seen)
        value = joined(shown.lines)
        if shown.display is not None and not is_expression(shown.seen):
            return (
                quote.role != "unknown" and is_distinctive(value) and not within(value, self.code)
            )
        return quote.form == "output" or quote.role != "unknown" or not within(value, self.code)

    def _values_in(self, quote: Quote) -> list[Line]:
        """An output's lines, without logs, remarks and sentences."""
        texts = [t for t in quote.text.split("\n") if not starts_output(t) and t.strip()[:1] != "#"]
        return [line for line in self.reader.lines("\n".join(texts)) if set(line) - set(".-=`")]

    def _is_mostly_shown(self, quote: Quote) -> bool:
        if quote.form != "output":
            return True
        lines, covered = self._values_in(quote), self.covered[quote]
        share = sum(line in covered for line in lines) / (len(lines) or 1)
        edge = lines[:1] if quote.statements else lines[-1:]
        return share >= 0.8 or (set(edge) <= covered and (share >= 0.4 or bool(quote.statements)))

    def _is_whole(self, quote: Quote) -> bool:
        return quote.form != "output" or set(self._values_in(quote)) <= self.covered[quote]

    def _may_be_wrong(self, match: _Match) -> bool:
        if match.quote.role in ("expected", "context") or not self._libraries(match.index):
            return False
        others = [m for m in self.matches if m.index == match.index and m is not match]
        if match.quote.role == "wrong" and (match.quote.form == "output" or match.quote.stressed):
            return True
        beside = [
            m.quote.role for m in others if m.quote.statements or match.quote.form != "output"
        ]
        excused = "context" in beside or (match.quote.role == "unknown" and "expected" in beside)
        return not excused

    def _only_in_wrong(self, match: _Match) -> bool:
        right = [m for m in self.matches if m.index == match.index and m.quote.role == "expected"]
        if match.quote.form != "output":
            return match.quote.role == "wrong" and not right
        firm = [m for m in right if m.quote.form == "output"]
        return bool(set(match.lines) - {line for m in firm for line in m.lines})

    def _disputed(self) -> list[Observation]:
        """Statements for which the post shows another result than they gave."""
        open_quotes = [q for q in self.quotes if q.role in ("wrong", "unknown")]
        return [
            self.trace[index]
            for index in self.shown
            if any(self._disputes(quote, self.trace[index]) for quote in open_quotes)
            and (index not in self.varies or any(s.lines for s in self.shown[index]))
        ]

    def _disputes(self, quote: Quote, seen: Observation) -> bool:
        shown, own = self.shown[seen.index], [m for m in self.matches if m.index == seen.index]
        if quote.statements and not stands_beside(quote, seen):
            return False
        if quote.form != "output":
            words = self.reader.tokens(quote.text)
            is_value = is_literal(words) and (quote.statements or quote.role == "wrong")
            forms = (form for each in _displays(shown) for form in self.reader.bare(each.text))
            unmatched = is_value and not own and quote not in self.covered
            return bool(unmatched) and any(likeness(words, form) > 0.85 for form in forms)
        lines = [x for x in self._values_in(quote) if x not in self.covered.get(quote, ())]
        if quote.statements and not own and is_expression(seen):
            twin = any(m.quote is quote for m in self.matches)
            return (
                bool(lines) and not twin and bool(shown or seen.raised) and not is_traceback(quote)
            )
        matched = {line for match in own for line in match.lines}
        left = [
            line
            for each in ([m.shown for m in own] or _displays(shown)[:1])
            if not within(joined(each.lines), joined(m_line for m in own for m_line in m.lines))
            for line in each.lines[:60]
            if line not in matched
        ]
        return any(likeness(ours, theirs) >= _ALIKE for ours in left for theirs in lines[:60])

    def _libraries(self, index: int) -> set[str]:
        return libraries_behind(self.claim.workspace.code, index)

    def _titled(self, seen: Observation) -> int:
        """How many of its names the title has."""
        names = set(re.findall(r"[a-z_]\w{2,}", seen.source.lower())) - {"print"}
        return len(names & set(re.findall(r"\w+", self.claim.title.lower())))

    def _weight(self, seen: Observation) -> int:
        """How likely a statement is to be what the report is about, before any word on it."""
        libraries = self._libraries(seen.index)
        is_step = libraries & {"run-command", "send-request"}
        elsewhere = not self.claim.is_ours(libraries) and not is_step
        return bool(self._titled(seen)) - seen.source.isidentifier() - 4 * elsewhere

    def _suspicion(self, match: _Match) -> int:
        is_opaque = " at 0x" in match.shown.text
        told = 2 * match.quote.stressed + 2 * bool(self._expected_for(match))
        shared = match.quote.form == "output" and not self._only_in_wrong(match)
        return self._weight(match.shown.seen) + told - is_opaque - 3 * shared

    def _expected_for(self, match: _Match) -> list[Quote]:
        """Results that the post wishes for, which could be this statement's."""
        value, found = joined(match.lines), []
        forms = self.reader.bare(match.shown.text) | {value}
        for quote in self.quotes:
            met = quote in self.covered and self._is_whole(quote)
            if quote.role != "expected" or met or (quote.form == "phrase" and len(quote.text) > 40):
                continue
            words = self.reader.tokens(quote.text)
            if quote.statements:
                fits = stands_beside(quote, match.shown.seen) and quote.form != "phrase"
            else:
                fits = False
            alike = any(likeness(words, form) >= 0.6 for form in forms) and not within(
                words, self.code
            )
            if words and (
                fits or (alike and (not quote.statements or stands_beside(quote, match.shown.seen)))
            ):
                found.append(quote)
        return found[:4]

    def _symptom(self, match: _Match) -> Symptom:
        seen, shown = match.shown.seen, match.shown
        return Symptom(
            "result",
            seen.index,
            seen.source,
            shown=self._quoted_text(match),
            display=shown.display,
            quote=replace(match.quote, lead="", text=match.quote.text[:4000]),
            expected=tuple(replace(quote, lead="") for quote in self._expected_for(match)),
            unordered=shown.unordered,
            status=next(iter(seen.values), None) if is_command(seen) else None,
        )

    def _quoted_text(self, match: _Match) -> str:
        """Of a longer output, the lines that the post shows as wrong and not also as expected."""
        text = match.shown.text
        if match.shown.display is not None:
            return text
        right = (m for m in self.matches if m.index == match.index and m.quote.role == "expected")
        wanted = set(match.lines) - {
            line for m in right if m.quote.form == "output" for line in m.lines
        }
        kept = [line for line in text.split("\n") if self.reader.tokens(line) in wanted]
        # Of a checker's messages, the title names the one that is false.
        names = re.findall(r"[a-z]+(?:-[a-z]+)+|\b[A-Z]+\d{3,4}\b", self.claim.title)
        named = [line for line in kept if any(name in line for name in names)]
        kept = named if named and is_command(match.shown.seen) else kept
        whole = len(kept) >= len(match.shown.lines) or not kept
        return (text if whole else "\n".join(kept))[-4000:]


def _displays(shown: Sequence[Shown]) -> list[Shown]:
    """Without values that were only assigned."""
    return [each for each in shown if each.display is None or is_expression(each.seen)]
