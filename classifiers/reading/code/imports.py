"""Adds the imports that a snippet takes for granted, and drops those that it never uses."""

import ast
import sys
from collections.abc import Iterable, Mapping

from classifiers.reading.code.syntax import first_line, last_line, nodes, statements
from classifiers.reading.distributions import WELL_KNOWN, distribution_of, modules_of

_CUSTOMARY = {
    "da": "import dask.array as da",
    "dd": "import dask.dataframe as dd",
    "hub": "import tensorflow_hub as hub",
    "jnp": "import jax.numpy as jnp",
    "mpl": "import matplotlib as mpl",
    "np": "import numpy as np",
    "nx": "import networkx as nx",
    "pa": "import pyarrow as pa",
    "pd": "import pandas as pd",
    "pl": "import polars as pl",
    "plt": "import matplotlib.pyplot as plt",
    "sa": "import sqlalchemy as sa",
    "sns": "import seaborn as sns",
    "tf": "import tensorflow as tf",
    "tfa": "import tensorflow_addons as tfa",
    "tfds": "import tensorflow_datasets as tfds",
    "tfp": "import tensorflow_probability as tfp",
    "xr": "import xarray as xr",
    "Image": "from PIL import Image",
}
_FROM_STANDARD_LIBRARY = {
    "abc": "ABC abstractmethod",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "copy": "deepcopy",
    "dataclasses": "dataclass",
    "datetime": "date timedelta timezone",
    "decimal": "Decimal",
    "enum": "Enum IntEnum",
    "fractions": "Fraction",
    "functools": "partial reduce wraps",
    "io": "BytesIO StringIO",
    "pathlib": "Path",
    "pprint": "pprint",
    "typing": "Annotated Any Callable Dict Generic List Literal Optional Tuple TypeVar Union",
}
_STANDARD_NAMES = {
    name: f"from {module} import {name}"
    for module, names in _FROM_STANDARD_LIBRARY.items()
    for name in names.split()
} | {"display": "from builtins import print as display"}
_KERAS_MODULES = frozenset(
    {"activations", "callbacks", "initializers", "layers", "losses", "metrics", "models"}
    | {"optimizers", "regularizers"}
)


def customary_imports(code: str, names: Iterable[str], package: str) -> dict[str, str]:
    """The import statement for each of these names that convention leaves in no doubt."""
    used_as_module = {
        node.value.id
        for node in nodes(code)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    }
    found = {}
    for name in names:
        statement = _module_import(name, package) if name in used_as_module else None
        if statement := statement or _STANDARD_NAMES.get(name):
            found[name] = statement
    return found


def _module_import(name: str, package: str) -> str | None:
    keras = {"tensorflow": "tensorflow.keras", "keras": "keras"}.get(package)
    if keras and name in _KERAS_MODULES:
        return f"from {keras} import {name}"
    if keras and name in ("K", "backend"):
        return f"from {keras} import backend" + " as K" * (name == "K")
    if (name, package) == ("keras", "tensorflow"):
        return "from tensorflow import keras"
    if name in ("sp", "sym") and package in ("sympy", "scipy"):
        return f"import {package} as {name}"
    is_module = name in modules_of(package) or distribution_of(name) in WELL_KNOWN
    if name not in _CUSTOMARY and (is_module or name in sys.stdlib_module_names):
        return f"import {name}"
    return _CUSTOMARY.get(name)


def with_lines_on_top(code: str, added: Iterable[str], after_imports: bool = False) -> str:
    """After any `__future__` import, which must stay first; or after all the leading imports."""
    place = 0
    for statement in statements(code):
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if getattr(statement, "module", None) == "__future__" or (after_imports and is_import):
            place = last_line(statement)
        elif not _is_preamble(statement):
            break
    lines = code.split("\n")
    return "\n".join([*lines[:place], *added, *lines[place:]])


def _is_preamble(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or ast.unparse(statement).startswith(("os.environ", "sys.path"))


def without_unused_imports(code: str, unwanted: Mapping[str, bool]) -> tuple[str, list[str]]:
    """Drop top-level imports of `unwanted` modules whose names are never used; name them."""
    used = {node.id for node in nodes(code) if isinstance(node, ast.Name)}
    lines, dropped = code.split("\n"), []
    body = statements(code)
    for statement in reversed(body):
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            continue
        names = statement.names
        modules = [getattr(statement, "module", None) or alias.name for alias in names]
        bound = {alias.asname or alias.name.partition(".")[0] for alias in names}
        alone = sum(other.lineno == statement.lineno for other in body) == 1
        if alone and all(map(unwanted.get, modules)) and not bound & {*used, "*"}:
            del lines[first_line(statement) - 1 : last_line(statement)]
            dropped.append(modules[0].partition(".")[0])
    return "\n".join(lines), sorted(set(dropped))
