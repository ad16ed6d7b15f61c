"""Reads the Python files of a checkout or an installed library as text."""

import os
from itertools import islice
from pathlib import Path

_MOST_FILES = 3000
_LARGEST_FILE = 500_000
_SKIPPED = {"build", "dist", "node_modules", "site-packages", "venv", "__pycache__"}


def read_source(root: Path, relative: str) -> str | None:
    """None for anything but a Python file of moderate size that really is under the root."""
    try:
        path = (root / relative).resolve()
        inside = path.is_relative_to(root.resolve()) and path.suffix == ".py"
        return path.read_text("utf-8") if inside and path.stat().st_size < _LARGEST_FILE else None
    except (OSError, ValueError):
        return None


def sources_under(root: Path) -> dict[str, str]:
    """Source text by relative path, the shallowest files first."""

    def paths() -> list[str]:
        found: list[str] = []
        for folder, folders, files in os.walk(root):
            folders[:] = sorted(f for f in folders if f not in _SKIPPED and not f.startswith("."))
            here = Path(folder).relative_to(root)
            found += [(here / name).as_posix() for name in sorted(files) if name.endswith(".py")]
        return sorted(found, key=lambda path: path.count("/"))

    texts = {path: read_source(root, path) for path in islice(paths(), _MOST_FILES)}
    return {path: text for path, text in texts.items() if text is not None}


def module_name(relative: str) -> str:
    return (
        relative.removeprefix("src/")
        .removesuffix(".py")
        .removesuffix("/__init__")
        .replace("/", ".")
    )
