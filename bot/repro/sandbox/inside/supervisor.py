"""Process 1 of the sandbox: forks a child for each script, and reports how it ended.

It talks to the host in JSON lines over a socket that the child does not inherit. As process 1 it
can't be killed from inside, it tells a signal from an exit status, and it can end every process
that a script leaves behind.
"""

# Importing pathlib, typing or contextlib would slow every run.
# ruff: noqa: PTH123

import ctypes
import faulthandler
import gc
import json
import mmap
import os
import resource
import select
import signal
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bot.repro.sandbox.inside import script_runner, statement_watcher
else:
    import script_runner
    import statement_watcher

PR_SET_DUMPABLE = 4
RECORD_BYTES = 4 << 20
STACK_DESCRIPTOR = 900  # out of the way of the script's own files
SCRATCH_FOLDERS = ("/tmp", "/dev/shm")
MOST_FILES = 50000
SHOW_STACK = signal.SIGRTMAX - 1


def main(channel: int) -> int:
    """Returns only in a child, with the script's exit status."""
    set_dumpable(False)  # closes /proc/1/fd and /proc/1/mem to the script
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.set_inheritable(channel, False)
    settings = receive(channel)
    apply_limits(settings)
    for name in settings["preload"]:
        __import__(name)
    if settings["preload"] and hasattr(gc, "freeze"):
        gc.freeze()
    send(channel, {"ready": True})
    while True:
        request = receive(channel)
        if "script" not in request:
            continue  # a request to stop that crossed with the result
        empty_scratch_folders()
        record, log = mmap.mmap(-1, RECORD_BYTES), mmap.mmap(-1, RECORD_BYTES)
        stack_reader, stack_writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        child = os.fork()
        if child == 0:
            os.close(channel)
            os.close(stack_reader)
            become_script(stack_writer)
            status = script_runner.run_script(request, record, log)
            if settings["preload"]:
                script_runner.exit_without_teardown(status)
            return status
        os.close(stack_writer)
        result = supervise(child, channel)
        result["stack"] = os.read(stack_reader, 65536).decode("utf-8", "replace")
        result["raised"] = written_to(record)
        clock, result["trace"] = split_log(written_to(log))
        result["idle"] = time.monotonic() - clock if clock else 0
        os.close(stack_reader)
        record.close()
        log.close()
        send(channel, result)


def written_to(record: mmap.mmap) -> str:
    return record[: max(record.find(b"\0"), 0)].decode("ascii", "ignore")


def split_log(log: str) -> "tuple[int, str]":
    seconds = log[: statement_watcher.CLOCK_BYTES].strip().partition(".")[0]
    return int(seconds) if seconds.isdigit() else 0, log[statement_watcher.CLOCK_BYTES :]


def set_dumpable(dumpable: bool) -> None:
    ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, int(dumpable), 0, 0, 0)


def receive(channel: int) -> "dict[str, Any]":
    """Reads one message, which follows its length in ten digits."""
    message: dict[str, Any] = json.loads(read_exactly(channel, int(read_exactly(channel, 10))))
    return message


def read_exactly(channel: int, size: int) -> bytes:
    data = b""
    while len(data) < size:
        more = os.read(channel, size - len(data))
        if not more:
            os._exit(0)
        data += more
    return data


def send(channel: int, message: "dict[str, Any]") -> None:
    data = json.dumps(message).encode() + b"\n"
    while data:
        data = data[os.write(channel, data) :]


def apply_limits(settings: "dict[str, Any]") -> None:
    os.sched_setaffinity(0, settings["cores"])
    for name, wanted in settings["rlimits"].items():
        kind = getattr(resource, name)
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def become_script(stack_writer: int) -> None:
    set_dumpable(True)
    try:
        with open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")  # if the machine runs short, the kernel picks the script
    except OSError:
        pass
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(stack_writer, STACK_DESCRIPTOR, inheritable=False)
    os.close(stack_writer)
    faulthandler.enable(STACK_DESCRIPTOR)
    faulthandler.register(SHOW_STACK, STACK_DESCRIPTOR)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()  # or every child would draw the same numbers


def supervise(child: int, channel: int) -> "dict[str, Any]":
    wakeup, wakeup_writer = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(wakeup_writer)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    status = reap(child)
    while status is None and not disk_is_full():
        ready = select.select([channel, wakeup], [], [], 0.1)[0]
        if wakeup in ready:
            os.read(wakeup, 4096)
        if channel in ready:
            if receive(channel)["show_stack"]:
                os.kill(child, SHOW_STACK)
                select.select([], [], [], 0.3)
            break
        status = reap(child)
    full = disk_is_full()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.set_wakeup_fd(-1)
    os.close(wakeup)
    os.close(wakeup_writer)
    end_all_processes()
    return {"status": status, "disk_full": full}


def reap(child: int) -> "int | None":
    """Collects orphans too. Returns the child's wait status once it has ended."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == child:
            return status
        if pid == 0:
            return None


def end_all_processes() -> None:
    if os.getpid() != 1:
        raise RuntimeError("not in a sandbox")
    try:
        os.kill(-1, signal.SIGKILL)
        while True:
            os.waitpid(-1, 0)
    except (ProcessLookupError, ChildProcessError):
        pass


def disk_is_full() -> bool:
    usages = [os.statvfs(folder) for folder in SCRATCH_FOLDERS]
    return any(not usage.f_bavail or usage.f_files - usage.f_ffree > MOST_FILES for usage in usages)


def empty_scratch_folders() -> None:
    for folder in SCRATCH_FOLDERS:
        for entry in list(os.scandir(folder)):
            if entry.is_dir(follow_symlinks=False):
                __import__("shutil").rmtree(entry.path)
            else:
                os.unlink(entry.path)  # noqa: PTH108
    os.mkdir(os.environ["HOME"])  # noqa: PTH102


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("This runs only as the first process of a sandbox.")
    sys.exit(main(int(sys.argv[1])))
