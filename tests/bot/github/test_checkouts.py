import io
import tarfile

import pytest

from bot.github import checkouts
from bot.github.checkouts import ArchiveError, unpack_checkout


def archive(*members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size, member.mode = len(content), 0o4700
                tar.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = content
                tar.addfile(member)
    return packed.getvalue()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "checkout").mkdir()
    return tmp_path / "checkout"


def test_only_plain_files_are_unpacked(folder, tmp_path):
    links = [
        ("top/out", (tarfile.SYMTYPE, str(tmp_path))),
        ("top/h", (tarfile.LNKTYPE, "top/é.py")),
    ]
    unpack_checkout(archive(("top/é.py", b"x = 1"), *links, ("top/out/planted", b"!")), folder)
    files = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*") if path.is_file()}
    assert files == {"checkout/é.py", "checkout/out/planted"}
    assert (folder / "é.py").stat().st_mode & 0o7777 == 0o644


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (archive(("top/../../planted", b"!")), "outside itself"),
        (archive(("top/zeros", bytes(2**21))), "over the limit of 1 MB"),
        (archive(*((f"top/{n}", b"") for n in range(11))), "limit of 10 files"),
        (archive(("top/a", b""), ("top/a/b", b"")), "can't be unpacked"),
        (archive(("top/a", b"text"))[:-30], "can't be unpacked"),
        (b"<html>", "can't be unpacked"),
        (b"", "can't be unpacked"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused(folder, tmp_path, monkeypatch, content, said):
    monkeypatch.setattr(checkouts, "MAX_UNPACKED_BYTES", 2**20)
    monkeypatch.setattr(checkouts, "MAX_MEMBERS", 10)
    with pytest.raises(ArchiveError, match=said):
        unpack_checkout(content, folder)
    assert list(tmp_path.iterdir()) == [folder]
