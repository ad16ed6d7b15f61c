import subprocess
import sys
from dataclasses import replace

import pytest

from bot.repro.lab import Lab, SandboxUnavailable
from bot.repro.sandbox import bubblewrap
from bot.repro.sandbox.bubblewrap import Mount
from bot.repro.sandbox.canaries import prove


def test_a_sandbox_that_shares_the_network_is_refused(sandbox, layout, monkeypatch):
    monkeypatch.setattr(bubblewrap, "_ISOLATION", (*bubblewrap._ISOLATION, "--share-net"))
    with pytest.raises(SandboxUnavailable, match="reaches the host's network"):
        prove(sandbox, layout)


def test_a_sandbox_that_shows_our_files_is_refused(sandbox, layout):
    scratch = sandbox.cache.folder("scratch")
    if scratch.is_relative_to("/tmp"):
        pytest.skip("the sandbox empties its /tmp, so this cache can't be shown at its own path")
    with pytest.raises(SandboxUnavailable, match="sees the host's files"):
        prove(sandbox, replace(layout, mounts=(Mount(scratch, str(scratch)),)))


def test_a_machine_that_denies_namespaces_is_told_what_to_do(sandbox, layout):
    with sandbox.cache.scratch() as folder:
        denied = folder / "bwrap"
        denied.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: denied' >&2; exit 1")
        denied.chmod(0o755)
        with pytest.raises(SandboxUnavailable, match=r"uid map: denied.*user namespaces"):
            prove(replace(sandbox, bubblewrap=denied), layout)


def test_a_cache_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "REPROBOT_CACHE" in Lab(tmp_path / "file" / "cache").health().sandbox_problem


@pytest.mark.parametrize(("platform", "name"), [("darwin", "macOS"), ("win32", "Windows")])
def test_other_systems_are_told_what_is_off(monkeypatch, tmp_path, platform, name):
    lab = Lab(tmp_path)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(
        SandboxUnavailable, match=f"this is {name}. Running code from issues is off"
    ):
        lab.check()


def test_the_lab_imports_without_the_modules_that_only_linux_has():
    script = """if True:
        import sys
        import bot.repro.lab
        for name in [name for name in sys.modules if name.startswith("bot.")]:
            del sys.modules[name]
        sys.platform = "win32"
        sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "rattler"]))
        import bot.repro.lab
    """
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
