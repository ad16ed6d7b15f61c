"""Makes up the data that code leaves undefined or would download, and says so."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import prod

from classifiers.profile import Arrays, Profile
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.syntax import parse, undefined_names
from classifiers.reading.workspace import Workspace
from classifiers.signatures.patterns import captured, found_in

_ROWS = 256
_MOST_VALUES = 20_000_000
_INPUTS = re.compile(r"(?i)(x|(x|images|features|data|inputs)_\w+|\w+_(x|images|features|data))")
_TARGETS = re.compile(r"(?i)(y|labels|targets|(y|labels|targets)_\w+|\w+_(y|labels|targets))")
_SHAPE = re.compile(r"(?i)(\w+_)?(size|shape|dims)")
_USED_AS_TUPLE = (
    r"\b{0} ?\+ ?\([^()]*,|,[^()]*\) ?\+ ?{0}\b|[(,] ?\*{0}\b|\b{0}\[[01]\]|shape={0}\b(?![.\[])"
)
_VALUES = {
    r"\w*(save|export|log|output|checkpoint|ckpt)\w*_?(dir|path|folder)": '"{name}"',
    r"(\w+_)?epochs": "1",
    r"(\w+_)?(seed|random_state)": "0",
    r"learning_rate|lr": "0.001",
    r"(n|nb|num|max)_\w+": "8",
    r"(\w+_)?(size|dims?|len|length|units|width|height|channels|count|steps)": "8",
}


def with_profile_repairs(workspace: Workspace, profiles: Sequence[Profile]) -> Workspace:
    for repair in (repair for profile in profiles for repair in profile.repairs):
        code = workspace.code
        excused = repair.unless and found_in([repair.unless], code)
        if excused or not found_in([repair.when], code) or (changed := repair.apply(code)) == code:
            continue
        if repair.define and repair.define not in changed:
            changed = with_lines_on_top(changed, ["", repair.define], after_imports=True)
        if parse(changed):
            # Made-up data is the more that there is to say.
            stand_in = max(workspace.stand_in or "", repair.stand_in or "") or None
            repairs = tuple(dict.fromkeys((*workspace.repairs, repair.says)))
            guessed = workspace.guessed or repair.guess
            workspace = replace(
                workspace, code=changed, repairs=repairs, stand_in=stand_in, guessed=guessed
            )
    return workspace


def with_stand_ins(workspace: Workspace, text: str, profiles: Sequence[Profile]) -> Workspace:
    """`text` is the report, which may describe the data that it left out."""
    code = workspace.code
    arrays = next((profile.arrays for profile in profiles if profile.arrays), None)
    made_up = {name: _value(name, code, text, arrays) for name in undefined_names(code)}
    lines = [f"{name} = {value}" for name, value in made_up.items() if value]
    if not lines:
        return workspace
    lines = ["import numpy"] * any("numpy" in line for line in lines) + lines
    names = ", ".join(f"`{name}`" for name, value in made_up.items() if value)
    return replace(
        workspace,
        code=with_lines_on_top(code, lines, after_imports=True),
        repairs=(*workspace.repairs, f"made up stand-in values for {names}"),
        stand_in="stand-in data",
    )


def _value(name: str, code: str, text: str, arrays: Arrays | None) -> str | None:
    if _SHAPE.fullmatch(name) and re.search(_USED_AS_TUPLE.format(name), code):
        return "(8, 8)"
    for pattern, value in _VALUES.items():
        if re.fullmatch(pattern, name.lower()) and not re.search(rf"\b{name}[(.\[]", code):
            return value.format(name=name.lower())
    if described := _described(name, text):
        return described
    if arrays is None or not re.search(rf"\.(fit|predict|evaluate)\([^\n]*\b{name}\b", code):
        return None
    rows = re.search(r"(?i)\bx\w*[^\n.]{0,60}\((\d{1,5}),", text)
    count = int(rows[1]) if rows else _ROWS
    if _TARGETS.fullmatch(name) and (units := captured(arrays.output_size, code)):
        size = int("".join(re.findall(r"\d", units[-1])) or 1)
        integers = found_in([arrays.integer_targets], code)
        return _array((count,), size) if integers else _array((count, size))
    if _INPUTS.fullmatch(name) and (shapes := captured(arrays.input_shape, code)):
        return _array((count, *map(int, re.findall(r"\d+", shapes[0]))))
    return None


def _described(name: str, text: str) -> str | None:
    """From a sentence such as "y has shape (600,), integers from 0 to 3"."""
    pattern = rf"\b{name}\b([^\n(]{{0,60}}?shape[^\n(]{{0,12}})\((\d[\d, ]*)\)([^\n.(]{{0,50}})"
    if not (found := re.search(pattern, text)):
        return None
    shape = tuple(map(int, re.findall(r"\d+", found[2])))
    about = found[1] + re.split(r"\band\b|;", found[3])[0]
    if span := re.search(r"(\d+) ?(?:to|-|\.\.) ?(\d+)", about):
        return _array(shape, int(span[2]) + 1)
    return _array(shape, 2 if re.search(r"\bint|\bbinary|\blabel", about) else None)


def _array(shape: tuple[int, ...], classes: int | None = None) -> str | None:
    if prod(shape) > _MOST_VALUES:
        return None
    draw = "numpy.random.RandomState(0)"
    if classes:
        return f"{draw}.randint(0, {classes}, {shape})"
    return f'{draw}.random_sample({shape}).astype("float32")'
