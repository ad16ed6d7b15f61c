"""What a statement showed, and whether a quote from the post shows the same."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.repro.runs import Observation
from bot.repro.verdicts.values import (
    Line,
    Reader,
    bag,
    in_order,
    is_distinctive,
    is_literal,
    joined,
    same,
    within,
)
from classifiers.reading.code.lines import starts_output
from classifiers.reading.code.syntax import dotted, squeezed, statements
from classifiers.reading.quotes import Quote

# These describe the machine, whatever the report is about.
_ABOUT_THE_MACHINE = re.compile(
    r"__version__|\.version\b|VERSION|show_versions|__file__|devices\(|device_count|is_\w*available"
    r"|is_built_with|\btime\(\)|perf_counter|timeit"
)
_FILLER = {"is", "are", "was", "be", "me", "us", "the", "a", "an", "value", "of", ":", "=", "just"}


@dataclass(frozen=True)
class Shown:
    seen: Observation
    text: str
    lines: tuple[Line, ...]
    display: int | None = None  # None for what it printed
    unordered: bool = False


def is_command(seen: Observation) -> bool:
    return seen.source.startswith("run_command(")


def is_expression(seen: Observation) -> bool:
    return [type(node) for node in statements(seen.source)] == [ast.Expr]


def is_traceback(quote: Quote) -> bool:
    return bool(re.search(r"Traceback|(Error|Exception)\b", quote.text))


def shown_by(seen: Observation, reader: Reader, again: Observation | None = None) -> list[Shown]:
    """Its output, then each display of its value. `again` tells what varies from run to run."""
    is_short = seen.source.count("\n") < 3
    if (is_short and _ABOUT_THE_MACHINE.search(seen.source)) or _imports(seen):
        return []
    own = {line for text in _printed_literals(seen.source) for line in reader.lines(text)}
    found = []
    for display, text in _texts(seen).items():
        shown = Shown(seen, text, tuple(x for x in reader.lines(text) if x not in own), display)
        if again and again.finished:
            shown = _steady_part(shown, reader.lines(_texts(again).get(display, "")))
        found += [shown] if shown.lines else []
    return found


def _imports(seen: Observation) -> bool:
    return seen.source.startswith(("import ", "from "))


def _texts(seen: Observation) -> dict[int | None, str]:
    # Logs and warnings come with every run, and posts paste them along with the result.
    notices = re.sub(r"(?m)^.*Warning: .*\n(  .*\n)?", "", seen.stderr).split("\n")
    errors = [] if seen.raised else [line for line in notices if not starts_output(line)]
    output = "\n".join([seen.stdout.rstrip("\n"), *errors]).strip("\n")
    is_literal_value = not any(
        c in seen.source.partition("=")[2] or seen.source for c in "([.+*/@-<>="
    )
    values = () if is_command(seen) or (is_literal_value and "=" in seen.source) else seen.values
    return {None: output, **dict(enumerate(values))}


def _printed_literals(source: str) -> list[str]:
    """Text that is printed whatever the library does."""
    found: list[str] = []
    pending: list[ast.AST] = list(statements(source))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Call) and dotted(node.func).endswith(("print", "write", "echo")):
            literals = [arg.value for arg in node.args if isinstance(arg, ast.Constant)]
            found += [" ".join(map(str, literals))] if len(literals) == len(node.args) else []
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            found += [str(node.value.value), repr(node.value.value)]
        elif not isinstance(node, ast.If) or "__name__" in ast.unparse(node.test):
            pending += ast.iter_child_nodes(node)
    return found


def _steady_part(shown: Shown, again: tuple[Line, ...]) -> Shown:
    if in_order(shown.lines, again):
        return shown
    if bag(joined(shown.lines)) == bag(joined(again)):
        return replace(shown, unordered=True)
    return replace(shown, lines=tuple(line for line in shown.lines if line in again))


def stands_beside(quote: Quote, seen: Observation) -> bool:
    return squeezed(seen.source) in map(squeezed, quote.statements)


def quoted_lines(shown: Shown, quote: Quote, reader: Reader) -> tuple[Line, ...]:
    """The quote's lines that hold what was shown; or, of a sentence, the shown lines in it."""
    if quote.form == "output":
        return _in_output(shown, reader.lines(quote.text))
    words = reader.tokens(quote.text)
    if not words:
        return ()
    firm = bool(quote.statements) or quote.role != "unknown"
    if _says(reader.bare(shown.text) | {joined(shown.lines)}, quote, reader, firm, shown.unordered):
        return shown.lines if shown.lines == reader.lines(shown.text) else ()
    texts = shown.text.split("\n")[:100] if shown.display is None and len(shown.lines) > 1 else []
    steady = (text for text in texts if reader.tokens(text) in shown.lines)
    said = (text for text in steady if _says(reader.bare(text), quote, reader, firm, False))
    return tuple(map(reader.tokens, said))


def _in_output(shown: Shown, pasted: Sequence[Line]) -> tuple[Line, ...]:
    whole = joined(shown.lines)
    for start in range(len(pasted)):  # the same, even if it is wrapped at other places
        end, length = start, 0
        while end < len(pasted) and length < len(whole):
            length, end = length + len(pasted[end]), end + 1
        if length == len(whole) and same(whole, joined(pasted[start:end]), shown.unordered):
            return tuple(pasted[start:end])
    if shown.display is not None and len(shown.lines) < 3:
        return ()
    common = tuple(line for line in pasted if line in shown.lines)
    once = list(dict.fromkeys(common))
    return common if shown.unordered or in_order(once, shown.lines) else ()


def _says(forms: set[Line], quote: Quote, reader: Reader, firm: bool, unordered: bool) -> bool:
    """A short value turns up anywhere by chance, so it needs a place that is meant for one."""
    words = reader.tokens(quote.text)
    meant = reader.bare(quote.text) if firm else {words}
    opening = next((words[n:] for n, word in enumerate(words) if word not in _FILLER), ())
    for value in forms:
        telling = is_distinctive(value)
        if (telling or firm) and any(same(value, each, unordered) for each in meant):
            return True
        if quote.form == "phrase" and telling and _stands_alone(value, words):
            return True
        is_plain = is_literal(value) or value[0] in "[({"
        if quote.form == "phrase" and firm and is_plain and _opens(value, opening):
            return True
        parts = (part for part in meant if part[0] in "[({" and is_distinctive(part))
        if quote.statements and any(within(part, value) for part in parts):
            return True
    return False


def _opens(value: Line, words: Line) -> bool:
    after = words[len(value) : len(value) + 1]
    return words[: len(value)] == value and not set(after) & set("*/+^[%")


def _stands_alone(value: Line, words: Line) -> bool:
    """Not as a part of a longer expression."""
    starts = (n for n in range(len(words)) if words[n : n + len(value)] == value)
    return any(
        not set(words[max(n - 1, 0) : n]) & set("*/+-.[") and _opens(value, words[n:])
        for n in starts
    )
