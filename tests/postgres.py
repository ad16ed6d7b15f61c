"""A real PostgreSQL on loopback. Import `postgres_server` and a URL fixture into a conftest."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import pytest

from tests.tools import conda_programs

NOBODY = 65534


def _installed():
    on_path = [Path(found).resolve().parent] if (found := shutil.which("postgres")) else []
    folders = [*on_path, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)]
    return next((folder for folder in folders if (folder / "initdb").exists()), None)


def _fetched():
    folder = Path(tempfile.gettempdir()) / f"reprobot-postgres-{os.getuid()}"  # not in root's home
    return conda_programs("postgresql 16.*", folder)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextlib.contextmanager
def running_postgres(binaries=None):
    """Yields the address of a new server, without a database name."""
    binaries = binaries or _installed() or _fetched()
    with tempfile.TemporaryDirectory(prefix="reprobot-pg-") as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "env": {"LC_ALL": "C"}}
        if os.getuid() == 0:  # PostgreSQL refuses to run as root
            os.chown(folder, NOBODY, NOBODY)
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        create = ["-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([binaries / "initdb", *create], check=True, **options)
        port = free_port()
        serve = ["-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F", "-N", "200"]
        server = subprocess.Popen(
            [binaries / "postgres", *serve], stderr=subprocess.DEVNULL, **options
        )
        try:
            address = f"postgresql://postgres@127.0.0.1:{port}"
            _wait_for(address, server)
            yield address
        finally:
            server.send_signal(signal.SIGQUIT)
            server.wait()


def _wait_for(address, server):
    while True:
        try:
            psycopg.connect(address).close()
            return
        except psycopg.OperationalError:
            if server.poll() is not None:
                raise
            time.sleep(0.1)


def new_database(address):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(address, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{address}/{name}"


@pytest.fixture(scope="session")
def postgres_server():
    if sys.platform != "linux" and not _installed():
        pytest.skip("no PostgreSQL is installed, and one is fetched only on Linux")
    with running_postgres() as address:
        yield address


@pytest.fixture
def postgres_url(postgres_server):
    """An empty database."""
    return new_database(postgres_server)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind in turn."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'reprobot.db'}"
    return new_database(request.getfixturevalue("postgres_server"))
