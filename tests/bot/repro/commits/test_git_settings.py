"""Clones as projects and their users really set git up."""

from types import SimpleNamespace

import pytest

from bot.github.clones import BareClone
from bot.repro.commits.git import Clone
from bot.repro.commits.overlay import NeedsCompiling, lay_over
from bot.repro.commits.snapshots import of_commit, of_folder
from tests.git_history import MODULE, WRONG

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n"


def swapped(history, released, wanted=None):
    """The names that laying the working tree, or a commit, over a compiled release replaces."""
    clone, names = Clone(history.path), []
    tree = SimpleNamespace(has_extensions=True, top_level={"tally"})
    tree.own_files = {"tally/__init__.py", "tally/table.bin"}
    tree.swap = lambda changes, read: names.extend(changes)
    files = of_commit(clone, wanted) if wanted else of_folder(history.path)
    lay_over(tree, files, of_commit(clone, released))
    return names


def test_an_lfs_pointer_does_not_replace_the_wheels_file(history):
    old = history.commit("Add data", {"src/tally/table.bin": POINTER.format(1)})
    new = history.commit("Both", {"src/tally/table.bin": POINTER.format(2), MODULE: WRONG})
    assert swapped(history, old, new) == ["tally/__init__.py"]


def test_other_line_endings_are_no_change_to_compiled_code(history):
    old = history.commit("Speed up", {"fast.c": "int a;\nint b;\n"})
    (history.path / "fast.c").write_bytes(b"int a;\r\nint b;\r\n")
    assert swapped(history, old) == []


def test_a_submodule_that_moved_may_be_compiled_code(history):
    commits = []
    for digit in "12":
        history.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},vendor/zip")
        history.git("commit", "-m", "Move it")
        commits.append(history.head)
    for wanted in (commits[1], None):
        with pytest.raises(NeedsCompiling, match="vendor/zip"):
            swapped(history, commits[0], wanted)


def test_a_bare_clone_works_under_strict_settings_and_without_a_missing_ref(
    history, tmp_path, monkeypatch
):
    settings = "[safe]\nbareRepository = explicit\n[init]\ndefaultObjectFormat = sha256\n"
    (tmp_path / ".gitconfig").write_text(settings)
    monkeypatch.setenv("HOME", str(tmp_path))
    history.git("update-ref", "refs/pull/1/head", "HEAD")
    bare = BareClone(tmp_path / "bare.git")
    bare.fetch(str(history.path), None, "main", ["refs/pull/1/head", "refs/pull/2/head"])
    assert sorted(bare.refs()) == ["refs/heads/main", "refs/pull/1/head"]
    assert Clone(bare.path).head == history.head
