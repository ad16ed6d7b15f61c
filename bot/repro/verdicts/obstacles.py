"""Recognises failures that come from the sandbox's lacks, and so say nothing about the report."""

import re
from collections.abc import Mapping

from bot.repro.evidence import Obstacle
from classifiers.reading.distributions import distribution_of
from classifiers.reading.findings import Failure

_NETWORK = re.compile(
    r"(?i)URL fetch failure|urlopen error|name resolution|Network is unreachable|Name or service"
    r"|Max retries exceeded|Couldn't resolve host|Could not resolve host"
    r"|Connection ?(refused|Error)|gaierror|failed to connect|couldn't connect"
)
_NO_FILE = re.compile(
    r"(?i)FileNotFoundError|No such file or directory|file does not exist|Unable to open file"
    r"|No file or directory found|File not found|Could not open '|Could not find directory"
    r"|No files matched|Failed to find any matching files|\.\w+ not found\.|Read-only file system"
)
_NO_ACCELERATOR = re.compile(
    r"(?i)(unknown|no|not find|invalid|Cannot assign a)\b.{0,60}\bdevice\b.{0,200}[GT]PU:"
    r"|[GT]PU:\d.{0,40}unknown device|provide a TPU Name|not compiled with CUDA|no NVIDIA driver"
    r"|No GPU|GPU device not found|libcuda"
)
_MISSING_MODULE = re.compile(r"No module named '([\w.]+)'")
_OPTIONAL = re.compile(r"(?i)optional dependency|must install|please install|is required|requires")
_UNDEFINED = re.compile(r"name '(\w+)' is not defined")
_WRITES = re.compile(r"(?i)save|dump|write|export|checkpoint|\.to_\w+\(")


def obstacle_in(
    seen: Failure, script: str, installed: Mapping[str, str], as_reported: bool
) -> tuple[Obstacle, str] | None:
    """A lack of ours explains the failure even when the report shows the same words."""
    text = f"{seen.type}: {seen.message}"
    if _NETWORK.search(text):
        return "network", "it needs the network, which the sandbox does not have"
    if _NO_ACCELERATOR.search(text) and not (as_reported and "CPU" in text):
        return "accelerator", "it needs a GPU or TPU, and only a CPU is available"
    if _NO_FILE.search(text) and not (as_reported and _WRITES.search(script)):
        return "files", "it reads files that are not in the report"
    if (module := _MISSING_MODULE.search(text)) and distribution_of(module[1]) not in installed:
        name = re.sub(r"(?<!^google)\..*", "", module[1])  # `google` is only a namespace
        return "module", f"it imports `{name}`, which is not available here"
    if as_reported:
        return None
    return _unfinished(seen, script)


def _unfinished(seen: Failure, script: str) -> tuple[Obstacle, str] | None:
    name = _UNDEFINED.search(seen.message) if seen.type == "NameError" else None
    if name and re.search(rf"\b{name[1]}\b", script):
        return "fragment", f"it uses `{name[1]}`, which it does not define"
    if "pip install" in seen.message or (
        seen.type == "ImportError" and _OPTIONAL.search(seen.message)
    ):
        return "module", "it needs an optional package that is not installed here"
    if seen.type == "EOFError" and "input(" in script:
        return "fragment", "it waits for typed input"
    if re.search(r"(?i)ellipsis|instantiate abstract", seen.message) and "..." in script:
        return "fragment", "parts of it are left out (`...`)"
    if seen.type == "MemoryError" or "OOM when allocating" in seen.message:
        return "limit", "it ran out of memory in the sandbox"
    in_library = any(frame.library for frame in seen.frames)
    if seen.type in ("SyntaxError", "IndentationError") and not in_library:
        return "fragment", "it is not valid Python on this version"
    if seen.type == "IndexError" and not in_library and re.search(r"argv\[|GPU|gpus", script):
        return "fragment", "it expects a device or an argument that is not there"
    return None
