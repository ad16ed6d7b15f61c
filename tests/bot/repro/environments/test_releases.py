import os
from datetime import date

import pytest
from packaging.tags import platform_tags

from bot.repro.environments.releases import File, pythons_to_try, releases_from
from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.environments.uv import Uv
from bot.repro.lab import Lab

HERE = next(tag for tag in platform_tags() if tag.startswith("manylinux"))


@pytest.fixture
def published(index):
    for version in ("1.9.0", "1.10.0rc1", "1.10.0", "1.10.1", "2.0.1", "2.1.0rc1"):
        index.publish("gadget", version, "2024-06-01")
    index.publish("gadget", "2.0.0", "2024-05-01", yanked=True)
    index.publish("gadget", "0.1", "2010-01-01", python="<3")


def test_releases_are_the_installable_finals_in_order(lab, published):
    assert lab.releases("Gadget") == ["1.9.0", "1.10.0", "1.10.1", "2.0.1"]
    assert lab.release_date("gadget", "1.10") == date(2024, 6, 1)
    assert lab.releases("absent") == lab.releases("../gadget") == []


@pytest.mark.parametrize(
    ("reported", "release"),
    [
        ("1.10", "1.10.0"),
        ("v1.10.1+cpu", "1.10.1"),
        ("1.10.0-rc1", "1.10.0rc1"),
        ("1.10.0rc2", "1.10.0"),
        ("2.0.0-dev20240301", "2.0.1"),
        ("2.2.0.dev1", "2.0.1"),
        ("2.0", "2.0.1"),
        ("2.0.0", "2.0.0"),
        ("1.x", "1.10.1"),
        ("1.10.7", None),
        ("0.1", None),
        ("latest", None),
    ],
)
def test_a_reported_version_stands_for_a_release(lab, published, reported, release):
    assert lab.resolve("gadget", reported) == release


def test_an_old_answer_serves_while_the_index_is_down(lab, index, cache, published):
    releases = lab.releases("gadget")
    os.utime(next(cache.path("index").iterdir()), (1, 1))
    index.down = True
    assert Lab(cache.root).releases("gadget") == releases
    with pytest.raises(EnvironmentUnavailable, match="no usable answer about other"):
        lab.releases("other")


def test_the_index_is_read_from_pips_or_uvs_configuration(index, cache, tmp_path, monkeypatch):
    monkeypatch.delenv("PIP_INDEX_URL")
    (tmp_path / "pip.conf").write_text(f"[install]\nindex-url = {index.url}/pip")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    assert Uv(cache).index_url == f"{index.url}/pip"
    monkeypatch.setenv("UV_DEFAULT_INDEX", f"{index.url}/uv")
    assert Uv(cache).index_url == f"{index.url}/uv"


def test_a_wheel_for_python_2_alone_does_not_hide_the_source():
    files = [File("gadget-1-py2-none-any.whl", ""), File("gadget-1.tar.gz", "")]
    assert releases_from(files)[0].installs_on("3.9")


@pytest.mark.parametrize(
    ("tags", "stated", "first"),
    [
        (["cp37-cp37m", "cp38-cp38"], "3.7.4", "3.7"),
        (["cp37-cp37m", "cp38-cp38"], "3.11", "3.8"),
        (["cp37-cp37m", "cp38-cp38"], "2.7", "3.7"),
        (["cp37-cp37m", "cp38-cp38", "cp39-cp39"], None, "3.8"),
        (["cp39-abi3"], "3.12", "3.12"),
        (["cp313-cp313t", "cp312-cp312"], "3.13", "3.12"),
    ],
)
def test_the_python_is_the_nearest_with_a_wheel(tags, stated, first):
    files = [File(f"gadget-1-{tag}-{HERE}.whl", "", uploaded=date(2020, 12, 1)) for tag in tags]
    files += [File("gadget-1-cp311-cp311-win_amd64.whl", ""), File("gadget-1.tar.gz", "")]
    [release] = releases_from([*files, File("gadget.exe", "")])
    assert pythons_to_try(release, stated)[0] == first
