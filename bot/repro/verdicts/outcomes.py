"""Compares what a statement now gives with what it gave, and with what the post wanted."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from bot.repro.reasons import Reason
from bot.repro.runs import Observation, Run
from bot.repro.verdicts.claim import Judgement, Symptom, because, reproduced
from bot.repro.verdicts.errors import fails_to_load
from bot.repro.verdicts.shown import Shown, is_command, quoted_lines, shown_by
from bot.repro.verdicts.values import (
    Reader,
    bag,
    in_order,
    is_literal,
    joined,
    likeness,
    nearly_same,
    same,
    spells_literal,
    within,
)
from bot.repro.verdicts.written import compare_written
from classifiers.reading.quotes import Quote
from classifiers.reading.tracebacks import read_failures

# A checker's finding: the line that it is about, and its words.
_MESSAGE = re.compile(r"(?m)^(?:\S+\.\w+:|[A-Z]: *)(\d+)(?:[:,] ?\d+)?:? *(\S.*)")


def compare_result(symptom: Symptom, seen: Sequence[Observation], reader: Reader) -> Judgement:
    """Judges the statements that stand in place of one that gave a wrong result."""
    if symptom.file and seen:
        return compare_written(symptom, seen)
    shown = [each for one in seen for each in shown_by(one, reader)]
    exact = [each for each in shown if _is_unchanged(symptom, each, reader)]
    # A few words that were wished for may stand in the wrong result too.
    wishes = [quote for quote in symptom.expected if quote.form == "output" or not exact]
    right = _as_wished(symptom, wishes, shown, reader)
    if right and not (symptom.layout and exact):
        return _giving("expected", right)
    before = reader.tokens(symptom.shown)
    near = [e for e in shown if nearly_same(joined(e.lines), before) and not symptom.layout]
    if kept := next(iter(exact or near), None):
        return reproduced(replace(symptom, index=kept.seen.index, display=kept.display))
    now = next((each for each in shown if each.display == symptom.display), next(iter(shown), None))
    if symptom.status and seen:
        code = _of_command(symptom, seen[-1], now.text if now else "")
        return Judgement(Reason(code), focus=(seen[-1].index,), gave=now.text if now else "")
    if now is None and seen and symptom.display is not None:  # None is not displayed
        return Judgement(Reason("other_result"), focus=(seen[-1].index,), gave="None")
    return _giving("other_result", now) if now else because("unreached")


def compare_with_wishes(
    symptom: Symptom, seen: Sequence[Observation], reader: Reader
) -> Judgement | None:
    """Judges statements whose error or warning is gone. None if the post expects no value."""
    shown = [each for one in seen for each in shown_by(one, reader)]
    if right := _as_wished(symptom, symptom.expected, shown, reader):
        return _giving("expected", right)
    rivals = (e for e in shown for quote in symptom.expected if _could_be(quote, e, reader))
    return _giving("other_result", rival) if (rival := next(rivals, None)) else None


def appears_in(run: Run, symptom: Symptom, reader: Reader) -> bool:
    """Whether a run printed the symptom's result anywhere."""
    reader = replace(reader, layout=symptom.layout)
    wanted = reader.lines(symptom.shown)
    lines = [line for output in (run.stdout, run.stderr) for line in output.split("\n")]
    # A reader keeps only the ends of a long text.
    parts = ("\n".join(lines[start : start + 250]) for start in range(0, len(lines), 200))
    printed = [line for part in parts for line in reader.lines(part)]
    shuffled = set(map(bag, printed))
    return (within(joined(wanted), joined(printed)) and len(joined(wanted)) > 3) or all(
        bag(line) in shuffled or any(nearly_same(line, other) for other in printed)
        for line in wanted
    )


def _giving(code: str, shown: Shown) -> Judgement:
    return Judgement(Reason(code), focus=(shown.seen.index,), gave=shown.text.strip("\n"))


def _as_wished(
    symptom: Symptom, wishes: Sequence[Quote], shown: Sequence[Shown], reader: Reader
) -> Shown | None:
    spaced = replace(reader, layout=True)
    for each in shown:
        for quote in wishes:
            lines = quoted_lines(replace(each, unordered=symptom.unordered), quote, reader)
            is_whole = quote.form != "output" or set(lines) == set(reader.lines(quote.text))
            is_laid_out = not symptom.layout or spaced.lines(quote.text)[0] in spaced.lines(
                each.text
            )
            if lines and is_whole and is_laid_out:
                return each
    return None


def _could_be(quote: Quote, shown: Shown, reader: Reader) -> bool:
    """Whether a quote spells a value that this one was meant to be, and not mere words."""
    words = reader.tokens(quote.text)
    if quote.form == "phrase" or shown.text.startswith("<"):
        return len(words) == 1 and is_literal(words) and is_literal(joined(shown.lines)[:1])
    is_alike = any(likeness(words, form) >= 0.6 for form in reader.bare(shown.text))
    return is_alike or spells_literal(quote.text)


def _is_unchanged(symptom: Symptom, shown: Shown, reader: Reader) -> bool:
    if symptom.layout:
        spaced = replace(reader, layout=True)
        return in_order(spaced.lines(symptom.shown), spaced.lines(shown.text))
    before = reader.lines(symptom.shown)
    if same(joined(before), reader.tokens(shown.text), symptom.unordered):
        return True
    quote = symptom.quote
    if quote and quote.form != "output" and len(before) == 1 and quoted_lines(shown, quote, reader):
        return True
    lines = reader.lines(shown.text)
    is_part = set(before) <= set(lines) if symptom.unordered else in_order(before, lines)
    return shown.display is None and is_part


def _of_command(symptom: Symptom, seen: Observation, output: str) -> str:
    """The code of the reason, for a tool that no longer prints the very same lines."""
    status = next(iter(seen.values), None) if is_command(seen) else None
    if "usage:" in seen.stderr.lower():
        return "api_missing"
    if any(map(fails_to_load, read_failures(seen.stderr))):
        return "not_importable"
    before, after = _MESSAGE.findall(symptom.shown), _MESSAGE.findall(output)
    remaining = [old for old in before if any(_is_same_message(old[1], new[1]) for new in after)]
    if before and not remaining:
        lines = {line for line, _ in before}
        is_replaced = any(line in lines for line, _ in after) or "Traceback" in seen.stderr
        wants_another = any(_MESSAGE.search(quote.text) for quote in symptom.expected)
        is_gone = (status == "0" or after) and not is_replaced and not wants_another
        return "no_message" if is_gone else "other_result"
    if before:
        return "reworded" if remaining == before and len(after) <= len(before) else "other_result"
    is_alike = status == symptom.status and _says_much_the_same(symptom.shown, output, least=5)
    return "reworded" if is_alike else "other_result"


def _is_same_message(old: str, new: str) -> bool:
    """Releases differ in whether they show a message's code and name."""
    return _says_much_the_same(re.sub(r"^\[?[A-Z]+\d+\S* | [(\[][\w-]+[)\]]$", "", old), new)


def _says_much_the_same(old: str, new: str, least: int = 2) -> bool:
    before, after = re.findall(r"[A-Za-z]+", old)[:400], re.findall(r"[A-Za-z]+", new)[:2000]
    blocks = SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
    return len(before) >= least and sum(block.size for block in blocks) >= 0.7 * len(before)
