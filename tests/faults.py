"""Faults of the machine, for tests and benchmarks. Each touches only what it is given."""

import contextlib
import struct
import threading

import psutil
import psycopg

_REFUSE = """
CREATE FUNCTION disk_is_full() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE EXCEPTION 'could not extend file: No space left on device'
   USING ERRCODE = 'disk_full'; END $$
"""
_TABLES = "SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('public', 'dbos')"


@contextlib.contextmanager
def disk_full(*pids):
    """No write to any file succeeds in these processes or their children."""
    parents = [psutil.Process(pid) for pid in pids]

    def limit(size):
        for process in [p for parent in parents for p in (parent, *parent.children(True))]:
            with contextlib.suppress(psutil.Error, OSError):
                process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    limit(0)
    try:
        yield
    finally:
        limit(psutil.RLIM_INFINITY)


@contextlib.contextmanager
def postgres_disk_full(url):
    """Every write fails with the error that PostgreSQL gives for a full disk."""
    with psycopg.connect(url, autocommit=True) as connection:
        tables = [f'{schema}."{name}"' for schema, name in connection.execute(_TABLES)]
        connection.execute(_REFUSE)
        for table in tables:
            connection.execute(
                f"CREATE TRIGGER full_disk BEFORE INSERT OR UPDATE OR DELETE ON {table}"
                " EXECUTE FUNCTION disk_is_full()"
            )
        try:
            yield
        finally:
            for table in tables:
                connection.execute(f"DROP TRIGGER full_disk ON {table}")
            connection.execute("DROP FUNCTION disk_is_full")


def damage(db, path, table="issues"):
    """Overwrites the first page of a table, once everything is in the file itself."""
    with db.begin() as connection:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        root = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        page = connection.exec_driver_sql(root, (table,)).scalar_one()
    db.engine.dispose()  # closing another handle on the file would drop this process's locks
    with path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)


_CLOCK = """
import mmap, struct, time
with open({path!r}, "rb") as file:
    error = mmap.mmap(file.fileno(), 8, access=mmap.ACCESS_READ)
real = time.time_ns
time.time_ns = lambda: real() + struct.unpack("q", error)[0] * 10**9
time.time = lambda: time.time_ns() / 1e9
"""


class Clock:
    """The wall clock of every Python process that is started with `variables`."""

    def __init__(self, folder):
        folder.mkdir()
        self._path, self.variables = folder / "error", {"PYTHONPATH": str(folder)}
        self._path.write_bytes(bytes(8))
        (folder / "sitecustomize.py").write_text(_CLOCK.format(path=str(self._path)))

    @contextlib.contextmanager
    def ahead(self, seconds):
        with self._path.open("r+b", buffering=0) as file:
            file.write(struct.pack("q", seconds))
            try:
                yield
            finally:
                file.seek(0)
                file.write(bytes(8))


@contextlib.contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
