import os

import pytest
from flask import Flask
from hypothesis import HealthCheck, settings
from jinja2 import FileSystemBytecodeCache

from tests.markers import mark

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    mark(item)


@pytest.fixture(scope="session", autouse=True)
def shared_by_all_apps(tmp_path_factory):
    """Each test has its own app, which would compile every template and look for a proxy."""
    compiled = FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))
    direct = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Flask, "jinja_options", {"bytecode_cache": compiled})
        patch.setenv("no_proxy", direct if direct == "*" else f"127.0.0.1,{direct}".rstrip(","))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty state folder, and none of the developer's own settings but the cache."""
    for name in list(os.environ):
        if name.startswith(("REPROBOT_", "GITHUB_")) and name != "REPROBOT_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("REPROBOT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
