"""Decides what a regression test should assert, or that the right behaviour is unknown."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bot.repro.evidence import Evidence, Expects
from bot.repro.minimise import assertions
from bot.repro.minimise.assertions import Ending
from bot.repro.minimise.example import Confirmed
from bot.repro.minimise.search import BY_CHANCE
from bot.repro.minimise.source import statements_of
from bot.repro.minimise.subject import NotMinimised, Subject, output_of, telling_lines
from bot.repro.repository_code import read_source
from bot.repro.runs import Observation
from bot.repro.verdicts.errors import ACCIDENTS
from bot.repro.verdicts.values import spells_literal

_FROM_POST = "The expected value is the one in the issue."
_LONGEST_VALUE = 300
_UNSTEADY = re.compile(r"^<| at 0x|\d\.\d{9}.*\d\.\d{9}|\.\.\.", re.S)


@dataclass(frozen=True)
class Expectation:
    ending: Ending
    expects: Expects
    note: str = ""  # for the test's docstring
    mirror: Ending | None = None  # the same assertion of the wrong value, which must hold today


def refuse_unless_a_bug(subject: Subject, evidence: Evidence) -> None:
    known = subject.tester.runner.request.known_error
    mended = {fix.nature for fix in evidence.fixes if fix.verified}
    if (known and known.cause == "usage") or "usage" in mended:
        raise NotMinimised("it is a usage error")
    if evidence.pins_at_fault or (known and known.cause == "environment"):
        raise NotMinimised("the fault lies in the environment")
    if evidence.stand_in:
        raise NotMinimised(f"it ran on {evidence.stand_in}")
    if subject.passing or subject.symptom.kind == "result" or subject.checks_itself:
        return
    is_certain = (known and known.cause == "library") or subject.run.signal
    if not subject.is_raised:
        raise NotMinimised("no release passes, so the right behaviour is unknown")
    if not is_certain and not _is_accident(subject):
        raise NotMinimised(
            "no release passes, and the error may be the library's answer to a misuse"
        )


def _is_accident(subject: Subject) -> bool:
    """The exception comes from the library's code, and from no `raise` there."""
    raised = subject.run.raised
    frames = [frame for frame in raised.frames if frame.origin != "other"] if raised else []
    if (
        not raised
        or not ACCIDENTS.fullmatch(raised.type)
        or not frames
        or frames[-1].origin == "script"
    ):
        return False
    last, environment = frames[-1], subject.tester.runner.environment(subject.reported.spec)
    root = subject.tester.checkout if last.origin == "checkout" else environment.site_packages
    lines = ((root and read_source(root, last.path)) or "").split("\n")[: last.line]
    # Before Python 3.8, a traceback names a statement's last line.
    starts = (n for n in reversed(range(len(lines))) if _is_balanced("".join(lines[n:])))
    start = next(starts, None) if len(lines) == last.line else None
    return start is not None and not re.search(r"\b(re)?raise|check", lines[start])


def _is_balanced(code: str) -> bool:
    return code.count("(") >= code.count(")")


def expectations(subject: Subject, script: str, confirmed: Confirmed) -> Iterator[Expectation]:
    """The best first. `script` is the one from which the test is made."""
    tree = ast.Module(statements_of(script), [])
    if not tree.body:
        return
    last, error, right = tree.body[-1], subject.symptom.error, confirmed.right
    if subject.checks_itself:
        yield Expectation([last], "post", "The assertion is the one in the issue.")
        return
    if not subject.is_raised:
        yield from _of_showing(tree, subject, confirmed)
    elif error:
        if not BY_CHANCE.search(script):
            yield from _of_mended_value(tree, subject, right)
        yield Expectation(assertions.of_no_error(last, error.type), "no_error")


