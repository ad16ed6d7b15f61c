"""Calls uv, pointed at the package index that uv or pip is configured with."""

import configparser
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import platformdirs
from uv import find_uv_bin

from bot.repro.environments.spec import EnvironmentUnavailable, IndexUnavailable, TemporaryFailure
from bot.repro.sandbox.cache import Cache
from bot.repro.sandbox.conda import without_addresses

_SECONDS = 1800
_PASSING = re.compile(r"Failed to fetch|error sending request|HTTP status|timeout|os error")
# Other UV_ variables are meant for the operator's own projects, and would change what we resolve.
_CONNECTION_VARIABLES = (
    *("UV_INDEX", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX", "UV_CONFIG_FILE", "UV_NO_CONFIG"),
    *("UV_HTTP", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_INSECURE_HOST", "UV_KEYRING"),
    *("UV_OFFLINE", "UV_CONCURRENT"),
)


class UvError(EnvironmentUnavailable):
    def __init__(self, complaint: str) -> None:
        self.complaint = without_addresses(complaint)
        summary = self.complaint.partition("hint:")[0].removeprefix("error: ")
        super().__init__(summary.replace(" cause:", ":").strip()[:600])


class Uv:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    @cached_property
    def index_url(self) -> str:
        if configured := _configured_index():
            return configured
        for line in self.pip("compile", ["-", "--emit-index-url", "--no-header"]).splitlines():
            if line.startswith("--index-url "):
                return line.split()[1]
        raise EnvironmentUnavailable("Neither uv nor pip is configured with a package index.")

    def pip(
        self,
        verb: str,
        arguments: Sequence[str],
        lines: Sequence[str] = (),
        cache: Path | None = None,
    ) -> str:
        """Runs `uv pip`, which builds no source distribution and starts only our interpreter."""
        command = [find_uv_bin(), "pip", verb, *arguments, "--no-build", "--color=never"]
        command += ["--python", sys.executable, "--cache-dir", str(cache or self._cache.path("uv"))]
        try:
            done = subprocess.run(
                command,
                input="\n".join(lines),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                env=_variables(),
                cwd=self._cache.folder(),
                umask=0o022,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise IndexUnavailable("The package index took too long to answer.") from None
        if done.returncode:
            error = UvError(done.stderr[max(done.stderr.find("error:"), 0) :])
            if _PASSING.search(error.complaint):
                raise IndexUnavailable(f"Installing failed: {error}")
            if done.returncode < 0:
                raise TemporaryFailure(f"Installing failed: {error}")
            raise error
        return done.stdout

    def install(
        self, requirements: Sequence[str], python: str, target: Path, *options: str
    ) -> None:
        """Installs into `target`. Downloads are not cached, so removing it frees their space."""
        with self._cache.scratch() as downloads:
            arguments = ["-r", "-", "--target", str(target), f"--python-version={python}.99"]
            self.pip(
                "install", [*arguments, "--link-mode=hardlink", *options], requirements, downloads
            )


def certificate_file() -> str | None:
    return os.environ.get("SSL_CERT_FILE") or _pip_setting("cert")


def _variables() -> dict[str, str]:
    variables = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(_CONNECTION_VARIABLES)
        or not name.startswith(("UV_", "REPROBOT_", "GITHUB_", "VIRTUAL_ENV"))
    }
    # As variables, so that a password in the address doesn't show in the process list.
    ours = {"UV_DEFAULT_INDEX": _configured_index(), "SSL_CERT_FILE": certificate_file()}
    return variables | {name: value for name, value in ours.items() if value}


def _configured_index() -> str | None:
    own = os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL")
    return own or _pip_setting("index-url")


def _pip_setting(name: str) -> str | None:
    if value := os.environ.get("PIP_" + name.upper().replace("-", "_")):
        return value
    files = [
        platformdirs.site_config_path("pip") / "pip.conf",
        Path("/etc/pip.conf"),
        Path.home() / ".pip/pip.conf",
        platformdirs.user_config_path("pip") / "pip.conf",
        Path(sys.prefix, "pip.conf"),
        Path(os.environ.get("PIP_CONFIG_FILE", os.devnull)),
    ]
    settings = configparser.RawConfigParser()
    for file in files:
        with suppress(configparser.Error, UnicodeError):
            settings.read(file)
    values = (
        settings.get(section, key, fallback=None)
        for section in ("install", "global")
        for key in (name, name.replace("-", "_"))
    )
    return next(filter(None, values), None)
