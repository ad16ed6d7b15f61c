"""Adds the imports that code takes for granted."""

import ast
import sys
from collections.abc import Iterable, Mapping

from classifiers.reading.code.syntax import last_line, nodes, statements
from classifiers.reading.distributions import WELL_KNOWN, distribution_of, modules_of

# Those of libraries that have no profile.
_CUSTOMARY = {
    "da": "import dask.array as da",
    "dd": "import dask.dataframe as dd",
    "nx": "import networkx as nx",
    "pa": "import pyarrow as pa",
    "pl": "import polars as pl",
    "sa": "import sqlalchemy as sa",
    "sns": "import seaborn as sns",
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


def customary_imports(
    code: str, names: Iterable[str], package: str, aliases: Mapping[str, str]
) -> dict[str, str]:
    """The import statement for each of these names that convention leaves in no doubt."""
    used_as_module = {
        node.value.id
        for node in nodes(code)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
    }
    found = {}
    for name in names:
        statement = aliases.get(name) or _module_import(name, package)
        if statement := (statement if name in used_as_module else None) or _STANDARD_NAMES.get(
            name
        ):
            found[name] = statement
    return found


def _module_import(name: str, package: str) -> str | None:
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
