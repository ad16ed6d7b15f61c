"""The symptom of a report which says that its code should raise an error, and does not."""

import re

from bot.repro.runs import Run
from bot.repro.verdicts.claim import Claim, Symptom
from bot.repro.verdicts.clearing import doubt_about_clean_run
from bot.repro.verdicts.relevance import enters_library
from classifiers.reading.code.syntax import called_names, statements
from classifiers.reading.missing_errors import missing_error

_ONLY_SHOWS = {"print", "repr", "str", "type", "len", "draw_figures"}


def acceptance(run: Run, claim: Claim) -> Symptom | None:
    """The call that a clean run got through: the last that the title names, or else the last.

    Any code can run cleanly, so it must be the reporter's own, and all of it must have run.
    """
    workspace, wanted = claim.workspace, missing_error(claim.title, claim.body)
    is_own = not workspace.guessed and not workspace.stand_in and "raises(" not in workspace.sources
    report = claim.report
    if wanted is None or not is_own or report.error or report.error_output or report.named_error:
        return None
    if run.outcome != "passed" or doubt_about_clean_run(run, claim):
        return None
    titled = set(re.findall(r"\w+", claim.title))
    calls = [called_names(node) - _ONLY_SHOWS for node in statements(workspace.code)]
    places = [place for place, names in enumerate(calls) if names]
    for place in sorted(places, key=lambda n: (bool(calls[n] & titled), n), reverse=True)[:1]:
        symptom = Symptom("result", place, run.trace[place].source, expected_error=wanted)
        return symptom if enters_library(symptom, run, claim) else None
    return None
