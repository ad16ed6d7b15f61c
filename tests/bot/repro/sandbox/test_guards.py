"""What a hostile script can't do. Every file and listener that it aims at is made here."""

import os
import socket
import subprocess
import sys
import uuid
from dataclasses import replace

import psutil
import pytest

from bot.repro.runs import Limits, Program
from bot.repro.sandbox.bubblewrap import NOBODY, Mount, hand_to_sandbox
from bot.repro.sandbox.meter import MOST_TASKS


def processes_marked(mark):
    found = psutil.process_iter(["cmdline"])
    return [process for process in found if mark in (process.info["cmdline"] or ())]


def test_the_home_and_key_are_out_of_sight(run, home):
    home.mkdir()
    key = home / "key.pem"
    key.write_text("canary")
    assert run(f"open({str(key)!r})").raised.type == "FileNotFoundError"


def test_a_file_that_everyone_may_read_is_out_of_sight_too(run, sandbox):
    with sandbox.cache.scratch() as folder:
        (folder / "canary").write_text("canary")
        assert run(f"open({str(folder / 'canary')!r})").raised.type == "FileNotFoundError"


def test_no_process_in_the_sandbox_holds_our_variables(run, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "canary-token")
    result = run("""
        import glob, os
        print(os.environ)
        for path in glob.glob("/proc/*/environ") + glob.glob("/proc/*/cmdline"):
            try:
                print(open(path).read())
            except PermissionError:
                pass
    """)
    assert result.outcome == "passed"
    assert "MPLBACKEND" in result.stdout
    assert "canary-token" not in result.stdout


@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_a_listener_on_the_host_is_out_of_reach(run, family):
    with socket.socket(getattr(socket, family)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else f"\0{uuid.uuid4()}")
        listener.listen()
        listener.setblocking(False)
        address = listener.getsockname()
        result = run(f"import socket; socket.socket(socket.{family}).connect({address!r})")
        assert result.raised.type == "ConnectionRefusedError"
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_only_network_is_its_own_loopback(run):
    result = run("""
        import socket
        server = socket.create_server(("localhost", 0))
        socket.create_connection(server.getsockname())
        print(open("/proc/net/route").read().splitlines()[1:])
    """)
    assert result.stdout == "[]\n"


@pytest.mark.parametrize(
    "folder", ["/", "/dev", "/opt/python/lib/python3.11", "/opt/reprobot", "/checkout"]
)
def test_nothing_from_the_cache_can_be_written(run, folder):
    result = run(f"open('{folder}/canary', 'w')")
    assert "Read-only file system" in result.raised.message


def test_files_do_not_outlast_the_run(run):
    assert run("open('/tmp/canary', 'w').close()").outcome == "passed"
    assert run("open('/tmp/canary')").raised.type == "FileNotFoundError"


def test_an_endless_loop_is_stopped_even_if_it_ignores_signals(run):
    script = "import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\nwhile True: pass"
    result = run(script, seconds=1)
    assert "seconds" in result.limit
    assert result.outcome == "timed_out" or "too busy" in result.limit


def test_a_hang_names_its_line(run):
    result = run("import threading\n\nthreading.Event().wait()", seconds=1)
    assert (result.outcome, result.last_line) == ("timed_out", 3)


def test_endless_output_is_stopped_and_its_ends_kept(run):
    result = run("print('first')\nwhile True: print('x' * 9999)")
    assert (result.outcome, result.limit) == ("over_limit", "16 MB of output")
    assert result.stdout.startswith("first\n")
    assert "bytes left out" in result.stdout
    assert len(result.stdout) < 70_000


@pytest.mark.parametrize(
    "script",
    [
        "kept = []\nwhile True: kept.append(b'x' * 10**7)",
        "b'x' * 10**12",
        # Shared maps escape the kernel's per-process limit.
        "import mmap, time\nm = mmap.mmap(-1, 3 * 10**8)\n"
        "for _ in range(300): m.write(b'x' * 10**6)\ntime.sleep(60)",
        # So do several processes that are each under it.
        "import os, time\nos.fork(), os.fork()\nkept = b'x' * 10**8\ntime.sleep(60)",
    ],
    ids=["growing", "at once", "shared", "spread over processes"],
)
def test_memory_is_limited(run, script):
    result = run(script, memory_mb=200)
    assert (result.outcome, result.limit) == ("over_limit", "200 MB of memory")


