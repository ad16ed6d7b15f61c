"""The default branch as an archive: downloaded where GitHub is, unpacked where the sandbox is."""

import gzip
import io
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from bot.errors import ReprobotError
from bot.github.client import Client
from bot.github.downloads import download
from bot.github.errors import RefusedError
from bot.settings import Settings

MAX_ARCHIVE_BYTES = 50 * 2**20
MAX_UNPACKED_BYTES = 300 * 2**20
MAX_MEMBERS = 50_000


class ArchiveError(ReprobotError):
    """The archive is damaged, unsafe or over a limit."""


def head_commit(client: Client, repo: str, branch: str) -> str:
    return str(client.get(f"/repos/{repo}/git/ref/heads/{quote(branch)}")["object"]["sha"])


def download_checkout(settings: Settings, client: Client, repo: str, commit: str) -> bytes:
    location = client.page(f"/repos/{repo}/tarball/{commit}").location
    if location is None:
        raise RefusedError("GitHub named no address for the archive")
    return download(settings, location, MAX_ARCHIVE_BYTES, seconds=120)


def unpack_checkout(archive: bytes, folder: Path) -> None:
    """Write the archive's plain files, without its top folder. Links and devices are left out."""
    try:
        with gzip.open(io.BytesIO(archive)) as stream:  # measured first: headers can be huge too
            if stream.seek(MAX_UNPACKED_BYTES + 1) > MAX_UNPACKED_BYTES:
                raise _too_large()
        with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as tar:
            _extract(tar, folder)
    except (tarfile.TarError, OSError, EOFError, zlib.error, ValueError) as error:
        raise ArchiveError(f"the archive can't be unpacked: {error}") from error
    for path in (folder, *folder.rglob("*")):  # the sandbox reads as another user
        path.chmod(0o755 if path.is_dir() else 0o644)


def _extract(tar: tarfile.TarFile, folder: Path) -> None:
    size = 0
    for count, member in enumerate(tar, 1):
        size += member.size  # a sparse file is larger than its share of the stream
        if size > MAX_UNPACKED_BYTES:
            raise _too_large()
        if count > MAX_MEMBERS:
            raise ArchiveError(f"the archive holds over the limit of {MAX_MEMBERS:,} files")
        name = PurePosixPath(member.name)
        if name.is_absolute() or ".." in name.parts:
            raise ArchiveError(f"the archive names a path outside itself: {member.name[:100]!r}")
        if member.isreg() and len(name.parts) > 1 and (file := tar.extractfile(member)):
            path = folder.joinpath(*name.parts[1:])
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.read())


def _too_large() -> ArchiveError:
    return ArchiveError(f"the archive unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB")
