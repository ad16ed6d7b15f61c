"""Spots a change that passes only because the failing call is gone, skipped or silenced."""

import ast
from collections.abc import Sequence
from difflib import SequenceMatcher

from bot.repro.fixes.splicing import binds
from bot.repro.names import Import
from classifiers.reading.code.syntax import (
    called_names,
    dotted,
    last_line,
    nodes,
    parse,
    statement_at,
    statements,
    with_replaced,
)

MARK = "reprobot: reached step"
REMOVED = "it removes the failing call"
_TRIVIAL_CALLS = {"print", "repr", "str", "len", "type", "id", "list", "echo", "pprint"}
_WAYS_OUT = {"exit", "_exit", "quit", "suppress", "SystemExit", "signal", "skip"}
_PATCHERS = {"setattr", "__setattr__", "patch", "object"}
_COMPOUND = (ast.FunctionDef, ast.ClassDef, ast.If, ast.For, ast.While, ast.With, ast.Try)


def evasion_in(old: str, new: str, failing: Sequence[int], is_script: bool) -> str | None:
    if _silencers(new, is_script) > _silencers(old, is_script):
        return "it only hides the error"
    steps = [step for line in failing if (step := statement_at(old, line))]
    called = set().union(*map(called_names, steps)) - _TRIVIAL_CALLS
    if (_rebound(new) - _rebound(old)) & called:
        return "it replaces the failing function"
    if any(counterpart(old, new, step) is None for step in steps):
        return REMOVED
    before, after = (sum(isinstance(n, ast.Call) for n in nodes(code)) for code in (old, new))
    if after < before and _only_constants_added(old, new):
        return REMOVED
    return None


def changes_input(old: str, new: str) -> bool:
    """Whether the two differ only in the data that they pass on, and in no option or call."""
    (form, data), (new_form, new_data) = _form_and_data(old), _form_and_data(new)
    return form == new_form and data != new_data


def _form_and_data(code: str) -> tuple[list[str], list[object]]:
    """The code's outline, and the literals that are no keyword's value, whatever holds them."""
    form, data, pending = list[str](), list[object](), list[ast.AST](statements(code))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.keyword):
            form.append(ast.dump(node))
        elif isinstance(node, ast.Constant):
            data.append(node.value)
        else:
            is_holder = isinstance(node, ast.List | ast.Tuple | ast.Set | ast.UnaryOp | ast.USub)
            name = getattr(node, "id", getattr(node, "attr", type(node).__name__))
            form += [] if is_holder or isinstance(node, ast.expr_context) else [name]
            pending += ast.iter_child_nodes(node)
    return form, data


def _silencers(code: str, is_script: bool) -> int:
    """Counts the ways to hide an error. Only a library may catch one kind without counting."""
    count = 0
    for node in nodes(code):
        if isinstance(node, ast.ExceptHandler):
            broad = node.type is None or dotted(node.type) in ("Exception", "BaseException")
            count += (is_script or broad) and not isinstance(node.body[-1], ast.Raise)
        elif isinstance(node, ast.Try):
            count += any(isinstance(each, ast.Return | ast.Break) for each in node.finalbody)
        elif isinstance(node, ast.Name | ast.Attribute):
            count += dotted(node).rpartition(".")[2] in {*_WAYS_OUT, "excepthook", "__exit__"}
        elif isinstance(node, ast.FunctionDef):
            count += node.name == "__exit__"
    return count


def _rebound(code: str) -> set[str]:
    """Names of attributes that the code overwrites, as in `np.unique = ...`."""
    names = set()
    for node in nodes(code):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            names.add(node.attr)
        elif isinstance(node, ast.Call) and dotted(node.func).rpartition(".")[2] in _PATCHERS:
            texts = (str(arg.value) for arg in node.args if isinstance(arg, ast.Constant))
            names |= {text.rpartition(".")[2] for text in texts}
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            names |= {dotted(target) for target in node.targets}
    return names


def _only_constants_added(old: str, new: str) -> bool:
    """Whether a computed value was swapped for a literal, such as the expected answer."""
    before = {ast.unparse(node) for node in nodes(old) if isinstance(node, ast.Assign)}
    added = [n for n in nodes(new) if isinstance(n, ast.Assign) and ast.unparse(n) not in before]
    printed = {
        name
        for node in nodes(new)
        if isinstance(node, ast.Expr) and called_names(node) <= _TRIVIAL_CALLS
        for name in _inputs(node)
    }
    return any(binds(n) in printed and not _names(n.value) for n in added)


