"""What the index says during an outage is not remembered."""

import os

import pytest

from bot.repro.environments import index as module
from bot.repro.environments.index import Index, IndexUnavailable
from bot.repro.environments.uv import Uv
from bot.repro.sandbox.cache import Cache

SIGN_IN_PAGE = [{"url": "/login", "filename": "Sign in"}]


@pytest.fixture
def versions(index, tmp_path):
    cache = Cache(tmp_path)
    client = Index(cache, Uv(cache))
    return lambda: [str(release.version) for release in client.releases("gears")]


def test_a_page_that_lists_no_files_is_an_outage(index, versions):
    index.html, index.projects["gears"] = True, SIGN_IN_PAGE
    with pytest.raises(IndexUnavailable):
        versions()
    del index.projects["gears"]
    index.publish("gears", "1.0", "2024-01-01")
    assert versions() == ["1.0"]


def test_not_found_is_asked_again(index, versions):
    assert versions() == []
    index.publish("gears", "1.0", "2024-01-01")
    assert versions() == ["1.0"]


@pytest.mark.parametrize("page", [None, SIGN_IN_PAGE])
def test_an_old_answer_stands_in_until_the_index_is_back(index, tmp_path, monkeypatch, page):
    monkeypatch.setattr(module, "STALE_SECONDS", 0)
    cache, index.html = Cache(tmp_path), True
    index.publish("gears", "1.0", "2024-01-01")
    Index(cache, Uv(cache)).releases("gears")
    os.utime(*cache.path("index").iterdir(), (0, 0))
    client, real = Index(cache, Uv(cache)), index.projects.pop("gears")
    index.projects |= {"gears": page} if page else {}
    assert len(client.releases("gears")) == 1
    index.projects["gears"] = real
    index.publish("gears", "2.0", "2024-02-01")
    assert len(client.releases("gears")) == 2
