"""Reports that start several processes: a cluster's workers, or one script after another."""

import re
from collections.abc import Sequence
from dataclasses import replace

from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.pieces import Piece
from classifiers.reading.code.shell import Invocation
from classifiers.reading.code.syntax import imported_modules
from classifiers.reading.snippet import Snippet

_MOST_PROCESSES = 4
_CLUSTER = re.compile(r"MultiWorker|ParameterServer|ClusterSpec|TF_CONFIG|init_process_group")
# These go into the script that the comment shows.
_START_PEERS = """\
import atexit, os, subprocess, sys
for _variables, _arguments in [] if "IS_PEER" in os.environ else {launches}:
    _variables = dict(os.environ, IS_PEER="1", **_variables)
    atexit.register(subprocess.Popen([sys.executable, __file__] + _arguments, env=_variables).kill)
"""
_RUN_FIRST = """\
import os, pathlib, subprocess, sys
pathlib.Path({name!r}).write_text({source})
for _process in [
    subprocess.Popen([sys.executable, {name!r}] + _arguments, env=dict(os.environ, **_variables))
    for _variables, _arguments in {launches}
]:
    if _process.wait():
        raise RuntimeError("{name} failed")
"""


def with_peers(snippet: Snippet, runs: Sequence[Invocation]) -> Snippet:
    """A cluster's worker, run alone, would wait for the others for ever."""
    peers = _launches(runs, snippet.code)[1:]
    if not peers:
        return snippet
    code = with_lines_on_top(snippet.code, [_START_PEERS.format(launches=peers)])
    repair = "started the cluster's other workers beside it, as the report does"
    return replace(snippet, code=code, repairs=(*snippet.repairs, repair), guessed=True)


def after_earlier_script(
    snippet: Snippet, earlier: Sequence[Piece], runs: Sequence[Invocation]
) -> Snippet | None:
    """For code that reads what another of the report's scripts has written."""
    name = runs[0].script if runs else ""
    first = next((p for p in earlier if p.file_name == name and imported_modules(p.code)), None)
    if first is None or first.flaw or snippet.flaw:
        return None
    source = repr(first.code) if "'''" in first.code else f"r'''\n{first.code}\n'''"
    opening = _RUN_FIRST.format(name=name, source=source, launches=_launches(runs, first.code))
    # The command line was that script's.
    repairs = [repair for repair in snippet.repairs if "command line" not in repair]
    return replace(
        snippet,
        code=with_lines_on_top(snippet.code, [opening]),
        repairs=(*repairs, f"ran the report's `{name}` first"),
        arguments=(),
        variables=(),
        guessed=True,
    )


def _launches(runs: Sequence[Invocation], code: str) -> list[tuple[dict[str, str], list[str]]]:
    """The first command line; for a cluster, also the others that start the same script."""
    same = dict.fromkeys((r.variables, r.arguments) for r in runs if r.script == runs[0].script)
    count = _MOST_PROCESSES if _CLUSTER.search(code) else 1
    return [(dict(variables), list(arguments)) for variables, arguments in same][:count]
