"""Whether what a run did is the library's doing, and the very thing that is reported."""

import re

from packaging.version import Version

from bot.repro.names import Import, dependencies, libraries_behind
from bot.repro.runs import Run
from bot.repro.verdicts.claim import Claim, Symptom
from classifiers.reading.code.pieces import read_pieces
from classifiers.reading.code.syntax import (
    called_names,
    imported_modules,
    statement_sources,
    statements,
)
from classifiers.reading.distributions import distributions_of
from classifiers.reading.missing_errors import missing_error
from classifiers.reading.prose import own_prose
from classifiers.reading.topics import read_topics

_STEPS = {"run-command", "send-request"}
_MEASURES = re.compile(
    r"(?i)\b(slow\w*|faster|seconds?|minutes?|\d+ ?m?s|memory|ram|time(it)?|perf_counter|\w*profil)"
)
_BEGAN = re.compile(
    r"(?i)\b(?:since|as of|starting (?:with|from|in)|regression in) (?:version )?v?(\d+(?:\.\d+)+)"
)
_RAISES = r"(?:rais|throw|error|exception|reject|check|validat)"
_NOT = r"(?:\bno\b|\bnot\b|n't|without|missing|lacks?)"
_ONLY_THE_CPU_RAISES = re.compile(
    rf"(?i)\b[gt]pu\b(?:(?!cpu)[^.\n]){{0,40}}(?:{_NOT}(?: \w+){{0,2}} {_RAISES}|silent|succe)"
    rf"|(?:{_NOT}(?: \w+){{0,2}} {_RAISES}|silent)(?:(?!cpu)[^.\n]){{0,40}}\b[gt]pu\b"
    rf"|\bcpu (?:\w+ ){{0,2}}(?:raises|throws|rejects)"
    r"|(?:raises|throws)[^.\n]{0,40} on (?:the )?cpu"
)


def enters_library(symptom: Symptom, run: Run, claim: Claim) -> bool:
    """Whether the statement, or what it works on, went through the library or the checkout.

    Names and tracebacks tell for most. For the rest, the run must have recorded its files.
    """
    workspace = claim.workspace
    libraries = libraries_behind(workspace.code, symptom.index)
    in_files = (m for _, text in workspace.files for m in imported_modules(text))
    own = distributions_of(
        name.partition("/")[0].removesuffix(".py") for name, _ in workspace.files
    )
    if claim.is_ours(libraries) or (libraries & own and claim.is_ours(distributions_of(in_files))):
        return True
    if libraries & _STEPS:  # any command but these two is the library's own
        is_general = re.search(r"run_command\(.(python|py\.?test)\b", symptom.statement)
        everything = " ".join([workspace.code, *(text for _, text in workspace.files)])
        return not is_general or any(name in everything for name in claim.modules)
    steps = [run.trace[index] for index in dependencies(workspace.code, symptom.index)]
    frames = [f for s in steps for r in (s.raised, s.display_error) if r for f in r.frames]
    working = (run.trace[place] for place in _working(workspace.code, symptom.index))
    paths = [*(frame.path for frame in frames), *(path for s in working for path in s.files)]
    tops = tuple(f"{name.replace('.', '/')}{end}" for name in claim.modules for end in "/.")
    return any(path.startswith(tops) for path in paths)


def is_beside_the_point(symptom: Symptom, claim: Claim) -> bool:
    """Whether the title names calls that all come later, so that this only leads up to them.

    A block of the post that the script leaves out counts as later, unless it is a command's input.
    """
    if symptom.statement.startswith("run_command("):
        return False
    script, titled = claim.workspace.code, set(re.findall(r"\w{3,}", claim.title))
    naming = [n for n, node in enumerate(statements(script)) if called_names(node) & titled]
    frames = symptom.error.frames if symptom.error else ()
    is_inside = symptom.kind != "result" and any(frame.library for frame in frames)
    before = " ".join(statement_sources(script)[place] for place in _working(script, symptom.index))
    is_named = titled & set(re.findall(r"\w+", before))
    others = (
        piece.code for piece in read_pieces(claim.body) if piece.role in ("failing", "unknown")
    )
    called = (called_names(node) for code in others for node in statements(code))
    is_later = min(naming) > symptom.index if naming else any(names & titled for names in called)
    return is_later and not is_inside and not is_named


def later_beginning(claim: Claim, version: str) -> str | None:
    """The release in which the title says that it began, if that came after this one."""
    said = _BEGAN.search(claim.title)
    ran = Version(Version(version).base_version)
    return (
        said[1] if said and ran.major == Version(said[1]).major and ran < Version(said[1]) else None
    )


def _working(script: str, index: int) -> list[int]:
    """A statement and those that it depends on, but for imports."""
    body = statements(script)
    return [place for place in dependencies(script, index) if not isinstance(body[place], Import)]


def is_only_the_contrast(symptom: Symptom, claim: Claim) -> bool:
    """Whether the post shows this as what should happen, and misses it on a GPU."""
    said = f"{claim.title}\n{own_prose(claim.body)}"
    on_device = "accelerator" in claim.report.topics
    if symptom.error is None:
        return on_device and symptom.kind == "result" and bool(re.search(r"(?i)\bcpu", claim.text))
    is_missed = (
        missing_error(claim.title) in ("", symptom.error.type) and "instead" not in claim.title
    )
    return on_device and (is_missed or bool(_ONLY_THE_CPU_RAISES.search(said)))


def is_about_no_result(claim: Claim) -> bool:
    """Whether the trouble is speed, an installation, a hang or a crash, and any output is context.

    A word in the title is not enough, since it may name what the code computes.
    """
    report = claim.report
    in_body = read_topics("", own_prose(claim.body), report.error, report.error_output)
    is_measured = "performance" in report.topics and _MEASURES.search(claim.body)
    return bool(is_measured or {"performance", "install", "hang", "crash"} & set(in_body))
