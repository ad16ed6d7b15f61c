"""Proposes changes that keep the program's meaning: other containers, spellings and engines."""

import ast
import re
from collections.abc import Iterator, Mapping

from bot.diagnosis.bench import Bench, Variant
from bot.diagnosis.sites import Seen, arguments_of, text_of, with_arguments, with_node
from bot.repro.fixes.changes import SCRIPT, Change, with_usual_imports
from bot.repro.names import imported
from classifiers.profile import Equivalent, Profile, Switch
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.syntax import dotted, parse
from classifiers.signatures.patterns import found_in

_BUILT_IN = (
    Equivalent(type="builtins.(tuple|range|dict_keys|dict_values)|iterator", to=("list({value})",)),
    Equivalent(type="builtins.list", to=("tuple({value})",)),
    Equivalent(type="builtins.(frozen)?set", to=("list({value})",)),
    Equivalent(type="pathlib.PurePath", to=("str({value})",)),
    Equivalent(type="collections.(OrderedDict|defaultdict)", to=("dict({value})",)),
)
# Keywords that choose how a result is computed, and not which.
_USUAL_OPTIONS = ("engine", "solver", "backend", "algorithm")
_POSITIONAL_OR_KEYWORD = 1
_SAME_AS = re.compile(
    r"(?i)(?:equivalent to|alias (?:of|for)|same as|shorthand for)\s+(?::\w+:)?`*~?([\w.]+)`*[.,\s]"
)


def equivalents(
    bench: Bench, calls: list[ast.Call], seen: Mapping[ast.expr, Seen]
) -> Iterator[Variant]:
    """The smallest changes first, and of those the nearest to the symptom."""
    installed = bench.start.environment.installed
    profiles = [
        p for p in bench.runner.profiles.all(bench.start.spec.package) if p.package in installed
    ]
    used = bench.runner.profiles.for_code(bench.start.spec.package, bench.script)
    tables = (*_BUILT_IN, *(each for profile in profiles for each in profile.equivalents))
    options = (*_USUAL_OPTIONS, *(name for profile in used for name in profile.options))
    for profile in used:
        yield from filter(None, (_switched(bench, switch) for switch in profile.switches))
    for call in calls:
        yield from _other_containers(bench, call, seen, tables)
        yield from _other_options(bench, call, seen.get(call.func, Seen()), options)
    for call in calls[:3]:
        yield from _other_spellings(bench, call, seen)
    for profile in used:
        yield from _other_backends(bench, profile)


def _other_containers(
    bench: Bench, call: ast.Call, seen: Mapping[ast.expr, Seen], tables: tuple[Equivalent, ...]
) -> Iterator[Variant]:
    receiver = [call.func.value] if isinstance(call.func, ast.Attribute) else []
    for node in (*arguments_of(call), *receiver):
        old, types = text_of(bench.script, node), seen.get(node, Seen()).types
        fitting = (t for t in tables if any(found_in([f"^(?:{t.type})$"], name) for name in types))
        for form in (form for table in fitting for form in table.to):
            # A method belongs to its own class, so its receiver can only be laid out anew.
            if node not in receiver or form.startswith("{value}."):
                new = _in_form(node, old, form)
                script = with_node(bench.script, node, new)
                script = with_usual_imports(bench.script, script, bench.start.spec.package)
                yield bench.with_script(script, f"with `{new}` for `{old}`")


def _in_form(node: ast.expr, text: str, form: str) -> str:
    """A literal gets its other brackets, as a person would write it."""
    inner = text[1:-1] if text[0] in "([" and isinstance(node, ast.List | ast.Tuple) else None
    if inner is not None and form == "list({value})":
        return f"[{inner.rstrip(', ')}]"
    if inner is not None and form == "tuple({value})" and isinstance(node, ast.List):
        return f"({inner.rstrip(', ')}{',' * (len(node.elts) == 1)})"
    is_atom = isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
    needs_brackets = form.startswith("{value}") and not is_atom
    return form.replace("{value}", f"({text})" if needs_brackets else text)


def documented_choices(doc: str, name: str) -> list[str]:
    """The values that a docstring lists for a parameter, as in `solver : {'lbfgs', 'saga'}`."""
    listed = re.search(rf"(?m)^\s*{re.escape(name)} ?: ?[^\n{{]{{0,30}}\{{([^}}]{{1,400}})\}}", doc)
    return re.findall(r"""['"]([\w.-]+)['"]""", listed[1])[:6] if listed else []


