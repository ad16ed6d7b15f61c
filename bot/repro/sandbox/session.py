"""The host's end of one running sandbox."""

import json
import os
import random
import selectors
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import ValidationError

from bot.repro.runs import Limits, Outcome, Program, Run
from bot.repro.sandbox.bubblewrap import DISK_MB
from bot.repro.sandbox.errors import SandboxUnavailable
from bot.repro.sandbox.meter import MOST_TASKS, Meter
from bot.repro.sandbox.results import OUTPUT_MB, SCRIPT, SCRIPT_NAME, Ending, Output, conclude
from bot.repro.sandbox.staging import relative_path, stage_checkout
from bot.repro.sandbox.traces import with_trace

Stop = Callable[[], bool]  # asked during a run; True ends it

MOST_CORES = 4
_SAMPLE_SECONDS = 0.1
_SECONDS_TO_STOP = 5
_REPLY_BYTES = 16 << 20


class Session:
    def __init__(
        self,
        process: subprocess.Popen[bytes],
        channel: socket.socket,
        stage: Path,
        site_packages: str,
        limits: Limits,
    ) -> None:
        assert process.stdout and process.stderr
        self._process = process
        self._channel = channel
        self._stage = stage
        self._site_packages = site_packages
        self._limits = limits
        self._streams = (process.stdout.fileno(), process.stderr.fileno())
        self._output = {stream: Output() for stream in self._streams}
        self._selector = selectors.PollSelector()
        for stream in self._streams:
            os.set_blocking(stream, False)
            self._selector.register(stream, selectors.EVENT_READ)
        self._selector.register(channel, selectors.EVENT_READ)
        channel.settimeout(60)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def prepare(self, preload: Sequence[str]) -> None:
        """Sets the limits and imports `preload`. Raises if the sandbox does not come up."""
        cores = sorted(os.sched_getaffinity(0))
        rlimits = {
            "RLIMIT_CORE": 0,
            "RLIMIT_NOFILE": 1024,
            "RLIMIT_FSIZE": DISK_MB << 20,
            # Backstops between the meter's readings. Libraries reserve more than they touch.
            "RLIMIT_NPROC": MOST_TASKS + 32,
            "RLIMIT_DATA": (2 * self._limits.memory_mb + 2048) << 20,
        }
        chosen = random.SystemRandom().sample(cores, min(len(cores), MOST_CORES))
        self._send({"preload": list(preload), "cores": chosen, "rlimits": rlimits})
        patient = Limits(max(self._limits.seconds, 60), self._limits.memory_mb)
        reply, limit = self._await_reply(Meter(self._process.pid, patient))
        if not reply or limit:
            cause = limit or self._output[self._streams[1]].text().strip()[-400:]
            raise SandboxUnavailable(f"The sandbox did not start: {cause}")

    def run(self, program: Program, stop: Stop | None = None) -> Run:
        files = {str(relative_path(name)): text for name, text in program.helpers.items()}
        request = {
            "script": SCRIPT,
            "files": {**files, SCRIPT_NAME: program.script},
            "arguments": program.arguments,
            "watch": asdict(program.watch) if program.watch else None,
            "import_paths": stage_checkout(self._stage, program.checkout, program.checkout_edits),
        }
        self._output = {stream: Output() for stream in self._streams}
        meter = Meter(self._process.pid, self._limits)
        self._send(request)
        reply, limit = self._await_reply(meter, stop)
        try:
            ending = Ending.model_validate_json(reply)
        except ValidationError:
            self.kill()
            ending = Ending(status=None)
        stdout, stderr = (self._output[stream].text() for stream in self._streams)
        outcome: Outcome = "timed_out" if meter.out_of_time else "over_limit"
        limit = limit or "the sandbox itself was ended"
        run = Run(outcome, round(meter.seconds, 3), stdout, stderr, limit=limit)
        if program.watch:
            run = with_trace(run, program.script, ending, self._site_packages)
        return conclude(run, ending, self._site_packages, self._limits.memory_mb)

    def kill(self) -> None:
        """Ends every process in the sandbox, by ending its first."""
        self._process.kill()
        self._process.wait()

    def _send(self, message: object) -> None:
        data = json.dumps(message).encode()
        with suppress(OSError):  # a sandbox that has gone is noticed by its silence
            self._channel.sendall(b"%010d%s" % (len(data), data))

    def _await_reply(self, meter: Meter, stop: Stop | None = None) -> tuple[bytes, str | None]:
        """The supervisor's next line, empty if none came, and the limit that was passed."""
        reply = bytearray()
        limit = None
        next_check = time.monotonic() + _SAMPLE_SECONDS
        while not reply.endswith(b"\n") and len(reply) < _REPLY_BYTES:
            if not self._read(reply, next_check - time.monotonic()):
                break
            if time.monotonic() < next_check:
                continue
            if limit:
                break
            limit = meter.sample() or self._output_limit()
            if stop and not limit and stop():
                limit = "time for this report"
            if limit:
                self._send({"show_stack": meter.out_of_time})
            next_check = time.monotonic() + (_SECONDS_TO_STOP if limit else _SAMPLE_SECONDS)
        for stream in self._streams:
            self._collect(stream)
        return bytes(reply), limit

    def _read(self, reply: bytearray, seconds: float) -> bool:
        """Takes in whatever arrives. False once the supervisor has gone."""
        for key, _ in self._selector.select(max(seconds, 0)):
            if key.fd in self._streams:
                if not self._collect(key.fd):
                    self._selector.unregister(key.fd)
                continue
            try:
                data = self._channel.recv(1 << 20)
            except OSError:
                data = b""
            if not data:
                return False
            reply += data
        return True

    def _collect(self, stream: int) -> bool:
        """Reads as much as a pipe can hold. False at its end."""
        try:
            data = os.read(stream, 1 << 20)
        except BlockingIOError:
            return True
        self._output[stream].add(data)
        return bool(data)

    def _output_limit(self) -> str | None:
        written = sum(output.size for output in self._output.values())
        return f"{OUTPUT_MB} MB of output" if written > OUTPUT_MB << 20 else None
