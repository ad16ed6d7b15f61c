"""Judges the file that a command wrote. Every character counts, as it does to a formatter."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from bot.repro.reasons import Reason
from bot.repro.runs import Observation, Trace
from bot.repro.verdicts.claim import Claim, Judgement, Symptom, reproduced
from bot.repro.verdicts.shown import is_command

_HEADING = re.compile(r"(?m)^==> (.+) <==\n")


def files_written(seen: Observation) -> dict[str, str]:
    parts = _HEADING.split(seen.stdout) if is_command(seen) else []
    return {name: _plain(text) for name, text in zip(parts[1::2], parts[2::2], strict=True)}


def judge_written(trace: Trace, claim: Claim) -> Judgement | None:
    """None unless one of the post's blocks is the whole of a file that was written."""
    blocks = [quote for quote in claim.quotes if quote.form == "output"]
    for seen in reversed(trace):
        for name, text in files_written(seen).items():
            same = [quote for quote in blocks if _plain(quote.text) == text]
            if wrong := [quote for quote in same if quote.role in ("wrong", "unknown")]:
                before = _plain(dict(claim.workspace.files).get(name, ""))
                wanted = (_plain(quote.text) for quote in blocks if quote.role == "expected")
                expected = tuple(replace(wrong[0], text=each * (each != before)) for each in wanted)
                symptom = Symptom("result", seen.index, seen.source, shown=text, quote=wrong[0])
                return reproduced(replace(symptom, file=name, expected=expected[:4]))
            if any(quote.role == "expected" for quote in same):
                return Judgement(Reason("expected"), focus=(seen.index,), gave=text)
    return None


def compare_written(symptom: Symptom, seen: Sequence[Observation]) -> Judgement:
    """An empty text, given or expected, means that the file is left as it was."""
    last = seen[-1]
    text = files_written(last).get(symptom.file or "", "")
    if text == symptom.shown:
        return reproduced(replace(symptom, index=last.index))
    if not text and last.values[:1] != ("0",):
        return Judgement(Reason("exited", "".join(last.values[:1])), focus=(last.index,))
    code = "expected" if any(quote.text == text for quote in symptom.expected) else "other_result"
    return Judgement(Reason(code), focus=(last.index,), gave=text)


def _plain(text: str) -> str:
    return textwrap.dedent(text).strip("\n")
