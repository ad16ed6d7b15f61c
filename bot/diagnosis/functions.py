"""The functions in a library's files, found by their indentation, which is quicker than parsing."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from bot.repro.repository_code import read_source

_DEFINITION = re.compile(r"(?m)^([ \t]*)(?:async )?(def|class) (\w+)")


@dataclass(frozen=True)
class Function:
    file: str  # under site-packages, or in the checkout
    name: str  # with its classes, as in `Cart.pay`
    line: int  # of its `def`
    last_line: int
    source: str = field(compare=False, repr=False)

    def inner(self) -> list["Function"]:
        """The functions that it defines, named as in `pay.check`."""
        found = _outline(self.file, "\n" * self.line + self.source.partition("\n")[2])
        return [replace(each, name=f"{self.name}.{each.name}") for each in found]


class Sources:
    """Reads each file once. An inner function counts as a part of the one around it."""

    def __init__(self, *roots: Path) -> None:
        self.roots = roots
        self._functions: dict[str, list[Function]] = {}

    def text(self, file: str) -> str:
        return next(filter(None, (read_source(root, file) for root in self.roots)), "")

    def functions(self, file: str) -> list[Function]:
        if file not in self._functions:
            self._functions[file] = _outline(file, self.text(file))
        return self._functions[file]

    def at(self, file: str, line: int) -> Function | None:
        return next((f for f in self.functions(file) if f.line <= line <= f.last_line), None)


def _outline(file: str, text: str) -> list[Function]:
    lines, found, classes = text.split("\n"), list[Function](), list[tuple[int, str]]()
    for number, line in enumerate(lines, 1):
        if (found and number <= found[-1].last_line) or not (match := _DEFINITION.match(line)):
            continue
        indent = len(match[1])
        classes = [each for each in classes if each[0] < indent]
        if match[2] == "class":
            classes.append((indent, match[3]))
        else:
            name = ".".join([*(name for _, name in classes), match[3]])
            last = _end_of_block(lines, number, indent)
            found.append(Function(file, name, number, last, "\n".join(lines[number - 1 : last])))
    return found


def _end_of_block(lines: list[str], start: int, indent: int) -> int:
    last, in_string = start, False
    for number in range(start, len(lines)):
        line = lines[number]
        code = line.lstrip()
        if code and not in_string and len(line) - len(code) <= indent and code[0] not in ")]#":
            break
        in_string ^= (line.count('"""') + line.count("'''")) % 2 == 1
        last = number + 1 if code and code[0] != "#" else last
    return last
