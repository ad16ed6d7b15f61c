"""Compares the figure that a script draws on the reported release and on later ones."""

import base64
import struct
import zlib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from bot.repro.evidence import Pictures
from bot.repro.inquiry import Inquiry
from bot.repro.probe import with_renamed_apis
from bot.repro.reasons import Status
from bot.repro.runner import NO_RUN
from bot.repro.runs import Recording
from bot.repro.sandbox.inside import picture_recorder
from bot.repro.sandbox.inside.picture_recorder import HEIGHT, WIDTH
from bot.repro.search import boundary
from classifiers.reading.code.imports import with_lines_on_top

_SEEDS = "import random, numpy; random.seed(0); numpy.random.seed(0)"
# Releases differ in fonts and smoothing, so squares are compared by their mean colour.
_SQUARE = 16
_OTHER_COLOUR = 24  # of 255
_MANY_SQUARES = 0.04


def pictures_of(inquiry: Inquiry) -> Pictures | None:
    """None unless the script ends with a figure. A change needs a second drawing to be the same."""
    start, line = inquiry.start, inquiry.history.later
    drawn = cache(lambda version: _drawn(inquiry, version))
    if start.run.raised or not any(start.run.trace[-1].figures if start.run.trace else ()):
        return None
    if (first := drawn(line[0])) is None:
        return None

    def status_at(place: int) -> Status:
        other = drawn(line[place])
        return "unknown" if other is None else "changed" if _differ(first, other) else "present"

    found = Pictures(_png(first).hex())
    if len(line) == 1 or (last := drawn(line[-1])) is None:
        return found
    found = replace(found, newest=_png(last).hex(), newest_version=line[-1])
    if not _differ(first, last) or _drawn(inquiry, line[0]) != first:
        return found
    if not inquiry.runner.request.bisect:
        return replace(found, differ=True)
    low, high = boundary(len(line) - 1, status_at, ("changed",))
    return replace(found, differ=True, changed_in=line[high] if high - low == 1 else None)


def _drawn(inquiry: Inquiry, version: str) -> bytes | None:
    """Only pixels leave the sandbox, so no image file of a stranger's reaches a browser."""
    runner, start = inquiry.runner, inquiry.start
    spec = (
        start.spec
        if version == start.spec.version
        else replace(start.spec, version=version, pins=())
    )
    with suppress(*NO_RUN, ValueError, zlib.error):
        script = with_renamed_apis(runner, start, runner.environment(spec).installed)
        program = replace(
            start.program,
            script=with_lines_on_top(script, [_SEEDS])
            + '\n__import__("picture_recorder").take()\n',
            helpers=start.program.helpers
            | {".recorder/picture_recorder.py": Path(picture_recorder.__file__).read_text()},
            watch=Recording((), recorder=".recorder/picture_recorder"),
        )
        run, size = runner.run(spec, program)[1], WIDTH * HEIGHT * 3
        pixels = zlib.decompressobj().decompress(base64.b64decode(run.trace[-1].recorded), size)
        return pixels if len(pixels) == size and not run.raised else None
    return None


def _differ(one: bytes, other: bytes) -> bool:
    import numpy as np  # slow to import

    shape = HEIGHT // _SQUARE, _SQUARE, WIDTH // _SQUARE, _SQUARE, 3
    a, b = (np.frombuffer(each, "uint8").reshape(shape).mean((1, 3)) for each in (one, other))
    return bool((abs(a - b).max(2) > _OTHER_COLOUR).mean() > _MANY_SQUARES)


def _png(pixels: bytes) -> bytes:
    rows = (b"\0" + pixels[start : start + WIDTH * 3] for start in range(0, len(pixels), WIDTH * 3))
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, 2, 0, 0, 0)
    chunks = b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(rows), 9), b"IEND"
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
