"""Says what a statement did, and what a run on another build showed."""

from bot.repro.findings import CommitRun, RunRecord
from bot.repro.verdicts.claim import Symptom
from bot.triage.comment.markdown import block, plain, span

_INLINE = 100  # characters
_LINES = 12


def what_it_did(symptom: Symptom) -> str:
    """The statement and what it gave, so that a reader can tell if that is what was reported."""
    statement = symptom.path[-1] if symptom.path else symptom.statement
    gave = symptom.gave
    if symptom.is_acceptance:
        is_inline = is_short(statement)
        return (
            f"{span(statement)} raises nothing."
            if is_inline
            else commented(statement, {"raises": "nothing"})
        )
    verbs = {"error": "raises", "printed_error": "prints", "warning": "warns", "result": "gives"}
    verb = "dies of" if gave.startswith("SIG") else verbs.get(symptom.kind)
    verb = "writes" if symptom.file else verb
    if verb is None:
        return f"It is stuck in {span(statement)}."
    if is_short(statement) and (is_short(gave) or symptom.error):
        return f"{span(statement)} {verb} {span(gave, 200)}."
    return commented(statement, {verb: gave})


def commented(statement: str, results: dict[str, str]) -> str:
    """A block with the statement, and each result under its heading as a comment."""
    lines = _cut(statement)
    for heading, result in results.items():
        first, *rest = _cut(result)
        lines += (
            [f"# {x}" for x in (f"{heading}:", first, *rest)] if rest else [f"# {heading}: {first}"]
        )
    return block("\n".join(lines), "python", most_lines=4 * _LINES)


def outcome(run: RunRecord | CommitRun) -> str:
    """What a run on another build showed, as a clause."""
    if run.status == "present":
        return "it fails in other words" if run.code == "reworded" else "it happens as reported"
    if run.status == "fixed":
        return "it passes"
    if run.status == "unknown":
        return f"I could not tell: {plain(run.reason)}"
    if run.code == "other_result":
        return f"it gives {span(run.gave)}" if is_short(run.gave) else "it gives another result"
    return "it fails differently" + (f": {span(run.gave)}" if run.gave else "")


def is_short(text: str) -> bool:
    return 0 < len(text) <= _INLINE and "\n" not in text and "  " not in text


def _cut(text: str) -> list[str]:
    lines = text.strip("\n").split("\n")
    return lines[:_LINES] + ["…"] * (len(lines) > _LINES)
