"""The one fake GitHub: stateful, over HTTP on loopback, laid out like an Enterprise Server."""

from tests.fake_github.github import FakeGitHub
from tests.fake_github.model import BOT, Fault

__all__ = ["BOT", "FakeGitHub", "Fault"]
