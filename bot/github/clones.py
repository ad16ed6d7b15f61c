"""The App's own bare clones: fetched from GitHub, and copied between machines as packs."""

import os
import subprocess
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from bot.errors import ReprobotError

_SECONDS = 1800


class CloneError(ReprobotError):
    """git failed, or is not installed."""


@dataclass(frozen=True)
class BareClone:
    path: Path

    @property
    def exists(self) -> bool:
        return (self.path / "HEAD").exists() and bool(self.refs())

    def fetch(self, url: str, token: str | None, branch: str, more: Sequence[str] = ()) -> None:
        """Fetches the default branch, the tags, and those of `more` refs that the server has.

        The token is never stored.
        """
        self._create()
        settings = {"http.followRedirects": "false", "credential.helper": ""}
        if token:
            login = b64encode(f"x-access-token:{token}".encode()).decode()
            settings["http.extraHeader"] = f"Authorization: Basic {login}"
        if bundle := os.environ.get("REQUESTS_CA_BUNDLE"):
            settings["http.sslCAInfo"] = bundle
        listed = self._git("ls-remote", url, *more, settings=settings).split() if more else []
        refs = dict.fromkeys(
            [f"refs/heads/{branch}", "refs/tags/*", *(r for r in more if r in listed)]
        )
        options = "--quiet", "--prune", "--no-tags", "--no-write-fetch-head"
        self._git("fetch", *options, url, *(f"+{ref}:{ref}" for ref in refs), settings=settings)
        self._git("symbolic-ref", "HEAD", f"refs/heads/{branch}")

    def refs(self) -> dict[str, str]:
        lines = self._git("for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        return dict(line.split() for line in lines)

    def write_pack(self, known: Iterable[str], file: IO[bytes]) -> None:
        """Writes a git pack of everything that a clone with the `known` objects lacks."""
        lines = [*self.refs().values(), *(f"^{name}" for name in known)]
        self._git("pack-objects", "--quiet", "--revs", "--stdout", given=lines, output=file)

    def add_pack(self, file: IO[bytes], refs: Mapping[str, str], branch: str) -> None:
        self._create()
        self._git("index-pack", "--stdin", source=file)
        self._git("update-ref", "--stdin", given=[f"delete {r}" for r in self.refs().keys() - refs])
        self._git("update-ref", "--stdin", given=[f"update {r} {to}" for r, to in refs.items()])
        self._git("symbolic-ref", "HEAD", f"refs/heads/{branch}")
        self._git("gc", "--auto", "--quiet")

    def _create(self) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._git("init", "--bare", "--quiet", "--template=", "--object-format=sha1")

    def _git(
        self,
        *arguments: str,
        settings: Mapping[str, str] | None = None,
        given: Sequence[str] = (),
        source: IO[bytes] | None = None,
        output: IO[bytes] | None = None,
    ) -> str:
        variables = {k: v for k, v in os.environ.items() if k[:4] != "GIT_" or "_SSL_" in k}
        variables |= {"GIT_DIR": str(self.path), "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        # As variables, so that the token doesn't show in the process list.
        pairs = {"gc.autoDetach": "false", **(settings or {})}
        variables["GIT_CONFIG_COUNT"] = str(len(pairs))
        for place, (key, value) in enumerate(pairs.items()):
            variables |= {f"GIT_CONFIG_KEY_{place}": key, f"GIT_CONFIG_VALUE_{place}": value}
        try:
            done = subprocess.run(
                ["git", *arguments],
                input=None if source else "".join(f"{line}\n" for line in given).encode(),
                stdin=source,
                stdout=output or subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=variables,
                timeout=_SECONDS,
            )
        except FileNotFoundError:
            raise CloneError("git is not installed") from None
        except subprocess.TimeoutExpired:
            raise CloneError(f"git took over {_SECONDS // 60} minutes") from None
        if done.returncode:
            complaint = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
            raise CloneError(complaint.removeprefix("fatal: ")[:300])
        return (done.stdout or b"").decode("utf-8", "replace")
