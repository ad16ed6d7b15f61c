"""Finds a post's command lines, and starts the other scripts that they run."""

import re
from collections.abc import Sequence
from dataclasses import replace

from classifiers.reading.blocks import split_blocks
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.shell import Command, read_commands
from classifiers.reading.code.steps import RUN_COMMAND, command_step
from classifiers.reading.distributions import modules_of
from classifiers.reading.findings import Failure
from classifiers.reading.workspace import Workspace

MOST_COMMANDS = 6
_MOST_PROCESSES = 4
_CONSOLE_SCRIPT = re.compile(r"[/\\](?:bin|Scripts)[/\\]([\w-]+)$")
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


def after_earlier_scripts(
    workspace: Workspace, files: dict[str, str], commands: Sequence[Command]
) -> Workspace | None:
    """For code that reads what another of the report's scripts has written."""
    earlier = [
        command
        for command in commands
        if command.script in files and files[command.script].strip() not in workspace.code
    ][:MOST_COMMANDS]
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
