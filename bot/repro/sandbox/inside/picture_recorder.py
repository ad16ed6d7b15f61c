"""Renders the last open matplotlib figure as plain pixels."""

import base64
import io
import sys
import zlib

WIDTH, HEIGHT = 400, 304

_taken = [""]


def start() -> None:
    pass


def stop() -> str:
    return _taken[0]


def take() -> None:
    pyplot, numpy = sys.modules["matplotlib.pyplot"], sys.modules["numpy"]
    figure, saved = pyplot.figure(pyplot.get_fignums()[-1]), io.BytesIO()
    width, height = figure.get_size_inches()
    figure.savefig(saved, format="png", dpi=min(WIDTH / width, HEIGHT / height), facecolor="white")
    saved.seek(0)
    drawn = pyplot.imread(saved)[:HEIGHT, :WIDTH, :3]
    pixels = numpy.full((HEIGHT, WIDTH, 3), 255, "uint8")
    pixels[: drawn.shape[0], : drawn.shape[1]] = drawn * 255
    _taken[0] = base64.b64encode(zlib.compress(pixels.tobytes())).decode()
