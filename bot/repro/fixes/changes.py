"""The concrete changes that a suggestion could mean, for one failing program."""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from bot.repro.fixes.patches import Hunk, apply_hunk, read_hunks
from bot.repro.fixes.splicing import inserted, overwritten, with_keyword
from bot.repro.profiles import Profiles
from bot.repro.repository_code import read_source, sources_under
from bot.repro.runner import Attempt
from bot.repro.workspace.preparing import usual_imports
from bot.repro.workspace.replay import replayable
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.replacing import replace_all
from classifiers.reading.code.syntax import (
    first_line,
    imported_modules,
    last_line,
    parse,
    squeezed,
    statements,
    undefined_names,
)
from classifiers.reading.suggestion import Suggestion
from classifiers.signatures.patterns import rewritten

File = tuple[Literal["script", "file", "checkout", "library"], str]
SCRIPT: File = ("script", "")
_MOST_READINGS = 3


@dataclass(frozen=True)
class Change:
    files: dict[File, tuple[str, str]] = field(default_factory=dict)  # text before and after
    requirements: tuple[str, ...] = ()
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def diff(self) -> str:
        lines = [f"+{requirement}" for requirement in self.requirements]
        lines += [f"+{name}={value}" for name, value in self.variables]
        for (_, path), (old, new) in self.files.items():
            hunks = list(difflib.unified_diff(_lines(old), _lines(new), n=0, lineterm=""))[3:]
            lines += [f"--- a/{path}", f"+++ b/{path}"] if path else []
            lines += [" ..." if line.startswith("@@") else line for line in hunks]
        return "\n".join(lines)


