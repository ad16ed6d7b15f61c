"""Random data in place of a download: Keras's datasets, and tables read from an address."""

import ast
import re
from collections.abc import Iterator

from classifiers.reading.code.syntax import dotted, nodes

Edit = tuple[ast.expr, str, str]  # what to replace, with what, and the repair's description

_FEW_ROWS = (1024, 256)
_MOST_COLUMNS = 60
# Where the table only feeds a model. In a report about pandas, its contents are the point.
_KERAS_SCRIPT = re.compile(r"\b(tensorflow|keras)\b")
_COLUMN = re.compile(r"[A-Za-z][\w ]{0,40}")
# name: (shape of an example, shape of a label, classes, real training rows)
_DATASETS: dict[str, tuple[tuple[int, ...], tuple[int, ...], int, int]] = {
    "mnist": ((28, 28), (), 10, 60000),
    "fashion_mnist": ((28, 28), (), 10, 60000),
    "cifar10": ((32, 32, 3), (1,), 10, 50000),
    "cifar100": ((32, 32, 3), (1,), 100, 50000),
    "imdb": ((40,), (), 2, 25000),
    "reuters": ((40,), (), 46, 8982),
    "boston_housing": ((13,), (), 50, 404),
}
# These go into the script that the comment shows, so they are kept short.
_DEFINITIONS = {
    "stand_in_data(": """
def stand_in_data(example, label, classes, sizes):
    import numpy
    draw = numpy.random.RandomState(0).randint
    return [(draw(0, 256, (n,) + example, "uint8"), draw(0, classes, (n,) + label, "uint8"))
            for n in sizes]
""",
    "stand_in_load(": """
def stand_in_load(image, classes, split=None, as_supervised=False, with_info=False,
                  batch_size=None, **ignored):
    import numpy, tensorflow, types
    draw, rows = numpy.random.RandomState(0).randint, 256
    x = draw(0, 256, (rows,) + image, "uint8") if image else ["some made up words"] * rows
    y = draw(0, classes, rows)
    data = tensorflow.data.Dataset.from_tensor_slices(
        (x, y) if as_supervised else {"image" if image else "text": x, "label": y})
    data = data.batch(batch_size) if batch_size else data
    if isinstance(split, (list, tuple)):
        data = [data for _ in split]
    elif split is None:
        data = {"train": data, "test": data}
    part = types.SimpleNamespace(num_examples=rows, num_classes=classes)
    info = types.SimpleNamespace(splits={"train": part, "test": part}, features={"label": part})
    return (data, info) if with_info else data
""",
    "stand_in_table(": """
def stand_in_table(columns):
    import numpy, pandas
    draw = numpy.random.RandomState(0).randint
    return pandas.DataFrame(draw(0, 2, (400, len(columns))), columns=columns)
""",
}


def definitions_for(code: str) -> list[str]:
    return [text for call, text in _DEFINITIONS.items() if call in code]


def dataset_edits(call: ast.Call, code: str) -> Iterator[Edit]:
    owner, _, function = dotted(call.func).rpartition(".")
    if function == "load_data":
        yield from _from_keras(call, owner.rpartition(".")[2], code)
    elif function == "load" and owner in ("tfds", "tensorflow_datasets"):
        yield from _from_tfds(call)
    elif function == "read_csv" and _KERAS_SCRIPT.search(code):
        yield from _from_address(call, code)


def _from_keras(call: ast.Call, name: str, code: str) -> Iterator[Edit]:
    if alias := re.search(rf"(?m)^[ \t]*{re.escape(name)} ?= ?[\w.]*datasets\.(\w+)\s*$", code):
        name = alias[1]
    if name in _DATASETS:
        example, label, classes, rows = _DATASETS[name]
        # Few rows train faster, unless the code counts on thousands of them.
        counts = re.search(r"(?<![\w.])\d{1,2}_?000\b", re.sub(r"shuffle\(\w*=?\d+", "", code))
        sizes = (rows, 10000) if counts else _FEW_ROWS
        yield call, f"stand_in_data({example}, {label}, {classes}, {sizes})", _repair(name)


def _from_tfds(call: ast.Call) -> Iterator[Edit]:
    given = [*call.args[:1], *(keyword.value for keyword in call.keywords if keyword.arg == "name")]
    first = given[0].value if given and isinstance(given[0], ast.Constant) else ""
    name = str(first).partition(":")[0].replace("imdb_reviews", "imdb")
    if name in _DATASETS and len(call.args) <= 2:
        example, _, classes, _ = _DATASETS[name]
        image = (*example, 1)[:3] if len(example) > 1 else ()
        rest = [*call.args[1:], *(keyword for keyword in call.keywords if keyword.arg != "name")]
        arguments = ", ".join([str(image), str(classes), *map(ast.unparse, rest)])
        yield call, f"stand_in_load({arguments})", _repair(name)


def _from_address(call: ast.Call, code: str) -> Iterator[Edit]:
    """A table with a column for each name that the code could be asking for."""
    source = ast.unparse(call.args[0]) if call.args else ""
    assigned = rf"(?m)^\s*{re.escape(source)} ?= ?.{{0,60}}['\"]https?://"
    if re.match(r"['\"]https?://", source) or (source and re.search(assigned, code)):
        names = (each for node in nodes(code) for each in _possible_columns(node))
        columns = list(dict.fromkeys(filter(_COLUMN.fullmatch, names)))[:_MOST_COLUMNS]
        if columns:
            yield call, f"stand_in_table({columns})", _repair("CSV")


def _possible_columns(node: ast.AST) -> list[str]:
    """Text used as a subscript, in a list, or as the argument of `pop` or `drop`."""
    parts: list[ast.expr] = []
    if isinstance(node, ast.Subscript):
        parts = [node.slice]
    elif isinstance(node, ast.List):
        parts = node.elts
    elif isinstance(node, ast.Call) and dotted(node.func).endswith((".pop", ".drop")):
        parts = node.args
    return [p.value for p in parts if isinstance(p, ast.Constant) and isinstance(p.value, str)]


def _repair(name: str) -> str:
    return f"used random data in place of the {name} download"
