"""Applies a patch file to a commit's files, as `git apply` does."""

import os
import subprocess
import tempfile
from pathlib import Path

from bot.errors import ReprobotError
from bot.repro.commits.snapshots import Snapshot

MAX_PATCH_BYTES = 4 << 20


class BadPatch(ReprobotError):  # noqa: N818
    """It is no diff, or does not fit."""


def applied(diff: str, base: Snapshot, *options: str) -> Snapshot:
    """Wrong counts of lines and Windows line endings are forgiven."""
    text = diff if diff.endswith("\n") else diff + "\n"
    names = {word.rpartition("/")[2] for word in diff.replace('"', " ").split()}
    touched = [path for path in base.files if path.rpartition("/")[2].split()[-1] in names]
    complaint = ""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        base.write(folder, touched)
        variables = {"PATH": os.environ["PATH"], "GIT_CEILING_DIRECTORIES": str(folder.parent)}
        lenient = "--recount", "--ignore-whitespace"
        for given, more in ((text.replace("\r\n", "\n"), ()), (text, ()), (text, lenient)):
            command = ["git", "apply", "--whitespace=nowarn", *options, *more]
            done = subprocess.run(
                command, cwd=folder, env=variables, input=given.encode(), capture_output=True
            )
            if not done.returncode:
                found = (p for p in folder.rglob("*") if p.is_file() and p.resolve() == p)
                contents = {p.relative_to(folder).as_posix(): p.read_bytes() for p in found}
                return base.with_files(dict.fromkeys(touched) | contents)
            complaint = complaint or done.stderr.decode(errors="replace").partition("\n")[0]
    raise BadPatch(f"the patch does not apply ({complaint.removeprefix('error: ')[:200]})")
