import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.repro.checkout import read_checkout

FILES = ["pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"]


def read(folder, files):
    for name, text in files.items():
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    found = read_checkout(folder)
    return found.name, found.requirements


@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[project]\nname = "Own_Tool"\ndependencies = ["numpy>=1", "six"]'},
        {
            "setup.cfg": "[metadata]\nname = own-tool\n"
            "[options]\ninstall_requires =\n numpy>=1\n six"
        },
        {
            "setup.py": "NAME = 'own.tool'\nBASE = ['numpy>=1']\n"
            "setuptools.setup(name=NAME, install_requires=BASE + ['six', computed()])"
        },
        {
            "setup.py": "setup(name='own-tool', install_requires=read('requirements.txt'))",
            "requirements.txt": "-r base.txt\r\nsix \\\r\n --hash=sha256:0 # why".encode("utf-16"),
            "base.txt": "numpy>=1\n-r requirements.txt",
        },
        {
            "pyproject.toml": '[project]\nname = "own-tool"\n'
            '[tool.setuptools.dynamic]\ndependencies = {file = "needs.txt"}',
            "needs.txt": "numpy>=1\nsix",
        },
    ],
)
def test_each_kind_of_packaging_is_read(tmp_path, files):
    assert read(tmp_path, files) == ("own-tool", ("numpy>=1", "six"))


def test_poetrys_ranges_are_translated(tmp_path):
    text = """
        [tool.poetry.dependencies]
        python = "^3.9"
        numpy = "^1.21"
        jax = "^0.4.2"
        six = "*"
        torch = {version = "2.1", optional = true}
    """
    _, requirements = read(tmp_path, {"pyproject.toml": text})
    assert requirements == ("numpy==1.*,>=1.21", "jax==0.4.*,>=0.4.2", "six")


def test_setup_py_is_never_run(tmp_path):
    canary = tmp_path / "canary"
    assert (
        read(tmp_path, {"setup.py": f"open({str(canary)!r}, 'w')\nsetup(name='own')"})[0] == "own"
    )
    assert not canary.exists()


def test_addresses_options_and_files_outside_are_left_out(tmp_path):
    (tmp_path / "outside.txt").write_text("stranger")
    (tmp_path / "checkout").mkdir()
    lines = "-e .\n--index-url x\nown @ file:///own\n-r ../outside.txt\nown.whl\nsix"
    assert read(tmp_path / "checkout", {"requirements.txt": lines}) == (None, ("six",))


def test_a_broken_file_costs_only_itself(tmp_path):
    files = {"pyproject.toml": "project = 3", "setup.py": "print 'x'", "requirements.txt": "six"}
    assert read(tmp_path, files) == (None, ("six",))


@given(st.sampled_from(FILES), st.binary() | st.text().map(str.encode))
def test_no_content_raises(tmp_path_factory, name, content):
    _, requirements = read(tmp_path_factory.mktemp("checkout"), {name: content})
    assert not any(line.startswith("-") for line in requirements)


def test_what_its_extras_tests_and_docs_need_is_named(tmp_path):
    (tmp_path / "docs").mkdir()
    files = {
        "pyproject.toml": '[project.optional-dependencies]\nplot = ["Pillow>9"]\n'
        '[dependency-groups]\ntest = ["freezegun", {include-group = "lint"}]',
        "docs/requirements.txt": "furo\n-e .",
    }
    read(tmp_path, files)
    assert set(read_checkout(tmp_path).development) == {"pillow", "freezegun", "furo"}
