"""The words for a patch's review: in a check run, in the terminal and on a closed issue."""

from collections.abc import Callable, Iterator, Sequence

from bot.github.pulls import Check
from bot.repro.evidence import Review
from bot.triage.comment.commits import short
from bot.triage.comment.markdown import plain, span, with_spans
from bot.triage.memory_faults import public_review

_MOST_NAMED = 20
_TITLES = {
    "partial": "Fixes {} only in part",
    "breaks": "Fixes {}, but fails a test",
    "other_result": "{} gives another result",
    "nothing": "{} gives no result",
}


def findings(review: Review, code: Callable[[str], str] = span) -> Iterator[str]:
    """Sentences on what was tried beside the report. `code` quotes a name."""

    def named(tests: Sequence[str]) -> str:
        more = f" and {len(tests) - _MOST_NAMED} more" * (len(tests) > _MOST_NAMED)
        return ", ".join(map(code, tests[:_MOST_NAMED])) + more

    tests, words = review.tests, with_spans if code is span else str
    yield from (f"It still fails {words(each)}." for each in review.partial)
    if review.no_tests:
        yield f"I ran none of the library's tests, so it may break some: {code(review.no_tests)}."
    if tests is None:
        return
    ran = f"{tests.run} test{'s' * (tests.run != 1)}" + ", the nearest" * tests.out_of_time
    if tests.broken:
        yield f"I ran {ran}. It breaks {named(tests.broken)}."
    else:
        yield f"I ran {ran}, and it breaks none." if tests.run else "No test reaches its code."
    if tests.failing:
        yield f"Of its own tests, it fails {named(tests.failing)}."
    if tests.proving:
        yield f"Its own tests prove it, by failing without it: {named(tests.proving)}."
    else:
        yield (
            "None of its own tests fails without it." if tests.changes_tests else "It has no test."
        )


def check_run(number: int, review: Review) -> Check:
    review = public_review(review)
    name, issue, reason = check_name(number), f"#{number}", plain(review.reason, 500)
    if review.state == "unknown" and review.code not in _TITLES:
        summary = f"I can't tell whether this fixes {issue}: {reason}."
        return Check(name, "neutral", "Can't tell", summary)
    opening = (
        f"The code in {issue} shows the problem on the base, {short(review.reproduced_on or '')}. "
        f"On the head, {short(review.commit or '')}, {reason}."
    )
    values = (("Before", review.before), ("After", review.after))
    lines = [*(f"{when}: {span(value, 300)}" for when, value in values if value), *findings(review)]
    summary = "\n".join([opening, *[""] * bool(lines), *(f"- {line}" for line in lines)])
    if review.state == "passes" and review.no_tests:
        return Check(name, "neutral", f"Fixes {issue}; no test was run", summary)
    if review.state == "passes":
        return Check(name, "success", f"Fixes {issue}", summary)
    still_fails = review.state == "fails" and review.code not in ("partial", "breaks")
    title = "{} still fails" if still_fails else _TITLES[review.code]
    return Check(name, "neutral", title.format(issue), summary)


def withdrawn_check(number: int) -> Check:
    return Check(check_name(number), "neutral", "Withdrawn", "A maintainer took this result down.")


def check_name(number: int) -> str:
    return f"reprobot: #{number}"


def still_fails(branch: str, review: Review) -> str:
    what = "still gives a wrong result" if review.code == "other_result" else "still happens"
    return (
        f"This was closed as completed, but **it {what} on {plain(branch, 60)}** "
        f"({short(review.commit or '')}): {plain(review.reason)}."
    )
