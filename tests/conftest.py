import os

import pytest
from hypothesis import HealthCheck, settings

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


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty state folder, and none of the developer's own settings but the cache."""
    for name in list(os.environ):
        if name.startswith(("REPROBOT_", "GITHUB_")) and name != "REPROBOT_CACHE":
            monkeypatch.delenv(name)
    monkeypatch.setenv("REPROBOT_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
