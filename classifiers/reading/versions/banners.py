"""The ways in which Python prints its own version, whose other numbers are nobody's."""

import re

_SPELLED_OUT = re.compile(
    r"(?:sys\.)?version_info\(major=(\d), minor=(\d+), micro=(\d+)"
    r"|requires-python = \"==(\d)\.(\d+)(?:\.(\d+))?"
)
# As in `sys.version`: "3.9.1 | packaged by X | (tags/v3.9.1:1e5d33e, Dec  7 2020, 17:08:21) [MSC]"
_BANNER = re.compile(
    r"([23](?<![\w.][23])\.\d\d?\.\d\d?\w{0,4})\+? (?:\|[^|]{0,60}\| )?"
    r"\([^()]{0,60}, [A-Z][a-z]{2} +\d\d? \d{4}[^()]{0,20}\)(?: {0,4}\[[^\]]{0,80}\])?"
)


def with_plain_python(line: str) -> str:
    """The line with any of them put as "Python 3.9.1"."""
    if "major=" in line or "requires-python" in line:
        line = _SPELLED_OUT.sub(lambda m: f"Python {'.'.join(filter(None, m.groups()))} ", line)
    return _BANNER.sub(_plain_banner, line) if ", " in line else line


def _plain_banner(found: re.Match[str]) -> str:
    named = "python" in found.string[max(found.start() - 30, 0) : found.start()].lower()
    return found[1] if named else f"Python {found[1]}"
