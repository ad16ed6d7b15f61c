import pytest

from bot.repro.commits.snapshots import of_folder
from bot.repro.repository_code import sources_under
from bot.repro.sandbox.staging import stage_checkout
from bot.repro.shared_files import shared_files
from tests.git_history import MODULE, History

FILES = {
    ".gitignore": "\ufeffsecrets.yaml\r\nlocal_*.py\r\n/private/\r\n",
    "app/.gitignore": "*.key\n!local_demo.py\n",
    **dict.fromkeys(["secrets.yaml", "app/local_settings.py", "app/a.key", "private/a.py"], ""),
    **dict.fromkeys([".env", "env/pyvenv.cfg", "env/lib/a.py"], ""),
    **dict.fromkeys(["app/local_demo.py", "app/private/b.py", "b.key"], ""),
}
SHARED = ["app/local_demo.py", "app/private/b.py", "b.key"]


@pytest.fixture(params=["clone", "folder in a clone", "ignored folder in a clone", "plain folder"])
def checkout(request, tmp_path):
    folder = tmp_path / "top" / "code"
    if request.param != "plain folder":
        ignored = {".gitignore": "code\n"} if request.param.startswith("ignored") else {}
        History(folder if request.param == "clone" else folder.parent, ignored)
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    (folder / "link.yaml").symlink_to("secrets.yaml")
    return folder


def own(names):
    return sorted(set(names) - {MODULE, "pyproject.toml"})


def test_nothing_that_git_ignores_is_staged_read_or_laid_over_a_release(checkout, tmp_path):
    (copy := tmp_path / "stage" / "checkout").mkdir(parents=True)
    stage_checkout(copy.parent, checkout, {})
    assert own(p.relative_to(copy).as_posix() for p in copy.rglob("*") if p.is_file()) == SHARED
    assert own(of_folder(checkout).files) == SHARED
    assert own(sources_under(checkout)) == SHARED[:2]


def test_a_tracked_file_counts_though_a_pattern_matches_it(tmp_path):
    history = History(tmp_path / "code", {"local_defaults.py": ""})
    history.commit("Ignore local files", {".gitignore": "local_*\n"})
    assert own(shared_files(history.path)) == ["local_defaults.py"]


def test_a_clone_inside_the_clone_has_its_own_rules(tmp_path):
    outer = History(tmp_path / "code")
    inner = History(outer.path / "vendor", {".gitignore": "token.txt\n"})
    (inner.path / "token.txt").touch()
    assert own(shared_files(outer.path)) == ["vendor/pyproject.toml", f"vendor/{MODULE}"]
