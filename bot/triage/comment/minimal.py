"""The minimal example in the comment, and the reply to `/triage minimise`."""

from bot.masking import masked
from bot.repro.evidence import Evidence, Minimal, Minimised, RegressionTest
from bot.repro.minimise.limits import why_not_minimised
from bot.triage.comment.markdown import block, folded, listed, plain, span
from bot.triage.memory_faults import has_memory_fault
from bot.triage.values import Triage

_LINES_SAVED = 5
_LONGEST = 10_000


def minimal_example(evidence: Evidence | None) -> str | None:
    """Only where it is much shorter than what was posted."""
    example = evidence.minimised.example if evidence and evidence.minimised else None
    if example is None or len(example.script) > _LONGEST:
        return None
    is_much_shorter = example.lines <= min(
        example.posted_lines / 2, example.posted_lines - _LINES_SAVED
    )
    return _example(example) if is_much_shorter else None


def minimise_reply(triage: Triage) -> str:
    """It has the example too, unless the comment does."""
    evidence = masked(triage).evidence
    if evidence and has_memory_fault(evidence):
        return "For a crash of this kind, the minimal example and the test are on the dashboard."
    reason = why_not_minimised(evidence) if evidence else "the report was not run"
    made = (evidence and evidence.minimised) or Minimised(no_example=reason or "")
    if made.example is None:
        return f"I have no minimal example and no test: {plain(made.no_example)}."
    if triage.comment and minimal_example(evidence):
        example = "The minimal example is in my first comment."
    elif len(made.example.script) > _LONGEST:
        example = "The minimal example is too long to post. The dashboard has it."
    else:
        example = _example(made.example)
    test = _test(made.test) if made.test else f"I have no regression test: {plain(made.no_test)}."
    return f"{example}\n\n{test}"


def _example(example: Minimal) -> str:
    reported, *others = map(plain, example.confirmed_on)
    also = f", and keeps its result on {listed(others)}" if others else ""
    said = f"It fails in the same way on {reported}{also}."
    count = f"{example.lines} line{'s' * (example.lines > 1)}"
    return folded(f"A minimal example ({count})", f"{said}\n\n{block(example.script, 'python')}")


def _test(test: RegressionTest) -> str:
    passed = listed([plain(name) for name in test.passed_on])
    seen = f"It failed on {plain(test.failed_on)}"
    seen += f" and passed on {passed}." if passed else ". No release is known to pass."
    if len(test.source) > _LONGEST:
        return f"The regression test is too long to post. The dashboard has it. {seen}"
    said = f"Read it, and save it as {span(test.file_name)}. {seen}"
    return folded("A regression test", f"{said}\n\n{block(test.source, 'python')}")
