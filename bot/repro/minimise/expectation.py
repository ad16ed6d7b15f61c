"""Decides what a regression test should assert, or that the right behaviour is unknown."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.repro.evidence import Evidence, Expects
from bot.repro.minimise import assertions
from bot.repro.minimise.assertions import Ending
from bot.repro.minimise.builds import Tester
from bot.repro.minimise.equivalence import PrintedSymptom, output_of
from bot.repro.minimise.example import Confirmed
from bot.repro.minimise.search import BY_CHANCE
from bot.repro.minimise.source import statements_of
from bot.repro.minimise.subject import NotMinimised, Subject
from bot.repro.repository_code import read_source
from bot.repro.runs import Observation
from bot.repro.verdicts.values import is_literal

# What the interpreter raises when code stumbles, as opposed to a library's own checks.
_ACCIDENTS = re.compile(
    r"(Assertion|Attribute|Index|Key|Name|Overflow|Recursion|Syntax|System|Type|UnboundLocal"
    r"|ZeroDivision)Error"
)
_LONGEST_VALUE = 300
_UNSTEADY = re.compile(r"^<| at 0x|\d\.\d{9}.*\d\.\d{9}|\.\.\.", re.S)


@dataclass(frozen=True)
class Expectation:
    ending: Ending
    expects: Expects
    note: str = ""  # for the test's docstring
    mirror: Ending | None = None  # the same assertion of the wrong value, which must hold today


def refuse_unless_a_bug(tester: Tester, subject: Subject, evidence: Evidence) -> None:
    known, error = tester.runner.request.known_error, subject.symptom.error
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
    if subject.showing or error is None:
        raise NotMinimised("no release passes, so the right behaviour is unknown")
    if not is_certain and not _is_accident(tester, subject):
        raise NotMinimised(
            "no release passes, and the error may be the library's answer to a misuse"
        )


def _is_accident(tester: Tester, subject: Subject) -> bool:
    """The exception comes from the library's code, and from no `raise` there."""
    raised = subject.run.raised
    frames = [frame for frame in raised.frames if frame.origin != "other"] if raised else []
    if (
        not raised
        or not _ACCIDENTS.fullmatch(raised.type)
        or not frames
        or frames[-1].origin == "script"
    ):
        return False
    last, environment = frames[-1], tester.environment(subject.reported.spec)
    root = tester.checkout if last.origin == "checkout" else environment.site_packages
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
    if subject.showing:
        yield from _of_showing(
            tree, replace(subject.showing, wrong=confirmed.wrong), subject, right
        )
    elif error:
        if not BY_CHANCE.search(script):
            yield from _of_mended_value(tree, subject, right)
        yield Expectation(assertions.of_no_error(last, error.type), "no_error")


def _of_mended_value(
    tree: ast.Module, subject: Subject, right: list[Observation]
) -> Iterator[Expectation]:
    """What the statement that raised comes to, where each passing build gives one plain value."""
    last = tree.body[-1]
    shown = assertions.shown_value(last)
    texts = {
        seen.stdout.removesuffix("\n") if shown else "".join(seen.values[:1]) for seen in right
    }
    text = texts.pop() if len(texts) == 1 else ""
    if (
        isinstance(last, ast.Expr)
        and 0 < len(text) <= _LONGEST_VALUE
        and not _UNSTEADY.search(text)
    ):
        display, value = shown or ("repr", last.value)
        expects, note = _source_of(text, subject)
        endings = assertions.of_value(tree, display, value, text)
        yield from (Expectation(ending, expects, note) for ending in endings)


def _of_showing(
    tree: ast.Module, showing: PrintedSymptom, subject: Subject, right: list[Observation]
) -> Iterator[Expectation]:
    last, symptom, wrong = tree.body[-1], showing.symptom, showing.wrong
    status = right[0].values[0] if symptom.status and right and right[0].values else None
    status = status if status and status.isdigit() else None
    if symptom.kind == "warning":
        if not wrong.source.startswith("subprocess."):
            yield Expectation(assertions.of_no_warning(last, symptom.shown), "no_error")
        yield Expectation(assertions.of_output(last, (), [symptom.shown[:80]], status), "no_error")
    elif symptom.error:
        line = symptom.error.message.partition("\n")[0][:80] or symptom.error.type
        yield Expectation(assertions.of_output(last, (), [line], status), "no_error")
    elif right:
        for seen in {output_of(seen, showing.reader): seen for seen in right}.values():
            yield from _of_result(tree, showing, subject, seen, status)
    else:
        yield from _of_wish(tree, showing)


def _of_result(
    tree: ast.Module,
    showing: PrintedSymptom,
    subject: Subject,
    right: Observation,
    status: str | None,
) -> Iterator[Expectation]:
    text, shown = right.stdout.removesuffix("\n"), assertions.shown_value(tree.body[-1])
    gone, came = showing.telling_lines(right)
    if shown and len(text) <= _LONGEST_VALUE and " at 0x" not in text:
        source = _source_of(text, subject)
        yield from (Expectation(each, *source) for each in assertions.of_value(tree, *shown, text))
    came = came if gone or came else [output_of(right, showing.reader)]
    for present, absent in ((came, gone), ([], gone)):
        if any(present) or absent:
            ending = assertions.of_output(tree.body[-1], present, absent, status)
            yield Expectation(ending, *_source_of("\n".join(present), subject))


def _of_wish(tree: ast.Module, showing: PrintedSymptom) -> Iterator[Expectation]:
    """No build passes, so the post must show one value in full, and not merely describe it."""
    reader, last = showing.reader, tree.body[-1]
    wishes = {
        reader.tokens(quote.text): quote.text.strip("\n")
        for quote in showing.symptom.expected
        if quote.form != "phrase" or _is_plain_value(quote.text, showing)
    }
    if len(wishes) != 1:
        raise NotMinimised("no release passes, and the issue does not show the right value")
    text, old = wishes.popitem()[1], output_of(showing.wrong, reader)
    note = "The expected value is the one in the issue."
    if shown := assertions.shown_value(last):
        endings, mirrors = (list(assertions.of_value(tree, *shown, t)) for t in (text, old))
        if len(endings) == len(mirrors):
            yield from (
                Expectation(e, "post", note, m) for e, m in zip(endings, mirrors, strict=True)
            )
        yield Expectation(endings[-1], "post", note, mirrors[-1])
    else:
        known = set(reader.lines(old))
        new = [x for x in text.split("\n") if x.strip() and reader.tokens(x) not in known]
        mirror = assertions.of_output(last, showing.telling_lines(None)[0], ())
        yield from [Expectation(assertions.of_output(last, new, ()), "post", note, mirror)] * bool(
            new
        )


def _is_plain_value(text: str, showing: PrintedSymptom) -> bool:
    tokens = showing.reader.tokens(text)
    return len(tokens) == 1 and is_literal(tokens) and tokens[0] == text.strip()


def _source_of(text: str, subject: Subject) -> tuple[Expects, str]:
    reader = subject.reader
    forms = reader.bare(text) | set(reader.lines(text))
    for quote in subject.symptom.expected:
        if forms & (reader.bare(quote.text) | set(reader.lines(quote.text))):
            return "post", "The expected value is the one in the issue."
    note = f"The expected value is the one that {subject.passing[0].name} gives"
    differs = "; the issue spells another" if subject.symptom.expected else ""
    return "fixed_code", f"{note}{differs}."
