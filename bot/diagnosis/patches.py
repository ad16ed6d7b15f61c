"""Patches to the library: the least of a breaking commit to take back, or one from the post."""

import ast
import difflib
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.diagnosis.bench import Bench
from bot.diagnosis.functions import Function, Sources
from bot.diagnosis.workarounds import verified
from bot.repro.commits.running import library_of, on_commit
from bot.repro.evidence import Fix
from bot.repro.fixes.changes import Change, File
from bot.repro.fixes.patches import Hunk, apply_hunk, read_hunks
from bot.repro.runner import Attempt
from classifiers.reading.code.syntax import statement_sources, statements

_MOST_HUNKS = 40
_ALIKE = 0.5
_BLOCK = re.compile(r"(?ms)^```\w*\r?\n(.*?)^```")


@dataclass(frozen=True)
class Reversal:
    """The breaking commit's changes to the library's Python files, turned round."""

    root: str  # of the package in the repository, such as "src/"
    hunks: tuple[Hunk, ...]  # with their paths under site-packages


def reversal_of(bench: Bench) -> Reversal | None:
    library, broke_by = bench.runner.library, bench.evidence.broke_by
    if library is None or broke_by is None:
        return None
    entry = library.clone.entry(broke_by.commit)
    before, after = library.snapshot(entry.parents[0]), library.snapshot(entry.hash)
    root, modules = after.root_of(bench.start.claim.modules) or "", bench.start.claim.modules
    changed = [p for p, blob in after.files.items() if before.files.get(p, blob) != blob]
    paths = [
        p
        for p in changed
        if p.endswith(".py") and re.split("[/.]", p.removeprefix(root))[0] in modules
    ]
    paths = [path for path in paths if not re.search(r"(^|/)tests?/", path)]
    old, new, hunks = before.read(paths), after.read(paths), list[Hunk]()
    for path in paths:
        now, then = (texts[path].decode("utf-8", "replace").split("\n") for texts in (new, old))
        name = path.removeprefix(root)
        hunks += read_hunks(
            "\n".join(difflib.unified_diff(now, then, name, name, n=1, lineterm=""))
        )
    return Reversal(root, tuple(hunks))


def functions_changed(reversal: Reversal, sources: Sources) -> set[Function]:
    """Those that a reversal alters, in these sources."""
    found = set()
    for hunk in reversal.hunks:
        text = sources.text(hunk.path or "")
        pairs = enumerate(
            zip(text.split("\n"), (apply_hunk(hunk, text) or text).split("\n"), strict=False), 1
        )
        line = next((number for number, (old, new) in pairs if old != new), 0)
        found |= {sources.at(hunk.path or "", line) or sources.at(hunk.path or "", line - 1)}
    return {function for function in found if function}


def revert(bench: Bench, reversal: Reversal, passing: Attempt | None) -> Fix | None:
    """The fewest hunks that make it pass: on the default branch, else on the reported release."""
    runner, clone = bench.runner, library_of(bench.runner).clone
    places = [clone.head] * (bench.evidence.on_main == "present")
    for commit in (*places, None):
        start = on_commit(runner, "commit", bench.start, commit) if commit else bench.start
        here = replace(bench, start=replace(start, claim=bench.start.claim))
        runner.environment(start.spec)  # a source tree holds one commit at a time
        hunks = _fewest(here, reversal.hunks[:_MOST_HUNKS])
        change = _applied(here, hunks)
        if hunks and (found := verified(here, change, "revert", passing)):
            diff = re.sub(r"(?m)^(--- a/|\+\+\+ b/)", rf"\g<1>{reversal.root}", found[0].diff)
            where = f"{clone.branch or 'the default branch'} ({commit[:10]})" if commit else None
            return replace(found[0], diff=diff, passed_on=(where,) if where else found[0].passed_on)
    return None


def _fewest(bench: Bench, hunks: Sequence[Hunk]) -> list[Hunk]:
    """One hunk alone if any will do; else all that apply, less each that is not needed."""

    def passes(some: Sequence[Hunk]) -> bool:
        change = _applied(bench, some)
        attempt = bench.attempt(change) if change.files else None
        return attempt is not None and attempt.status == "fixed"

    kept = [hunk for hunk in hunks if _applied(bench, [hunk]).files]
    if alone := next((hunk for hunk in kept if passes([hunk])), None):
        return [alone]
    if len(kept) < 2 or not passes(kept):
        return []
    for hunk in list(kept):
        rest = [each for each in kept if each is not hunk]
        kept = rest if len(rest) > 1 and passes(rest) else kept
    return kept


def _applied(bench: Bench, hunks: Sequence[Hunk]) -> Change:
    sources, files = Sources(bench.start.environment.site_packages), dict[File, tuple[str, str]]()
    for hunk in hunks:
        file: File = "library", hunk.path or ""
        old, now = files.get(file) or (sources.text(file[1]),) * 2
        if old and (new := apply_hunk(hunk, now)):
            files[file] = old, new
    return Change(files)


def posted_functions(
    bench: Bench, ran: Sequence[Function], sources: Sources, passing: Attempt | None
) -> Fix | None:
    """Tries each block of the post that rewrites functions which the library ran."""
    for block in _BLOCK.findall(bench.runner.request.text)[:12]:
        change = rewriting(block, ran, sources)
        if change.files and (found := verified(bench, change, "thread", passing)):
            return replace(found[0], suggestion=replace(found[0].suggestion, by_reporter=True))
    return None


def rewriting(block: str, functions: Sequence[Function], sources: Sources) -> Change:
    """With each function of the block in place of the likest one of its name."""
    code, files = textwrap.dedent(block.replace("\r", "")), dict[File, tuple[str, str]]()
    for node, whole in zip(statements(code), statement_sources(code), strict=True):
        name, text = (
            node.name if isinstance(node, ast.FunctionDef) else None,
            whole[whole.find("def ") :],
        )
        named = (each for each in functions if each.name.rpartition(".")[2] == name)
        function = max(named, key=lambda each: _likeness(each.source, text), default=None)
        if function and _ALIKE <= _likeness(function.source, text) < 1:
            old, now = files.get(("library", function.file)) or (sources.text(function.file),) * 2
            indent = function.source[: -len(function.source.lstrip())]
            new = now.replace(function.source, textwrap.indent(text, indent), 1)
            files["library", function.file] = old, new
    return Change(files)


def _likeness(*texts: str) -> float:
    old, new = (re.sub(r'(?s)""".*?"""', "", each).replace('"', "'").split() for each in texts)
    return difflib.SequenceMatcher(None, old, new).ratio()
