"""Reads a git clone. No command here writes to it, reaches a remote or starts a hook or filter."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path

from bot.repro.environments.spec import EnvironmentUnavailable
from bot.repro.runs import CHECKOUT_MB

_SETTINGS = ("core.fsmonitor=false", "protocol.allow=never", "log.showSignature=false")
_SECONDS = 120


class GitError(EnvironmentUnavailable):
    """The clone lacks something, or git can't read it."""


@dataclass(frozen=True)
class Entry:
    """A commit, as the log gives it."""

    hash: str
    parents: tuple[str, ...]
    day: date
    message: str


class Clone:
    """A working copy or a bare repository."""

    def __init__(self, path: Path, last_day: date = date.max) -> None:
        self.path = path
        self._until = [] if last_day == date.max else [f"--until={last_day}T23:59:59Z"]

    def check(self) -> None:
        """Raises GitError unless this is the top folder of a clone that has a commit."""
        if not (self.path / ".git").exists() and not (self.path / "objects").is_dir():
            raise GitError("The checkout is not a git clone.")
        self._git("rev-parse", "--git-dir")
        if self.resolve("HEAD") is None:
            raise GitError("The clone has no commit.")

    def resolve(self, revision: str) -> str | None:
        arguments = "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"
        return self._text("rev-parse", *arguments, may_fail=True) or None

    @cached_property
    def head(self) -> str:
        """The checked-out commit, or its last first parent up to `last_day`."""
        if head := self._text("rev-list", "-1", "--first-parent", *self._until, "HEAD"):
            return head
        raise GitError("The clone has no commit by that day.")

    @cached_property
    def branch(self) -> str | None:
        return self._text("symbolic-ref", "--quiet", "--short", "HEAD", may_fail=True) or None

    @cached_property
    def is_shallow(self) -> bool:
        return self._text("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def tags(self) -> dict[str, str]:
        """The commit of each tag."""
        fields = "%(refname:strip=2) %(objectname) %(*objectname)"
        lines = self._text("for-each-ref", f"--format={fields}", "refs/tags").splitlines()
        return {words[0]: words[-1] for words in map(str.split, lines)}

    def tags_containing(self, commit: str) -> set[str]:
        arguments = f"--contains={commit}", "--format=%(refname:strip=2)", "refs/tags"
        return set(self._text("for-each-ref", *arguments).split())

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self._text("merge-base", commit, of, may_fail=True) == commit

    def merge_base(self, one: str, other: str) -> str:
        if base := self._text("merge-base", one, other, may_fail=True):
            return base
        raise GitError(f"The clone has no commit that {one[:10]} and {other[:10]} share.")

    def entry(self, commit: str) -> Entry:
        return self._log("-1", commit)[0]

    def first_parents(self, after: str | None, until: str) -> list[Entry]:
        """The first parents of `until` that `after` does not have, oldest first."""
        return self._log("--first-parent", "--reverse", until, *([f"^{after}"] if after else []))

    def first_parents_of_days(self, first: date, last: date) -> list[Entry]:
        days = f"--since={first}T00:00:00Z", f"--until={last}T23:59:59Z"
        return self._log("--first-parent", "--reverse", *days, self.head)

    def merged_by(self, merge: Entry) -> list[Entry]:
        return self._log(merge.parents[1], f"^{merge.parents[0]}")

    def changed_files(self, entries: Sequence[Entry]) -> dict[str, list[str]]:
        """For each commit, the paths that differ from its first parent's."""
        pairs = "".join(f"{e.hash} {e.parents[0]}\n" for e in entries if e.parents)
        options = "--stdin", "-r", "-z", "--name-only", "--no-renames"
        changed: dict[str, list[str]] = {entry.hash: [] for entry in entries}
        paths: list[str] = []
        for word in _words(self._git("diff-tree", *options, given=pairs)):
            if word in changed:
                paths = changed[word]
            else:
                paths.append(word)
        return changed

    def files(self, commit: str) -> dict[str, str]:
        """The blob of each plain file. Links and submodules are left out."""
        rows = (word.partition("\t") for word in _words(self._git("ls-tree", "-rz", commit)))
        return {path: about.split()[2] for about, _, path in rows if about.startswith("100")}

    def submodules(self, commit: str | None) -> dict[str, str]:
        """The commit of each, in a commit or else in the index."""
        listing = ("ls-tree", "-rz", commit) if commit else ("ls-files", "-z", "--stage")
        rows = (word.partition("\t") for word in _words(self._git(*listing)))
        return {path: max(about.split(), key=len) for about, _, path in rows if about[:3] == "160"}

    def working_files(self) -> list[str]:
        """Tracked files, and the untracked ones that are not ignored."""
        return _words(self._git("ls-files", "-z", "--cached", "--others", "--exclude-standard"))

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        asked = "".join(f"{blob}\n" for blob in set(blobs))
        if not asked:
            return {}
        about = self._git("cat-file", "--batch-check", given=asked).decode()
        if " missing" in about:
            raise GitError("The clone lacks some of that commit's files: it may be a partial one.")
        if sum(map(int, re.findall(r" (\d+)\n", about))) > CHECKOUT_MB << 20:
            raise GitError(f"That commit's files are larger than {CHECKOUT_MB} MB.")
        output, contents, place = self._git("cat-file", "--batch", given=asked), {}, 0
        for header in about.splitlines():
            blob, _, size = header.split()
            place += len(header) + 1
            contents[blob] = output[place : place + int(size)]
            place += int(size) + 1
        return contents

    def _log(self, *arguments: str) -> list[Entry]:
        fields = "--format=%H%x00%P%x00%ct%x00%B"
        output = self._git("log", "-z", "--encoding=UTF-8", fields, *arguments, "--")
        words = iter(output.decode("utf-8", "replace").split("\0"))
        return [
            Entry(
                name, tuple(parents.split()), datetime.fromtimestamp(int(at or 0), UTC).date(), text
            )
            for name, parents, at, text in zip(words, words, words, words, strict=False)
        ]

    def _text(self, *arguments: str, may_fail: bool = False) -> str:
        return self._git(*arguments, may_fail=may_fail).decode("utf-8", "replace").strip()

    def _git(self, *arguments: str, given: str = "", may_fail: bool = False) -> bytes:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        if not (self.path / ".git").exists():  # which `safe.bareRepository` may forbid git to find
            settings.append("--git-dir=.")
        # A hook, or `git bisect run`, sets variables that would point git at another repository.
        variables = {k: v for k, v in os.environ.items() if not re.match("GIT_(?!CONFIG)", k)}
        variables |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
        try:
            done = subprocess.run(
                ["git", "-C", str(self.path), *settings, *arguments],
                input=given.encode(),
                capture_output=True,
                env=variables,
                timeout=_SECONDS,
            )
        except FileNotFoundError:
            raise GitError("git is not installed.") from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git took over {_SECONDS} seconds to read the clone.") from None
        if done.returncode and not may_fail:
            complaint = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
            complaint = complaint.removeprefix("fatal: ").replace(str(self.path), ".")
            raise GitError(f"git can't read the clone: {complaint[:200]}.")
        return done.stdout


def _words(output: bytes) -> list[str]:
    return [os.fsdecode(word) for word in output.split(b"\0") if word]