def _ended(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


@dataclass(frozen=True)
class Target:
    """A failing attempt, and the files that a fix for it may edit."""

    attempt: Attempt

    @property
    def script(self) -> str:
        return self.attempt.program.script

    @cached_property
    def own_files(self) -> dict[File, str]:
        root = self.attempt.program.checkout
        sources = sources_under(root) if root else {}
        posted = (pair for pair in self.attempt.claim.workspace.files if pair[0].endswith(".py"))
        own: dict[File, str] = {SCRIPT: self.script, **{("file", p): text for p, text in posted}}
        return own | {("checkout", path): text for path, text in sources.items()}

    def patch(self, change: Change) -> str:
        """The change for `git apply`. The script is `repro.py`, as "Run it yourself" has it."""
        environment, helpers = self.attempt.environment, self.attempt.program.helpers
        lines = [f"{line}\n" for line in replace(change, files={}).diff.split("\n") if line]
        for (_, path), texts in change.files.items():
            old, new = (text if path else replayable(text, environment, helpers) for text in texts)
            name = path or "repro.py"
            for line in difflib.unified_diff(_ended(old), _ended(new), f"a/{name}", f"b/{name}"):
                lines.append(
                    line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
                )
        return "".join(lines) if change.files else change.diff

    def failing_lines(self, file: File = SCRIPT) -> list[int]:
        """The file's lines in the traceback, outermost first; else the one that showed the bug."""
        run = self.attempt.run
        frames = run.raised.frames if run.raised else ()
        origin = "other" if file[0] == "file" else file[0]
        lines = [f.line for f in frames if f.origin == origin and file[1] in ("", f.path)]
        if lines or file != SCRIPT:
            return lines
        showing = [run.trace[index].line for index in self.attempt.judgement.focus[:1]]
        return [run.last_line] if run.last_line else showing

    def files_for(self, hunk: Hunk) -> Iterator[tuple[File, str]]:
        run, root = self.attempt.run, self.attempt.environment.site_packages
        parts = hunk.path.split("/") if hunk.path else []
        named = ["/".join(parts[start:]) for start in range(len(parts))]
        own = self.own_files
        yield from ((file, own[file]) for file in own if file[1] in named)
        frames = reversed(run.raised.frames) if run.raised else iter(())
        traced = [frame.path for frame in frames if frame.origin == "library"]
        library = ((path, read_source(root, path)) for path in dict.fromkeys(named + traced))
        yield from ((file, text) for file, text in own.items() if not named or file == SCRIPT)
        yield from ((("library", path), text) for path, text in library if text)


def changes_for(suggestion: Suggestion, target: Target) -> list[Change]:
    """The changes that a suggestion could mean, likeliest first; none if it doesn't fit."""
    settings = Change({}, suggestion.requirements, suggestion.variables)
    if not (suggestion.code or suggestion.diff or suggestion.replace or suggestion.rewrites):
        return [settings] if settings.diff else []
    found: dict[str, Change] = {}
    for edit in _edits(suggestion, target):
        package = target.attempt.spec.package
        files = {
            file: (old, with_usual_imports(old, new, package))
            for file, (old, new) in edit.items()
            if squeezed(old) != squeezed(new)
        }
        if files and all(_sound(old, new) for old, new in files.values()):
            change = replace(settings, files=files)
            found.setdefault(change.diff, change)
    return list(islice(found.values(), _MOST_READINGS))


def _edits(suggestion: Suggestion, target: Target) -> Iterator[dict[File, tuple[str, str]]]:
    own = target.own_files
    if suggestion.diff:
        yield _patched(suggestion.diff, target)
    elif suggestion.replace:
        old, new = suggestion.replace
        yield {file: (text, replace_all(text, old, new)) for file, text in own.items()}
    elif suggestion.rewrites:
        yield {file: (text, rewritten(text, suggestion.rewrites)) for file, text in own.items()}
    elif code := suggestion.code:
        for script in _scripts(code, suggestion, target):
            yield {SCRIPT: (target.script, script)} if script else {}
        for file, text in own.items():
            failing = target.failing_lines(file) if file != SCRIPT else []
            if failing and (edited := overwritten(text, code, failing)):
                yield {file: (text, edited)}


def _scripts(code: str, suggestion: Suggestion, target: Target) -> Iterator[str | None]:
    script, failing = target.script, target.failing_lines()
    whole = bool(imported_modules(code)) and not undefined_names(code) and len(statements(code)) > 2
    if whole or suggestion.source == "rule":
        yield code.rstrip("\n") + "\n"
    if suggestion.source != "rule":
        spliced = None if suggestion.before else overwritten(script, code, failing)
        yield from (with_keyword(script, code, failing), spliced)
        if spliced is None and not whole:
            yield from inserted(script, code, failing, suggestion.before)


def _patched(diff: str, target: Target) -> dict[File, tuple[str, str]]:
    """Each file's text before and after; nothing unless every hunk fits, as it was proposed."""
    files: dict[File, tuple[str, str]] = {}
    for hunk in read_hunks(diff):
        for file, text in target.files_for(hunk):
            original, current = files.get(file, (text, text))
            if (patched := apply_hunk(hunk, current, target.failing_lines(file))) is not None:
                files[file] = (original, patched)
                break
        else:
            if not (hunk.path and "test" in hunk.path) and (hunk.path or ".py").endswith(".py"):
                return {}
    return files


def with_usual_imports(old: str, new: str, package: str) -> str:
    needed = [name for name in undefined_names(new) if name not in undefined_names(old)]
    return with_lines_on_top(new, usual_imports(new, needed, package, Profiles()).values())


def _sound(old: str, new: str) -> bool:
    if parse(new) is None:
        return parse(old) is None  # too long to check, as a library's file may be
    return bool(new.strip()) and set(undefined_names(new)) <= set(undefined_names(old))


def smaller(change: Change) -> Iterator[Change]:
    """The change to a script with one of its parts left out."""
    if set(change.files) != {SCRIPT}:
        return
    old, new = change.files[SCRIPT]
    before, after = old.split("\n"), new.split("\n")
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    parts = [
        (new_start, new_end, before[start:end])
        for tag, start, end, new_start, new_end in matcher.get_opcodes()
        if tag != "equal"
    ]
    # A part that grew may hold statements that the fix does not need.
    spans = [(first_line(each) - 1, last_line(each)) for each in statements(new)]
    additions: list[tuple[int, int, list[str]]] = [
        (first, last, [])
        for start, end, original in parts
        for first, last in spans
        if start <= first and last <= end and last - first <= end - start - len(original)
    ]
    for start, end, original in parts + [each for each in additions if each not in parts]:
        undone = "\n".join([*after[:start], *original, *after[end:]])
        if _lines(old) != _lines(undone) != _lines(new) and _sound(old, undone):
            yield replace(change, files={SCRIPT: (old, undone)})
