"""Makes workspaces from a post's command lines: the library's own, pytest's and Python's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from classifiers.reading.blocks import split_blocks
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.shell import Command, read_commands
from classifiers.reading.code.steps import RUN_COMMAND, command_step
from classifiers.reading.distributions import modules_of
from classifiers.reading.findings import Failure
from classifiers.reading.workspace import Workspace

_MOST_COMMANDS = 6
_MOST_PROCESSES = 4
_CONSOLE_SCRIPT = re.compile(r"[/\\](?:bin|Scripts)[/\\]([\w-]+)$")
_NO_STEP = {"--version", "-V", "version", "install", "run", "runserver", "serve", "dev", "--pdb"}
_NEEDS_PYTEST = re.compile(r"(?m)^\s*(@pytest\.|(async )?def test\w*\((?!self\))\w|class Test\w*:)")
_CLUSTER = re.compile(r"MultiWorker|ParameterServer|ClusterSpec|TF_CONFIG|init_process_group")
# This goes into the script that the comment shows.
_START_PEERS = """\
import atexit, os, subprocess, sys
for _variables, _arguments in [] if "IS_PEER" in os.environ else {launches}:
    _variables = dict(os.environ, IS_PEER="1", **_variables)
    atexit.register(subprocess.Popen([sys.executable, __file__] + _arguments, env=_variables).kill)
"""


def own_programs(package: str, error: Failure | None) -> frozenset[str]:
    """What the library's command may be called. A traceback that starts in one names it."""
    traced = _CONSOLE_SCRIPT.search(error.frames[0].path) if error and error.frames else None
    names = (package, *modules_of(package)[:1], "pytest", traced[1] if traced else "")
    return frozenset(filter(None, names)) - {"ipython", "jupyter", "python", "pip"}


def commands_in(post: str, programs: frozenset[str]) -> list[Command]:
    """Those in blocks and in code spans, each with the variables exported before it."""
    found: list[Command] = []
    for block in split_blocks(post):
        if block.fenced:
            found += read_commands(block.text, programs)
            continue
        prompted = [line for line in block.text.split("\n") if re.match(r"\s*(\S*\$|python)", line)]
        spans = re.findall(r"`([^`\n]+ [^`\n]+)`", block.text)
        found += read_commands("\n".join([*prompted, *spans]), programs)
    exported: tuple[tuple[str, str], ...] = ()
    commands = []
    for command in found:
        if command.words == ("export",):
            exported += command.variables
        elif command.inline_code is None:
            commands.append(replace(command, variables=(*exported, *command.variables)))
    return commands


def tool_readings(
    script: Workspace | None,
    files: dict[str, str],
    commands: Sequence[Command],
    programs: frozenset[str],
    package: str | None,
) -> Iterator[Workspace]:
    """`script` is the post's likeliest code, which a command may name as a file of its own."""
    chosen = [c for c in commands if _is_step(c, programs, files)][:_MOST_COMMANDS]
    code = script.code if script and not script.transcript else ""
    is_its_own = package == "pytest" and re.search(r"(?m)^\s*def test", code)
    if not chosen and (is_its_own or _NEEDS_PYTEST.search(code)):
        named = next((name for name, text in files.items() if text.strip() in code), "")
        chosen = [Command(("pytest", named if "test" in named else "test_report.py"))]
    asked = [name for command in chosen for name in _files_named(command)]
    absent = [name for name in dict.fromkeys(asked) if name not in files]
    is_tested = any(c.tool == "pytest" for c in chosen) and not any("test" in n for n in files)
    if code and (absent or is_tested):
        files = files | {(absent or ["test_report.py"])[0]: code}
    elif code and not any(text.strip() in code for text in files.values() if text.strip()):
        if script and chosen:  # it makes what the command then reads
            steps = "\n".join([code, RUN_COMMAND, *map(command_step, chosen), ""])
            repairs = (*script.repairs, f"ran the report's `{chosen[0].tool}` command afterwards")
            yield replace(script, code=steps, repairs=repairs, guessed=True)
        return
    shows_outcome = any(command.output and len(command.words) > 1 for command in chosen)
    if chosen and (files or (shows_outcome and not absent)):
        steps = "\n".join([RUN_COMMAND, *dict.fromkeys(map(command_step, chosen)), ""])
        repair = f"ran `{chosen[0].tool}`" + " on the report's files" * bool(files)
        guessed = any(name not in files for name in asked) or bool(script and script.guessed)
        yield Workspace(steps, (repair,), files=tuple(files.items()), guessed=guessed)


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
    names = (word.partition("::")[0].removeprefix("./") for word in command.words[1:])
    return [name for name in names if re.fullmatch(r"(\w[\w-]*/)*\w[\w-]*\.pyi?", name)]


def after_earlier_scripts(
    workspace: Workspace, files: dict[str, str], commands: Sequence[Command]
) -> Workspace | None:
    """For code that reads what another of the report's scripts has written."""
    earlier = [
        command
        for command in commands
        if command.script in files and files[command.script].strip() not in workspace.code
    ][:_MOST_COMMANDS]
    if not earlier or workspace.flaw:
        return None
    steps = [RUN_COMMAND, *dict.fromkeys(map(command_step, earlier))]
    scripts = {command.script or "": files[command.script or ""] for command in earlier}
    return replace(
        workspace,
        code=with_lines_on_top(workspace.code, steps),
        files=tuple((dict(workspace.files) | scripts).items()),
        repairs=(*workspace.repairs, f"ran the report's `{earlier[0].script}` first"),
        guessed=True,
    )


def with_peers(workspace: Workspace, commands: Sequence[Command]) -> Workspace:
    """Starts a cluster's other workers too, as one run alone would wait for them for ever."""
    same = dict.fromkeys(
        (c.variables, c.arguments) for c in commands if c.script == commands[0].script
    )
    peers = [(dict(variables), list(arguments)) for variables, arguments in same][1:_MOST_PROCESSES]
    if not peers or not _CLUSTER.search(workspace.code):
        return workspace
    code = with_lines_on_top(workspace.code, [_START_PEERS.format(launches=peers)])
    repair = "started the cluster's other workers beside it, as the report does"
    return replace(workspace, code=code, repairs=(*workspace.repairs, repair), guessed=True)
