"""Whose part of the library a report is about, by the files that its traceback or run reached."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bot.repro.evidence import Evidence
from bot.triage.memory_faults import public
from bot.triage.values import Assessment, Ownership
from classifiers.codeowners import read_codeowners, rule_for
from classifiers.labels.guess import LabelGuess
from classifiers.labels.vocabulary import is_learnable, kind_of, name_words, split_label
from classifiers.reading.distributions import canonical, modules_of
from classifiers.signatures.places import library_places

# Code that every part calls, whose owner is seldom the one to ask.
_SHARED = re.compile(
    r"(?:^|/)_?(?:utils?|compat|common|decorators?|externals?|framework)\b|/_?base\.py$"
)
_MODULE_SCORE = 0.6  # how often people gave the label that the traceback named, on two trackers
_MOST_FILES = 40


def with_owner(assessment: Assessment, evidence: Evidence | None, codeowners: str) -> Assessment:
    """Adds the owner, by the files that a reproducing run reached, or else the report's."""
    files = _own_files(assessment, evidence)
    if not files:
        return assessment
    rules, root = read_codeowners(codeowners), evidence.root if evidence else None
    owned = [(file, rule) for file in files if (rule := rule_for(rules, file, root))]
    file, rule = min(owned, key=lambda each: each[1].is_default, default=(files[0], None))
    named = ((file, _label_for(file, assessment.repository_labels)) for file in files)
    through, label = next((each for each in named if each[1]), ("", None))
    return replace(
        assessment,
        ownership=Ownership(file, rule.owners if rule else (), label),
        labels=_with_label(assessment.labels, label, through) if label else assessment.labels,
    )


def _own_files(assessment: Assessment, evidence: Evidence | None) -> list[str]:
    """The likeliest first: the suspects'; else a traceback's; else the busiest folder's."""
    name = canonical(assessment.repo.rpartition("/")[2])
    packages = {name} if "/" in assessment.repo else {name, assessment.report.package or name}
    # The configured package is the repository's own, unless the repository only builds on it.
    if assessment.config.package and not assessment.config.upstreams:
        packages.add(canonical(assessment.config.package))
    modules = {module for package in packages for module in modules_of(package)}
    seen = public(evidence) if evidence and evidence.verdict == "reproduced" else None
    ran = seen.files if seen else ()
    suspects = [each.file for each in seen.diagnosis.suspects] if seen and seen.diagnosis else []
    if own := [file for file in dict.fromkeys(suspects) if re.split("[/.]", file)[0] in modules]:
        return own
    folders = Counter(file.rpartition("/")[0] for file in ran)
    sources = (
        [place.file for place in library_places(seen.error)] if seen and seen.error else [],
        sorted(ran, key=lambda file: -folders[file.rpartition("/")[0]]),
        [p.file for p in library_places(error)] if (error := assessment.report.error) else [],
    )
    for source in sources:
        if own := [f for f in dict.fromkeys(source) if re.split("[/.]", f)[0] in modules]:
            return sorted(own, key=lambda file: bool(_SHARED.search(file)))[:_MOST_FILES]
    return []


def _label_for(file: str, labels: Sequence[str]) -> str | None:
    """The one named for the outermost folder or module: `module:svm` for sklearn/svm/_base.py."""
    topics = {split_label(x)[1]: x for x in labels if is_learnable(x) and not kind_of(x)}
    names = map(name_words, file.rpartition(".")[0].split("/")[1:])
    return next((topics[name] for name in names if name in topics and name != "python"), None)


def _with_label(guesses: tuple[LabelGuess, ...], label: str, file: str) -> tuple[LabelGuess, ...]:
    """A suggestion. It does not outrank a model's guesses, which have a record."""
    why = f"it reaches `{file}`"
    if any(guess.name == label for guess in guesses):
        return tuple(
            replace(g, why=f"{why}; {g.why}")
            if g.name == label and "it reaches" not in g.why
            else g
            for g in guesses
        )
    family = split_label(label)[0]
    rivals = [g.score for g in guesses if split_label(g.name)[0] == family and not kind_of(g.name)]
    score = min(_MODULE_SCORE, max(rivals) / 2) if rivals else _MODULE_SCORE
    return (*guesses, LabelGuess(label, round(score, 4), False, why))
