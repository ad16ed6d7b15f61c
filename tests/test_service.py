"""The systemd unit."""

import configparser
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

UNIT = Path(__file__).parent.parent / "deploy/reprobot.service"
COVERING = ("ProcSubset", "ProtectHostname", "ProtectKernelLogs", "ProtectKernelTunables")
FORBIDDING = ("RestrictNamespaces", "PrivateUsers", "SystemCallFilter", "MemoryDenyWriteExecute")

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")


def service():
    unit = configparser.RawConfigParser()
    unit.read(UNIT)
    return unit["Service"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_nothing_wrong(tmp_path):
    installed = UNIT.read_text().replace("/opt/reprobot/bin/reprobot", sys.executable)
    (tmp_path / UNIT.name).write_text(installed)
    verify = ["systemd-analyze", "verify", "--man=no", tmp_path / UNIT.name]
    done = subprocess.run(verify, capture_output=True, text=True, check=False)
    assert (done.returncode, UNIT.name in done.stderr) == (0, False), done.stderr


def test_it_sets_nothing_that_the_sandbox_cannot_start_under():
    assert [name for name in (*COVERING, *FORBIDDING) if name in service()] == []
    assert "AF_NETLINK" in service()["RestrictAddressFamilies"]