def _of_mended_value(
    tree: ast.Module, subject: Subject, right: list[Observation]
) -> Iterator[Expectation]:
    """What the statement that raised should come to: by each passing build, or else by the post."""
    last = tree.body[-1]
    shown = assertions.shown_value(last)
    texts = {s.stdout.removesuffix("\n") if shown else "".join(s.values[:1]) for s in right}
    texts = texts or {text for text in _wishes(subject) if spells_literal(text)}
    text = texts.pop() if len(texts) == 1 else ""
    is_plain = 0 < len(text) <= _LONGEST_VALUE and not _UNSTEADY.search(text)
    if isinstance(last, ast.Expr | ast.Assign) and is_plain:
        display, value = shown or ("repr", last.value)
        endings = assertions.of_value(tree, display, value, text)
        yield from (Expectation(ending, *_source_of(text, subject)) for ending in endings)


def _of_showing(tree: ast.Module, subject: Subject, confirmed: Confirmed) -> Iterator[Expectation]:
    last, symptom, right, reader = (
        tree.body[-1],
        subject.symptom,
        confirmed.right,
        subject.tester.reader,
    )
    status = right[0].values[0] if symptom.status and right and right[0].values else None
    status = status if status and status.isdigit() else None
    old = output_of(confirmed.wrong, reader)
    if symptom.kind == "warning":
        if not confirmed.wrong.source.startswith("subprocess."):
            yield Expectation(assertions.of_no_warning(last, symptom.shown), "no_error")
        yield Expectation(assertions.of_output(last, (), [symptom.shown[:80]], status), "no_error")
    elif symptom.error:
        line = symptom.error.message.partition("\n")[0][:80] or symptom.error.type
        yield Expectation(assertions.of_output(last, (), [line], status), "no_error")
    elif right:
        for seen in {output_of(seen, reader): seen for seen in right}.values():
            yield from _of_result(tree, subject, old, seen, status)
    else:
        yield from _of_wish(tree, subject, old)


def _of_result(
    tree: ast.Module, subject: Subject, old: str, right: Observation, status: str | None
) -> Iterator[Expectation]:
    text, shown = right.stdout.removesuffix("\n"), assertions.shown_value(tree.body[-1])
    new = output_of(right, subject.tester.reader)
    gone, came = telling_lines(subject.symptom, old, new, subject.tester.reader)
    if shown and len(text) <= _LONGEST_VALUE and " at 0x" not in text:
        source = _source_of(text, subject)
        yield from (Expectation(each, *source) for each in assertions.of_value(tree, *shown, text))
    for present, absent in ((came if gone or came else [new], gone), ([], gone)):
        if any(present) or absent:
            ending = assertions.of_output(tree.body[-1], present, absent, status)
            yield Expectation(ending, *_source_of("\n".join(present), subject))


def _of_wish(tree: ast.Module, subject: Subject, old: str) -> Iterator[Expectation]:
    """No build passes, so the post must show one value in full, and not merely describe it."""
    last, wishes = tree.body[-1], _wishes(subject)
    if len(wishes) != 1:
        raise NotMinimised("no release passes, and the issue does not show the right value")
    if shown := assertions.shown_value(last):
        endings, mirrors = (list(assertions.of_value(tree, *shown, t)) for t in (wishes[0], old))
        pairs = zip(endings, mirrors, strict=True) if len(endings) == len(mirrors) else ()
        for ending, mirror in (*pairs, (endings[-1], mirrors[-1])):
            yield Expectation(ending, "post", _FROM_POST, mirror)
    elif new := telling_lines(subject.symptom, old, wishes[0], subject.tester.reader)[1]:
        mirror = assertions.of_output(last, subject.symptom.shown.strip().split("\n"), ())
        yield Expectation(assertions.of_output(last, new, ()), "post", _FROM_POST, mirror)


def _wishes(subject: Subject) -> list[str]:
    """The distinct values that the post spells out as expected."""
    quotes = subject.symptom.expected
    whole = (q.text for q in quotes if q.form != "phrase" or spells_literal(q.text))
    return list({subject.tester.reader.tokens(text): text.strip("\n") for text in whole}.values())


def _source_of(text: str, subject: Subject) -> tuple[Expects, str]:
    reader = subject.tester.reader
    forms = reader.bare(text) | set(reader.lines(text))
    for quote in subject.symptom.expected:
        if forms & (reader.bare(quote.text) | set(reader.lines(quote.text))):
            return "post", _FROM_POST
    return "fixed_code", f"The expected value is the one that {subject.passing[0].name} gives."
