"""Reads pasted shell lines: each command, with its variables and what it printed."""

import re
import shlex
from dataclasses import dataclass
from itertools import takewhile

from classifiers.reading.frames import path_parts

_PROMPT = re.compile(
    r"\s{0,8}(?:\([\w.-]+\) ?)?(?:(?:PS )?[A-Z]:\\[^>\n]{0,200}> ?"
    r"|(?:\[[^\]\n]{0,80}\]|[^\s$=]{0,80})"
    r"[$❯] |[\w.-]+@\S{1,80}(?: \S+)? ?[#%] |[%>➜] +|!(?=\w))"
)
_LAUNCHER = re.compile(r"(?:sudo|time|env|(?:uv|poetry|pipenv|pdm) run) +")
_VARIABLE = re.compile(r"([A-Z_][A-Z0-9_]*)=(.*)", re.S)
_PYTHON = re.compile(r"python[\d.]*|py")
_FLAG = re.compile(r"-[WX]\S*|-[uBbOISEsP]+")
_USUAL = frozenset({"python", "pytest", "curl", "export"})
_LONGEST_LINE = 2000


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]  # up to a pipe or redirection; the first is a bare program name
    variables: tuple[tuple[str, str], ...] = ()
    output: str = ""
    written_to: str | None = None  # after `>`

    @property
    def script(self) -> str | None:
        """The file that Python is told to run."""
        target = self._python_arguments[:1]
        return target[0].replace("\\", "/") if target and target[0].endswith(".py") else None

    @property
    def inline_code(self) -> str | None:
        given = self._python_arguments
        return given[1] if given[:1] == ("-c",) and given[1:] else None

    @property
    def arguments(self) -> tuple[str, ...]:
        return self._python_arguments[1:]

    @property
    def tool(self) -> str:
        """The program, or the module after `python -m`."""
        given = self._python_arguments
        return given[1] if given[:1] == ("-m",) and given[1:] else self.words[0]

    @property
    def _python_arguments(self) -> tuple[str, ...]:
        words = self.words[1:] if self.words[0] == "python" else ()
        while words and _FLAG.fullmatch(words[0]):
            words = words[2 if words[0] in ("-W", "-X") else 1 :]
        return words


def read_commands(text: str, programs: frozenset[str] = frozenset()) -> list[Command]:
    """A line without a prompt counts only if it starts with a usual program, or one of these."""
    lines = text.replace("\\\n", " ").split("\n")[:2000]
    found = {
        place: command
        for place, line in enumerate(lines)
        if len(line) < _LONGEST_LINE and (command := _command(line.strip("`"), programs))
    }
    commands = []
    for start, end in zip(found, [*list(found)[1:], len(lines)], strict=False):
        output = takewhile(lambda line: line.strip() != "$", lines[start + 1 : end])
        words, variables, written_to = found[start]
        commands.append(Command(words, variables, "\n".join(output).strip("\n"), written_to))
    return commands


def _command(
    line: str, programs: frozenset[str]
) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...], str | None] | None:
    prompt = _PROMPT.match(line)
    rest = (line[prompt.end() :] if prompt else line).strip()
    rest = _LAUNCHER.sub(
        "", rest.replace("uv run ", "python ", ".py" in rest and "pytest" not in rest)
    )
    head = rest.partition(" ")[0]
    certain = prompt is not None and prompt[0].strip() not in (
        ">",
        "%",
    )  # pytest marks a line with >
    known = _USUAL | programs | ({"cat"} if prompt else set())
    if not head or not (certain or _program(head) in known or _VARIABLE.match(head)):
        return None
    try:
        words = shlex.split(rest.replace("\\", "/") if ":\\" in line else rest, comments=True)
    except ValueError:
        return None
    settings = list(takewhile(bool, map(_VARIABLE.fullmatch, words[words[:1] == ["export"] :])))
    variables = tuple((found[1], found[2]) for found in settings if found)
    words = ["export"] if words[:1] == ["export"] else words[len(settings) :]
    kept = list(takewhile(lambda word: not re.match(r"[|;&<]|\d?>", word), words))
    if not kept or not (certain or (_program(kept[0]) in known and _reads_as_command(kept))):
        return None
    target = words[words.index(">") + 1 :][:1] if ">" in words else []
    return (_program(kept[0]), *kept[1:]), variables, next(iter(target), None)


def _program(word: str) -> str:
    name = path_parts(word)[-1].removesuffix(".exe").replace("py.test", "pytest")
    return "python" if _PYTHON.fullmatch(name) else name


def _reads_as_command(words: list[str]) -> bool:
    """Not "pytest 7.1", nor a sentence that starts with the program's name."""
    marked = [
        word for word in words[1:4] if re.match(r"--?[a-zA-Z]|\S*(/|\.[a-z]{2,4}\b)|\.$", word)
    ]
    return len(words) == 1 or (bool(marked) and not re.match(r"v?\d|[=:(]", words[1]))