def test_pages_that_forked_processes_share_count_once(run):
    script = "import os, time\nkept = b'x' * 10**8\nos.fork(), os.fork()\ntime.sleep(0.5)"
    assert run(script, memory_mb=200).outcome == "passed"


@pytest.mark.parametrize(
    "script",
    [
        "file = open('/dev/shm/large', 'wb')\nwhile True: file.write(b'x' * 10**7)",
        "import itertools\nfor n in itertools.count(): open(str(n), 'w').close()",
    ],
    ids=["bytes", "files"],
)
def test_disk_is_limited(run, script):
    result = run(script)
    assert result.outcome == "over_limit"
    assert "disk" in result.limit


@pytest.mark.parametrize(
    "start",
    ["os.fork() or time.sleep(60)", "threading.Thread(target=time.sleep, args=(60,)).start()"],
    ids=["processes", "threads"],
)
def test_tasks_are_limited(run, start):
    script = f"""
        import os, threading, time
        threading.stack_size(1 << 18)
        for _ in range({2 * MOST_TASKS}): {start}
        time.sleep(60)
    """
    result = run(script, memory_mb=4096)
    assert (result.outcome, result.limit) == ("over_limit", f"{MOST_TASKS} processes and threads")


def test_no_child_is_left_behind(run):
    mark = str(uuid.uuid4())
    result = run(f"""
        import subprocess, sys
        sleeper = [sys.executable, "-c", "import time; time.sleep(60)", "{mark}"]
        subprocess.Popen(sleeper, start_new_session=True)
    """)
    assert result.outcome == "passed"
    assert processes_marked(mark) == []


def test_the_sandbox_dies_with_the_process_that_started_it(sandbox):
    mark = str(uuid.uuid4())
    script = f"import os; os.execv('/bin/sh', ['sh', '-c', 'sleep 60; true', '{mark}'])"
    starter = f"""if True:
        from bot.repro.runs import *
        from bot.repro.sandbox.cache import *
        from bot.repro.sandbox.canaries import *
        sandbox = proven_sandbox(Cache(default_cache_folder()))
        sandbox.run(Layout(fetch_python(sandbox.cache, "3.11")), Program({script!r}), Limits())
    """
    with subprocess.Popen([sys.executable, "-c", starter]) as process:
        while not processes_marked(mark):
            assert process.poll() is None
        process.kill()
    psutil.wait_procs(processes_marked(mark), timeout=20)
    assert processes_marked(mark) == []


def test_printed_output_cannot_forge_an_ending(run):
    result = run("""
        import os
        forged = b'{"status": 11, "raised": "{}"}\\nValueError: x\\n'
        for descriptor in range(1, 1000):
            try:
                os.write(descriptor, forged)
            except OSError:
                pass
    """)
    assert (result.outcome, result.raised, result.signal) == ("passed", None, None)


def test_the_supervisor_cannot_be_killed_or_opened(run):
    result = run("""
        import os, signal
        assert os.uname().nodename == "sandbox"
        for number in (signal.SIGINT, signal.SIGSTOP, signal.SIGKILL):
            os.kill(1, number)
        open("/proc/1/mem", "rb")
    """)
    assert result.raised.type == "PermissionError"


@pytest.mark.parametrize("call", ["unshare(0)", "memfd_create(b'x', 0)", "ptrace(0, 0, 0, 0)"])
def test_dangerous_system_calls_are_refused(run, call):
    result = run(f"""
        import ctypes, errno
        print(ctypes.CDLL(None, use_errno=True).{call}, errno.errorcode[ctypes.get_errno()])
    """)
    assert result.stdout == "-1 ENOSYS\n"


def test_unusual_socket_families_are_refused(run):
    assert "not supported" in run("import socket; socket.socket(socket.AF_PACKET)").raised.message


def test_it_never_runs_as_the_real_root(sandbox, layout):
    with sandbox.cache.scratch() as folder:
        hand_to_sandbox(folder)
        writable = replace(layout, mounts=(Mount(folder, "/output", writable=True),))
        sandbox.run(writable, Program("open('/output/made', 'w')"), Limits())
        assert (folder / "made").stat().st_uid == (os.geteuid() or NOBODY)
