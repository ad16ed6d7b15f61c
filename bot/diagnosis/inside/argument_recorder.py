"""Records the type of each argument, and the signature of each callee, that a script hands it."""

import builtins
import contextlib
import inspect
import json
import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_found: "dict[int, dict[str, object]]" = {}


def start() -> None:
    vars(builtins)["_noted"] = _noted


def stop() -> str:
    return json.dumps(_found)


def _noted(key: int, value: "Any") -> "Any":
    if key not in _found:
        _found[key] = {"types": _types(value)}
        with contextlib.suppress(Exception):
            if callable(value):
                _found[key]["doc"] = str(value.__doc__ or "")[:20000]
                parameters = inspect.signature(value).parameters.values()
                _found[key]["parameters"] = [(each.name, int(each.kind)) for each in parameters]
    return value


def _types(value: "Any") -> "list[str]":
    """Its classes, as `numpy.ndarray`, and what else is known of it."""
    found = [f"{str(c.__module__).partition('.')[0]}.{c.__name__}" for c in type(value).__mro__]
    inner = value
    while type(inner) in (list, tuple) and inner:
        inner = inner[0]
    found += ["numbers"] * (inner is not value and isinstance(inner, numbers.Real))
    is_file = hasattr(type(value), "read")
    return found + ["iterator"] * (hasattr(type(value), "__next__") and not is_file)
