"""Reads the Python files of a checkout or an installed library as text."""

from pathlib import Path

from bot.repro.shared_files import shared_files

_MOST_FILES = 3000
_LARGEST_FILE = 500_000
_SKIPPED = {"build", "dist", "site-packages", "venv"}


def read_source(root: Path, relative: str) -> str | None:
    """None for anything but a Python file of moderate size that really is under the root."""
    try:
        path = (root / relative).resolve()
        inside = path.is_relative_to(root.resolve()) and path.suffix == ".py"
        return path.read_text("utf-8") if inside and path.stat().st_size < _LARGEST_FILE else None
    except (OSError, ValueError):
        return None


def sources_under(root: Path) -> dict[str, str]:
    """Source text by relative path, the shallowest first, of the files that a script may see."""
    names = (name for name in shared_files(root) if name.endswith(".py"))
    paths = [name for name in names if _SKIPPED.isdisjoint(name.split("/"))]
    paths.sort(key=lambda path: path.count("/"))
    texts = {path: read_source(root, path) for path in paths[:_MOST_FILES]}
    return {path: text for path, text in texts.items() if text is not None}


def module_name(relative: str) -> str:
    return (
        relative.removeprefix("src/")
        .removesuffix(".py")
        .removesuffix("/__init__")
        .replace("/", ".")
    )