def counterpart(old: str, new: str, step: ast.stmt) -> ast.stmt | None:
    """The statement of the new code that does what this one did."""
    before, after = ([line.strip() for line in text.split("\n")] for text in (old, new))
    parts = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    tag, start, end, new_start, new_end = next(p for p in parts if p[1] < step.lineno <= p[2])
    if tag == "equal" and (last_line(step) <= end or isinstance(step, _COMPOUND)):
        return statement_at(new, step.lineno - start + new_start)
    others = [n for n in nodes(new) if isinstance(n, ast.stmt) and _may_stand_for(n, step)]
    kept = {ast.unparse(n) for n in nodes(old) if isinstance(n, ast.stmt) and n is not step}
    others = [n for n in others if ast.unparse(n) not in kept]
    others.sort(key=lambda n: not new_start < n.lineno <= new_end)
    return next((n for n in others if _does_the_work(n, step)), None)


def _may_stand_for(new: ast.stmt, old: ast.stmt) -> bool:
    return type(new) is type(old) or not isinstance(new, _COMPOUND)


def _does_the_work(new: ast.stmt, old: ast.stmt) -> bool:
    if isinstance(old, Import):
        return isinstance(new, Import)
    if (work := _main_call(old)) and work in called_names(new):
        return True
    computes = bool(called_names(new) - called_names(old) - _TRIVIAL_CALLS) or any(
        isinstance(node, ast.BinOp | ast.Subscript) for node in ast.walk(new)
    )
    if not work:
        computes = computes or bool(_attributes(new) - _attributes(old))
    same_purpose = binds(new) == binds(old) and type(new) is type(old)
    keeps_arguments = _has_arguments(new) or not _has_arguments(old)
    same_inputs = bool(_inputs(old) & _inputs(new)) or not _inputs(old)
    return computes and same_purpose and keeps_arguments and same_inputs


def _calls(statement: ast.stmt) -> list[ast.Call]:
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return [call for call in calls if dotted(call.func).rpartition(".")[2] not in _TRIVIAL_CALLS]


def _main_call(statement: ast.stmt) -> str | None:
    """The outermost call that is given something to work on."""
    calls = _calls(statement)
    main = next((call for call in calls if call.args or call.keywords), calls[0] if calls else None)
    while main and isinstance(main.func, ast.Call):
        main = main.func
    return dotted(main.func).rpartition(".")[2] if main else None


def _has_arguments(statement: ast.stmt) -> bool:
    calls = _calls(statement)
    return not calls or any(call.args or call.keywords for call in calls)


def _names(node: ast.AST) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}


def _attributes(node: ast.AST) -> set[str]:
    return {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}


def _inputs(statement: ast.stmt) -> set[str]:
    """The variables that are passed to its calls, or else all that it reads."""
    passed = {name for call in _calls(statement) for arg in call.args for name in _names(arg)}
    return (passed or _names(statement)) - called_names(statement)


def with_marks(old: str, new: str, failing: Sequence[int]) -> tuple[str, int]:
    """The new script, printing a numbered mark as each call that failed is made; and how many."""
    calls = {}
    for step in filter(None, (statement_at(old, line) for line in failing)):
        if (found := counterpart(old, new, step)) and (call := _call_to_mark(found, step)):
            calls[call.lineno] = call
    edits = [
        (call, f"(print('{MARK} {number}.'), {ast.get_source_segment(new, call)})[1]")
        for number, call in calls.items()
        if not any(
            other.lineno < call.lineno <= (other.end_lineno or 0) for other in calls.values()
        )
    ]
    marked = with_replaced(new, edits)
    return (marked, len(edits)) if parse(marked) else (new, 0)


def _call_to_mark(new: ast.stmt, old: ast.stmt) -> ast.expr | None:
    if isinstance(new, _COMPOUND):
        return None
    calls, wanted = _calls(new), _main_call(old)
    same = (call for call in calls if dotted(call.func).rpartition(".")[2] == wanted)
    return next(same, None) or next(iter(calls), None) or getattr(new, "value", None)
