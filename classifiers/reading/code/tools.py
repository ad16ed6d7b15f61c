"""Makes workspaces in which a command works on a post's files: the library's own, or pytest."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from classifiers.reading.code.command_lines import MOST_COMMANDS
from classifiers.reading.code.lines import starts_output
from classifiers.reading.code.pieces import Piece
from classifiers.reading.code.posts import Posts
from classifiers.reading.code.shell import Command, read_commands
from classifiers.reading.code.steps import RUN_COMMAND, command_step
from classifiers.reading.code.syntax import statements
from classifiers.reading.workspace import Workspace

_NO_STEP = {"--version", "-V", "version", "install", "run", "runserver", "serve", "dev", "--pdb"}
_NEEDS_PYTEST = re.compile(r"(?m)^\s*(@pytest\.|(async )?def test\w*\((?!self\))\w|class Test\w*:)")
_FILE = re.compile(r"(\w[\w-]*/)*\w[\w-]*(\.[\w-]+)?\.[a-z][a-z\d]{0,5}")
_WRITES_TO = re.compile(r"-o|--(out\w*|\w*-?(xml|report|log)\b\S*)")
_SAYS_OUTPUT = re.compile(r"\b(output|traceback|error|logs?|prints?|results?|versions?)\b")


@dataclass(frozen=True)
class Shown:
    """What a post shows that a command could use."""

    posts: Posts
    files: dict[str, str]
    unnamed: Sequence[Piece]  # blocks that are none of those files
    commands: Sequence[Command]
    programs: frozenset[str]


def tool_readings(inputs: Sequence[Workspace], shown: Shown) -> Iterator[Workspace]:
    """`inputs` are readings of the post's code, which a command may name as a file of its own."""
    if not inputs:  # what a checker is given need not call anything
        texts = (p.text for p in shown.posts.pieces if re.match(r"\w+(: | = )", p.text))
        inputs = [Workspace(text) for text in texts if statements(text)][:1]
    for place, script in enumerate(inputs or [None]):
        for each in _with_input(script, shown):
            yield replace(each, guessed=True) if place else each


def as_posted(files: dict[str, str], pieces: Sequence[Piece]) -> dict[str, str]:
    """The files without any repair of their syntax, which may be what a tool is said to fail on."""
    repaired = (p for p in pieces if p.code and not p.is_session and not p.output.strip())
    originals = {p.code.strip(): textwrap.dedent(p.text).strip("\n") + "\n" for p in repaired}
    return {name: originals.get(text.strip(), text) for name, text in files.items()}


def _with_input(script: Workspace | None, shown: Shown) -> Iterator[Workspace]:
    files, code = shown.files, script.code if script and not script.transcript else ""
    chosen = [c for c in shown.commands if _is_step(c, shown.programs, files)][:MOST_COMMANDS]
    test_file = next(iter(re.findall(r"\btest_\w{1,60}\.py\b", shown.posts.body)), "test_report.py")
    is_its_own = shown.posts.package == "pytest" and re.search(r"(?m)^\s*def test", code)
    if not chosen and (is_its_own or _NEEDS_PYTEST.search(code)):
        named = next((name for name, text in files.items() if text.strip() in code), "")
        chosen = [Command(("pytest", named if "test" in named else test_file))]
    if not chosen:
        return
    absent = [*dict.fromkeys(n for c in chosen for n in _files_named(c) if n not in files)]
    python = [name for name in absent if name.endswith((".py", ".pyi"))]
    is_tested = any(c.tool == "pytest" for c in chosen)
    if code and (python or (is_tested and not any("test" in name for name in files))):
        files = files | {(python or [test_file])[0]: code}
    elif script and code and not any(t.strip() in code for t in files.values() if t.strip()):
        steps = "\n".join([code, RUN_COMMAND, *map(command_step, chosen), ""])
        yield script.guess(f"ran the report's `{chosen[0].tool}` command afterwards", steps)
        if not absent:
            return
    others = _blocks_for([name for name in absent if name not in python], shown)
    guessed = bool(script and script.guessed)
    for texts in (files,) if is_tested else (as_posted(files, shown.posts.pieces), files):
        is_raw = texts != files
        yield from _running(chosen, texts | others, absent, shown, guessed and not is_raw)


def _running(
    chosen: list[Command], files: dict[str, str], absent: list[str], shown: Shown, guessed: bool
) -> Iterator[Workspace]:
    steps = "\n".join([RUN_COMMAND, *dict.fromkeys(map(command_step, chosen)), ""])
    repair = f"ran `{chosen[0].tool}`" + " on the report's files" * bool(files)
    lacking = [name for name in absent if name not in files]
    is_unsure = guessed or bool(lacking) or any(not name.endswith(".py") for name in absent)
    workspace = Workspace(steps, (repair,), files=tuple(files.items()), guessed=is_unsure)
    shows_outcome = any(command.output and len(command.words) > 1 for command in chosen)
    if files or (shows_outcome and not any(name.endswith(".py") for name in lacking)):
        yield workspace
    if lacking and (shows_outcome or shown.posts.error):
        empty = replace(workspace, files=(*workspace.files, *((name, "") for name in lacking)))
        yield empty.guess(f"gave it an empty `{lacking[0]}`", bold=True)


def may_be_file(piece: Piece, programs: frozenset[str] = frozenset()) -> bool:
    """Whether a block could be a file's text, and is no command, output or traceback."""
    lines = piece.text.split("\n")[:50]
    is_output = any(map(starts_output, lines)) or _SAYS_OUTPUT.search(piece.lead)
    return not (piece.code or is_output or piece.answers or read_commands(piece.text, programs))


def _blocks_for(names: list[str], shown: Shown) -> dict[str, str]:
    """For each file that is not Python, a block in its language, or else the first that is left."""
    left = [piece for piece in shown.unnamed if may_be_file(piece, shown.programs)]
    found = {}
    for name in names:
        left.sort(key=lambda piece: piece.language[:1] != name.rpartition(".")[2][:1])
        if left:
            found[name] = left.pop(0).text + "\n"
    return found


def _is_step(command: Command, programs: frozenset[str], files: dict[str, str]) -> bool:
    tool = command.tool
    if command.script:
        return "/" in command.script and command.script in files
    module = tool.replace(".", "/")
    is_posted = command.words[0] == "python" and {f"{module}.py", f"{module}/__main__.py"} & {
        *files
    }
    is_own = tool in programs or re.split(r"[.-]", tool)[0] in programs or tool == "unittest"
    return bool(is_posted or is_own) and not _NO_STEP & set(command.words[1:4])


def _files_named(command: Command) -> list[str]:
    """Those that it reads."""
    words = [part for word in command.words for part in re.split(r"(?<=\w)=", word, maxsplit=1)]
    read = (b for a, b in pairwise(words) if not _WRITES_TO.fullmatch(a) and a not in ("-m", "-p"))
    names = (word.partition("::")[0].removeprefix("./") for word in read)
    return [name for name in names if _FILE.fullmatch(name) and name != "repro.py"]
