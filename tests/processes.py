"""Runs the `reprobot` command as a process of its own."""

import contextlib
import os
import re
import subprocess
import sys
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

COMMAND = [sys.executable, "-c", "from bot.cli.main import main; main()"]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {seconds} s")
        time.sleep(0.1)
    return result


@dataclass
class Running:
    process: subprocess.Popen
    log: Path

    @property
    def output(self):
        return self.log.read_text()

    def said(self, pattern):
        until(lambda: re.search(pattern, self.output) or self.process.poll() is not None)
        found = re.search(pattern, self.output)
        assert found, self.output
        return found[1]

    def kill(self):
        self.process.kill()
        self.process.wait()


def start(folder, *arguments, **variables):
    log = Path(folder) / f"{arguments[0]}-{uuid.uuid4().hex[:8]}.log"
    with log.open("w") as output:
        options = {"stdout": output, "stderr": output, "env": os.environ | variables}
        return Running(subprocess.Popen([*COMMAND, *arguments], **options), log)


@contextlib.contextmanager
def running(folder, *arguments, **variables):
    started = start(folder, *arguments, **variables)
    try:
        yield started
    except BaseException:
        print(started.output)
        raise
    finally:
        started.kill()
