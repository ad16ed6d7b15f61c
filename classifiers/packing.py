"""Writes a model as arrays and JSON, which any later release can read. Nothing is pickled."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


class UnreadableModelError(ValueError):
    """The bytes are damaged, or in a format that this release does not read."""


def pack(
    format: int, facts: Mapping[str, Any], arrays: Mapping[str, Any], compress: bool = False
) -> bytes:
    header = json.dumps({"format": format, **facts}).encode()
    stream = io.BytesIO()
    save = np.savez_compressed if compress else np.savez
    save(stream, header=np.frombuffer(header, np.uint8), **arrays)
    return stream.getvalue()


def unpack(data: bytes, format: int, *older: int) -> tuple[dict[str, Any], Arrays]:
    """The facts say which `format` it was in, for a caller that also reads `older` ones."""
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            arrays = dict(archive)
        facts = json.loads(arrays.pop("header").tobytes())
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise UnreadableModelError("it is damaged") from error
    if (found := facts.get("format")) not in (format, *older):
        raise UnreadableModelError(f"it is in format {found}, and this release reads {format}")
    return facts, arrays
