"""Supplies a file or folder that a script failed to find: from the post, or made up."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from math import prod
from pathlib import PurePosixPath

from classifiers.reading.code.imports import with_lines_on_top
from classifiers.reading.code.posts import Posts
from classifiers.reading.code.syntax import nodes, with_replaced
from classifiers.reading.code.tools import may_be_file
from classifiers.reading.workspace import Workspace

_STAND_IN = "stand-in data"
_ROWS = 64
_IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif")
_COLUMN = re.compile(
    r"""(?:\[ ?|pop\(|, ?(?=['"][\w ]+['"][\],])|\b(?:by|on|x|y|hue)=)['"]([\w ]+)['"]"""
)
_READS_IMAGES = re.compile(r"(?i)from_directory|ImageFolder|glob\(|listdir|list_files")
_WRITE_IMAGES = """\
import os, numpy, PIL.Image
for _path in {paths}:
    os.makedirs(os.path.dirname(_path) or ".", exist_ok=True)
    PIL.Image.fromarray(numpy.random.randint(0, 256, (64, 64, 3), "uint8")).save(_path)
"""


def with_missing_file(workspace: Workspace, message: str, posts: Posts) -> Iterator[Workspace]:
    """`message` is the error, which names the path. That is moved into the working folder."""
    path = _path_in(workspace.code, message)
    if path is None:
        return
    name = re.sub(r"[^\w.-]", "_", PurePosixPath(path.replace("\\", "/")).name)[-60:].lstrip(".-")
    name, suffix = name or "data", PurePosixPath(name).suffix.lower()
    local = name + "/" * path.endswith(("/", "\\"))
    literals = (n for n in _literals(workspace.code) if n.value == path)
    moved = replace(
        workspace, code=with_replaced(workspace.code, ((n, repr(local)) for n in literals))
    )
    if suffix and name in dict(workspace.files):
        return
    if not suffix:
        yield _with_folder(moved, name)
        return
    for piece in [piece for piece in posts.pieces if may_be_file(piece)][:2]:
        yield _with_file(moved, name, piece.text + "\n").guess(f"saved a block as `{name}`")
    if local != path:
        yield moved.guess(f"used `{name}` in the working folder")
    if made := _made_up(moved, name, suffix, posts):
        yield replace(made, stand_in=_STAND_IN).guess(f"made up `{name}`", bold=True)


def _literals(code: str) -> list[ast.Constant]:
    """Its strings, but for the parts of an f-string, whose place is unsure."""
    parts = {v for node in nodes(code) if isinstance(node, ast.JoinedStr) for v in node.values}
    found = (n for n in nodes(code) if isinstance(n, ast.Constant) and n not in parts)
    return [node for node in found if isinstance(node.value, str)]


def _path_in(code: str, message: str) -> str | None:
    texts = (str(node.value) for node in _literals(code))
    paths = (text for text in texts if 2 < len(text) < 300 and "://" not in text)
    said = message.replace("\\\\", "\\")
    named = (p for p in paths if re.search(rf"(?<![\w-]){re.escape(p.strip('./') or p)}\b", said))
    return max(named, key=len, default=None)


def _with_file(workspace: Workspace, name: str, text: str) -> Workspace:
    return replace(workspace, files=(*workspace.files, (name, text)))


def _with_folder(workspace: Workspace, name: str) -> Workspace:
    if _READS_IMAGES.search(workspace.code):
        paths = f'[f"{name}/{{kind}}/{{n}}.png" for kind in "ab" for n in range(16)]'
        code = with_lines_on_top(workspace.code, [_WRITE_IMAGES.format(paths=paths)])
        return replace(workspace, stand_in=_STAND_IN).guess(f"made up `{name}`", code, bold=True)
    line = f"import os; os.makedirs({name!r}, exist_ok=True)"
    code = workspace.code if line in workspace.code else with_lines_on_top(workspace.code, [line])
    return workspace.guess(f"used `{name}` in the working folder", code)


def _made_up(workspace: Workspace, name: str, suffix: str, posts: Posts) -> Workspace | None:
    if suffix in _IMAGES:
        lines = _WRITE_IMAGES.format(paths=[name])
    elif suffix == ".npy":
        shape = _shape_in(posts.error.message if posts.error else "")
        lines = f"import numpy; numpy.save({name!r}, numpy.random.RandomState(0).rand{shape})"
    elif suffix in (".csv", ".tsv"):
        return _with_file(
            workspace, name, _table(workspace.code, "\t" if suffix == ".tsv" else ",")
        )
    else:
        return _with_file(workspace, name, "{}\n" * (suffix == ".json"))
    return replace(workspace, code=with_lines_on_top(workspace.code, [lines]))


def _table(code: str, separator: str) -> str:
    """Small whole numbers, under the columns that the code names."""
    names = [*dict.fromkeys([*_COLUMN.findall(code), "a", "b"])][:20]
    rows = ([str(row % (n + 2)) for n in range(len(names))] for row in range(_ROWS))
    return "".join(separator.join(row) + "\n" for row in (names, *rows))


def _shape_in(message: str) -> tuple[int, ...]:
    """The last small shape that an error names, since what was found follows what was due."""
    found = re.findall(r"[(\[]((?:None|\?|\d{1,5})(?:, ?\d{1,4}){1,3})[)\]]", message)
    sizes = (re.sub(r"None|\?", str(_ROWS), each).split(",") for each in reversed(found))
    shapes = (tuple(map(int, each)) for each in sizes)
    return next((shape for shape in shapes if prod(shape) <= 5_000_000), (_ROWS, 4))