def _other_options(
    bench: Bench, call: ast.Call, callee: Seen, options: tuple[str, ...]
) -> Iterator[Variant]:
    script = bench.script
    for name in (name for name, _ in callee.parameters if name in options):
        given = next((keyword for keyword in call.keywords if keyword.arg == name), None)
        others = [text_of(script, a) for a in (*call.args, *call.keywords) if a is not given]
        for value in documented_choices(callee.doc, name):
            if not (given and isinstance(given.value, ast.Constant) and given.value.value == value):
                setting = f'{name}="{value}"'
                added = with_arguments(script, call, [*others, setting])
                changed = with_node(script, given, setting) if given else added
                yield bench.with_script(changed, f"with `{setting}`")


def _other_spellings(
    bench: Bench, call: ast.Call, seen: Mapping[ast.expr, Seen]
) -> Iterator[Variant]:
    """By keyword or by position, as a method or a function, or by a documented other name."""
    script, callee = bench.script, seen.get(call.func, Seen())
    if any(isinstance(each, ast.Starred) for each in call.args):
        return
    args, keywords = ([text_of(script, a) for a in part] for part in (call.args, call.keywords))
    names = [name for name, kind in callee.parameters if kind == _POSITIONAL_OR_KEYWORD]
    if (
        args
        and names[: len(args)] == [name for name, _ in callee.parameters[: len(args)]]
        and len(names) >= len(args)
    ):
        named = [*args[:-1], f"{names[len(args) - 1]}={args[-1]}", *keywords]
        yield bench.with_script(with_arguments(script, call, named), "with a keyword")
    if call.keywords and names[len(args) : len(args) + 1] == [call.keywords[0].arg]:
        placed = [*args, text_of(script, call.keywords[0].value), *keywords[1:]]
        yield bench.with_script(with_arguments(script, call, placed), "without the keyword")
    owner, _, name = text_of(script, call.func).rpartition(".")
    tree = parse(script)
    is_function = not owner or (
        tree is not None and dotted(call.func).split(".")[0] in imported(tree)
    )
    # Only where the docs tie the two together: `a.sort()` is not `sort(a)`.
    is_tied = re.search(rf"\.{re.escape(name)}\b.{{0,80}}[Ee]quivalent", callee.doc)
    if is_function and is_tied and call.args and isinstance(call.args[0], ast.Name | ast.Call):
        method = with_arguments(script, call, [*args[1:], *keywords], f"{args[0]}.{name}")
        yield bench.with_script(method, f"with the method `{name}`")
    for other in _SAME_AS.findall(callee.doc[:1500])[:2] if owner else ():
        if (sibling := other.rstrip(".").rpartition(".")[2]) != name:
            yield bench.with_script(
                with_node(script, call.func, f"{owner}.{sibling}"), f"with `{sibling}`"
            )


def _switched(bench: Bench, switch: Switch) -> Variant | None:
    program, environment = bench.start.program, bench.start.environment
    if not found_in([switch.when], "\n".join([program.script, *program.helpers.values()])):
        return None
    script = switch.apply(program.script) if switch.pattern else program.script
    script = with_lines_on_top(script, [switch.add], after_imports=True) if switch.add else script
    script = with_usual_imports(program.script, script, environment.package)
    files = {SCRIPT: (program.script, script)} if script != program.script else {}
    change = Change(files, (), tuple(switch.variables.items()))
    return Variant(change, switch.says) if change.diff else None


def _other_backends(bench: Bench, profile: Profile) -> Iterator[Variant]:
    """These need another environment, so they come last."""
    start, legacy, backends = bench.start, profile.legacy, profile.backends
    version = start.environment.installed.get(profile.package, "")
    if version and legacy and legacy.covers(version) and found_in([legacy.when], bench.script):
        change = Change({}, legacy.install, tuple(legacy.variables.items()))
        yield Variant(change, f"with {legacy.name}")
    if version and backends and backends.covers(version) and profile.package == start.spec.package:
        variables = dict(start.environment.variables) | dict(start.program.variables)
        used = variables.get(backends.variable, next(iter(backends.choices)))
        for name in (name for name in backends.choices if name != used):
            yield Variant(
                Change({}, (name,), ((backends.variable, name),)), f"on the `{name}` backend"
            )
