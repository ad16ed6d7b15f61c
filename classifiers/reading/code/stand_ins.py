"""Makes up the data that a snippet leaves undefined or would download, and says so."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from classifiers.reading.code.datasets import Edit, dataset_edits, definitions_for
from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.syntax import dotted, nodes, parse, undefined_names, with_replaced
from classifiers.reading.snippet import Snippet

_ROWS = 256
_MOST_VALUES = 20_000_000
_MOST_EPOCHS = 2
_FEWER_EPOCHS = f"trained for {_MOST_EPOCHS} epochs only"
_APPLICATION = re.compile(
    r"(VGG|ResNet|MobileNet|Inception|Xception|DenseNet|EfficientNet|NASNet|ConvNeXt)\w*"
)
_INPUTS = re.compile(r"(?i)(x|(x|images|features|data|inputs)_\w+|\w+_(x|images|features|data))")
_TARGETS = re.compile(r"(?i)(y|labels|targets|(y|labels|targets)_\w+|\w+_(y|labels|targets))")
_PLACE = re.compile(r"(?i)\w*(save|export|log|output|checkpoint|ckpt)\w*_?(dir|path|folder)")
_COUNTS = {"batch_size": 8, "epochs": 1, "num_epochs": 1, "seed": 0, "learning_rate": 0.001}


def with_stand_ins(snippet: Snippet, text: str) -> Snippet:
    """`text` is the report, which may describe the data that it left out."""
    code, repairs = snippet.code, []
    for edits in (dataset_edits, _weights, _epochs):
        code, made = _edited(code, edits)
        repairs += made
    code = with_lines_on_top(code, definitions_for(code), after_imports=True)
    made_up = {name: _value(name, code, text) for name in undefined_names(code)}
    if definitions := {name: value for name, value in made_up.items() if value}:
        lines = [f"{name} = {value}" for name, value in definitions.items()]
        if any("numpy" in line for line in lines):
            lines.insert(0, "import numpy")
        code = with_lines_on_top(code, lines, after_imports=True)
        repairs.append("made up stand-in values for " + ", ".join(f"`{n}`" for n in definitions))
    if not repairs or not parse(code):
        return snippet
    ours = "shorter training" if repairs == [_FEWER_EPOCHS] else "stand-in data"
    return replace(snippet, code=code, repairs=(*snippet.repairs, *repairs), stand_in=ours)


def _edited(code: str, find: Callable[[ast.Call, str], Iterator[Edit]]) -> tuple[str, list[str]]:
    calls = (node for node in nodes(code) if isinstance(node, ast.Call))
    edits = [edit for call in calls for edit in find(call, code)]
    edited = with_replaced(code, [(node, new) for node, new, _ in edits]) if edits else code
    return edited, list(dict.fromkeys(repair for _, _, repair in edits))


def _weights(call: ast.Call, code: str) -> Iterator[Edit]:
    repair = "used random weights in place of the ImageNet download"
    given = next((k.value for k in call.keywords if k.arg == "weights"), None)
    if isinstance(given, ast.Constant) and given.value == "imagenet":
        yield given, "None", repair
    elif given is None and _APPLICATION.fullmatch(dotted(call.func).rpartition(".")[2]):
        keywords = [*call.keywords, ast.keyword("weights", ast.Constant(None))]
        is_keras = "applications" in code
        if is_keras and len(call.args) < 2:
            yield call, ast.unparse(ast.Call(call.func, call.args, keywords)), repair


def _epochs(call: ast.Call, _: str) -> Iterator[Edit]:
    for keyword in call.keywords:
        count = keyword.value.value if isinstance(keyword.value, ast.Constant) else None
        if keyword.arg == "epochs" and isinstance(count, int) and count > 10:
            yield keyword.value, str(_MOST_EPOCHS), _FEWER_EPOCHS


def _value(name: str, code: str, text: str) -> str | None:
    if name.lower() in _COUNTS:
        return str(_COUNTS[name.lower()])
    if _PLACE.fullmatch(name):
        return repr(name.lower())
    if described := _described(name, text):
        return described
    if not re.search(rf"\.(fit|predict|evaluate)\([^\n]*\b{name}\b", code):
        return None
    rows = re.search(r"(?i)\bx\w*[^\n.]{0,60}\((\d{1,5}),", text)
    count = int(rows[1]) if rows else _ROWS
    if _TARGETS.fullmatch(name):
        return _targets(code, count)
    shape = re.search(r"(?:input_shape ?= ?|Input\((?:shape ?= ?)?)[(\[]([\d, ]+)[)\]]", code)
    width = re.search(r"input_dim ?= ?(\d+)", code)
    if _INPUTS.fullmatch(name) and (found := shape or width):
        return _array((count, *map(int, re.findall(r"\d+", found[1]))))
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


def _targets(code: str, rows: int) -> str | None:
    units = re.findall(r"Dense\((?:units ?= ?)?(\d+)", code)
    if not units:
        return None
    if re.search(r"(?i)sparse_?categorical", code):
        return _array((rows,), int(units[-1]))
    return _array((rows, int(units[-1])))


def _array(shape: tuple[int, ...], classes: int | None = None) -> str | None:
    size = 1
    for length in shape:
        size *= length
    if size > _MOST_VALUES:
        return None
    draw = "numpy.random.RandomState(0)"
    if classes:
        return f"{draw}.randint(0, {classes}, {shape})"
    return f'{draw}.random_sample({shape}).astype("float32")'
