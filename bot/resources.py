"""Finds the files that ship with reprobot, in a checkout or in an installed wheel."""

from pathlib import Path


def resource(name: str) -> Path:
    """The path of `app.yaml` or of something under `data/`."""
    package = Path(__file__).resolve().parent
    bundled = package / "bundled"
    return (bundled if bundled.is_dir() else package.parent) / name
