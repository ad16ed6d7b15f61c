"""A made-up library, `edition`, that has had each kind of change, and a way to report on it."""

from packaging.version import Version

from bot.config import Config, Stages
from bot.triage.assess import assess
from bot.triage.values import Project
from classifiers.thread import Comment, Thread
from tests.bot.repro.verdicts.traces import fence
from tests.stub_lab import StubLab

RELEASES = {
    "19.0": "2019-01-20",
    "19.2": "2019-09-18",
    "20.0": "2020-01-06",
    "21.0": "2021-07-03",
    "21.3": "2021-11-18",
    "22.0": "2022-12-07",
    "23.1": "2023-04-12",
    "23.2": "2023-10-01",
}
_VERSION = """\
class InvalidVersion(ValueError):
    pass


class Version:
    def __init__(self, text):
        if not text[:1].isdigit():
            raise InvalidVersion(f"Invalid version: {text!r}")
        self.release = tuple(map(int, text.partition("rc")[0].split(".")))
"""
_MAJOR = "        self.major = self.release[0]\n"
_LENIENT = """

class LegacyVersion(str):
    def __new__(cls, text):
        return super().__new__(cls, text)


def parse(version):
    return LegacyVersion(version)
"""
_STRICT = "\n\ndef parse(version):\n    return Version(version)\n"
_MARKERS = """\
class UndefinedEnvironmentName(ValueError):
    pass


class Marker:
    def __init__(self, text):
        self.text = text

    def evaluate(self):
        if {lacks_extra}:
            raise UndefinedEnvironmentName("'extra' does not exist in evaluation environment.")
        return False
"""
_REQUIREMENTS = """\
from dataclasses import dataclass


@dataclass(eq={equal})
class Requirement:
    text: str
"""


def edition_lab():
    """20.0 added `major`. 22.0 made `parse` strict, removed LegacyVersion, and mended the rest."""
    lab = StubLab()
    for version, day in RELEASES.items():
        has_major, is_new = (Version(version) >= Version(since) for since in ("20", "22"))
        modules = {
            "__init__": "",
            "version": _VERSION + _MAJOR * has_major + (_STRICT if is_new else _LENIENT),
            "markers": _MARKERS.format(lacks_extra=not is_new),
            "requirements": _REQUIREMENTS.format(equal=is_new),
        }
        files = {f"edition/{name}.py": source for name, source in modules.items()}
        lab.publish("edition", version, day, files=files)
    return lab


def raised(error):
    return fence(
        f'Traceback (most recent call last):\n  File "go.py", line 3, in <module>\n{error}'
    )


def assessed(
    knowledge,
    body,
    *comments,
    version,
    package="edition",
    title="It goes wrong",
    bisect=False,
    created_at=None,
    **settings,
):
    said = f", {package} {version}" if version else ""
    body = f"### Issue type\n\nBug\n\n### What\n\nPython 3.11{said}.\n{body}"
    posts = (
        c if isinstance(c, Comment) else Comment(c, f"user{n}") for n, c in enumerate(comments)
    )
    thread = Thread("o/r", 7, title, body, "ann", tuple(posts), created_at=created_at)
    config = Config(package=package, stages=Stages(bisect=bisect), **settings)
    return assess(thread, Project(config), knowledge)
