import os

import pytest

from bot.errors import ReprobotError
from bot.repro.environments.environment_cache import EnvironmentCache, size_cap
from bot.repro.environments.spec import EnvironmentSpec, EnvironmentUnavailable
from bot.repro.runs import Limits, Program


@pytest.fixture
def build(lab, index):
    index.publish("base", "1.0", "2024-01-01", files={"base/data": "x" * 100_000})
    for version in "123":
        index.publish("gadget", version, "2024-06-01", ["base"], files={"data": "x" * 1_000_000})
    return lambda version: lab.environment(EnvironmentSpec("gadget", version, "3.12"))


def age(environment, last_used):
    os.utime(environment.site_packages.parent, (last_used, last_used))


def test_the_least_recently_used_goes_and_what_it_lent_stays(lab, build, monkeypatch):
    first, second = build("1"), build("2")
    age(first, 1)
    age(second, 2)
    monkeypatch.setenv("REPROBOT_CACHE_GB", "0.0025")
    build("3")
    assert not first.site_packages.exists()
    assert lab.run(second, Program("import base"), Limits()).outcome == "passed"
    assert 2_100_000 < lab.health().cache_bytes < 2_200_000


def test_environments_in_use_or_just_handed_out_are_spared(lab, build, cache):
    running, just_built = build("1"), build("2")
    with lab.warm(running, Limits()):
        age(running, 1)
        EnvironmentCache(cache).evict(cap=0)
    assert running.site_packages.exists()
    assert just_built.site_packages.exists()


def test_an_evicted_environment_is_built_again(lab, build, cache):
    environment = build("1")
    age(environment, 1)
    EnvironmentCache(cache).evict(cap=0)
    with pytest.raises(EnvironmentUnavailable, match="removed from the cache"):
        lab.run(environment, Program(""), Limits())
    assert lab.run(build("1"), Program("import gadget"), Limits()).outcome == "passed"


def test_what_a_killed_process_left_is_cleared_but_live_work_is_not(cache):
    abandoned = cache.folder("scratch", "abandoned")
    with cache.scratch() as live:
        EnvironmentCache(cache).evict(cap=0)
        assert live.exists()
    assert not abandoned.exists()


@pytest.mark.parametrize("setting", ["lots", "-1", "nan", "inf"])
def test_a_bad_cap_is_named(monkeypatch, setting):
    monkeypatch.setenv("REPROBOT_CACHE_GB", setting)
    with pytest.raises(ReprobotError, match="REPROBOT_CACHE_GB must be a positive number"):
        size_cap()
