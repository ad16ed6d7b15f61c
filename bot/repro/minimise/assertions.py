"""The ways to turn a script's last statement into an assertion, the most natural first."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence

from bot.repro.minimise.source import statements_of, string_literal, text_of
from bot.repro.names import binds, reads
from classifiers.reading.code.syntax import dotted

Ending = list[ast.stmt]  # stands in place of the last statement

_MOST_LINES = 4
_LOCATION = re.compile(r"^\S+\.py:\d+(:\d+)?: ")


def shown_value(last: ast.stmt) -> tuple[str, ast.expr] | None:
    """The function that turns it into text, and the value that the statement prints."""
    match last:
        case ast.Expr(ast.Call(ast.Name("print"), [value], [])):
            if isinstance(value, ast.Call) and dotted(value.func) in ("repr", "str"):
                return (dotted(value.func), value.args[0]) if len(value.args) == 1 else None
            return None if isinstance(value, ast.Starred) else ("str", value)
    return None


def of_value(tree: ast.Module, display: str, value: ast.expr, text: str) -> Iterator[Ending]:
    """That the value equals what the text spells; or else that it is displayed as the text."""
    source = text_of(value)
    source = source if isinstance(value, _ATOMS) else f"({source})"
    match statements_of(text.strip()):
        case [ast.Expr(ast.Constant(bool() | None) as constant)]:
            yield statements_of(f"assert {source} is {constant.value!r}")
        case [ast.Expr(spelt)] if _is_comparable(spelt, tree, display):
            is_float = re.fullmatch(r"-?\d+\.\d{4,}(e-?\d+)?", text.strip())
            wanted = f"pytest.approx({text})" if is_float else f"({text_of(spelt)})"
            yield statements_of(f"assert {source} == {wanted}")
    if display == "str":
        yield from [statements_of(f"assert {source} == {string_literal(text)}")] * _is_text(value)
    yield statements_of(f"assert {display}({text_of(value)}) == {string_literal(text)}")


_ATOMS = ast.Name | ast.Call | ast.Attribute | ast.Subscript


def _is_comparable(spelt: ast.expr, tree: ast.Module, display: str) -> bool:
    """A literal, or a formula in the script's own names."""
    if isinstance(spelt, ast.Constant) and isinstance(spelt.value, str):
        return display == "repr"
    names = set(reads(spelt))
    if not names:
        return not any(isinstance(node, ast.BinOp) for node in ast.walk(spelt))
    return names <= set(binds(tree)) and not isinstance(spelt, ast.Call)


def _is_text(value: ast.expr) -> bool:
    name = dotted(value.func) if isinstance(value, ast.Call) else ""
    return isinstance(value, ast.JoinedStr) or bool(re.search(r"latex|pretty|code$|format", name))


def of_output(
    last: ast.stmt, present: Sequence[str], absent: Sequence[str], status: str | None = None
) -> Ending:
    """That it prints some lines, or else that it no longer prints others."""
    lines = [f"assert {_part(line)!r} in output" for line in present[:_MOST_LINES]]
    lines = lines or [f"assert {_part(line)!r} not in output" for line in absent[:_MOST_LINES]]
    if status is not None and isinstance(last, ast.Expr):
        last = statements_of(f"status = {text_of(last.value)}")[0]
        lines.append(f"assert status == {int(status)}")
    reading = "output = ''.join(capfd.readouterr())"
    return [last, *statements_of("\n".join([reading, *lines]))]


def _part(line: str) -> str:
    """The line without what differs from one run of a tool to the next."""
    return re.sub(r" in [\d.]+ ?s(econds)?\b.*", "", _LOCATION.sub("", line)).strip(" =")[:200]


def of_no_warning(last: ast.stmt, warning: str) -> Ending:
    start = warning.partition(": ")[2].strip()[:60]
    check = f"assert not [each for each in recwarn if {start!r} in str(each.message)]"
    return [last, *statements_of(check)]


def of_no_error(last: ast.stmt, error_type: str) -> Ending:
    caught = error_type if hasattr(builtins, error_type) else "Exception"
    failing = "pytest.fail(repr(error))"
    (guard,) = statements_of(f"try:\n    pass\nexcept {caught} as error:\n    {failing}")
    assert isinstance(guard, ast.Try)
    guard.body = [last]
    return [guard]


def expecting_exit(ending: Ending) -> Ending:
    """The ending, with its first statement expected to exit, as a command-line program does."""
    (guard,) = statements_of("with pytest.raises(SystemExit):\n    pass")
    assert isinstance(guard, ast.With)
    guard.body = ending[:1]
    return [guard, *ending[1:]]
