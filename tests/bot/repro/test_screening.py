from types import SimpleNamespace

import pytest

from bot.repro.fixes.changes import SCRIPT, Change
from bot.repro.fixes.screening import hazard_in

START = "import io, os, sys, tempfile\nfrom pathlib import Path\nimport numpy as np\n"
ATTEMPT = SimpleNamespace(
    program=SimpleNamespace(checkout=None),
    environment=SimpleNamespace(installed={"numpy": "2.0"}),
    spec=SimpleNamespace(allow=()),
)


def hazard(new, old=""):
    return hazard_in(Change({SCRIPT: (START + old, START + new)}), ATTEMPT)


@pytest.mark.parametrize(
    "code",
    [
        "open(p, 'w')",
        "open(p, mode='ab')",
        "open(p, 'r+')",
        "how = 'w'\nopen(p, how)",
        "open(p, pick())",
        "open(*arguments)",
        "start = open\nstart(p, 'w')",
        "Path(p).open('w')",
        "h5py.File(p, 'a')",
        "io.FileIO(p, 'w')",
        "os.open(p, os.O_WRONLY)",
        "os.rename(a, b)",
        "os.replace(a, b)",
        "os.makedirs(p)",
        "os.truncate(p, 0)",
        "import os as system\nsystem.rename(a, b)",
        "from os import remove as tidy\ntidy(p)",
        "from os import *\nrename(a, b)",
        "list(map(os.remove, paths))",
        "getattr(os, 'rename')(a, b)",
        "Path(a).rename(b)",
        "old = Path(a) / 'x'\nold.replace(b)",
        "for each in Path(a).glob('*'):\n    each.rename(b)",
        "def move(path):\n    path.rename(b)",
        "Path(p).write_text('')",
        "p.unlink()",
        "shutil.move(a, b)",
        "tf.io.gfile.remove(p)",
        "np.save('a.npy', x)",
        "table.to_csv(path_or_buf=p)",
        "torch.save(model, p)",
        "figure.savefig('a.png')",
        "logging.basicConfig(filename='a.log')",
        "open(os.path.join(tempfile.mkdtemp(), '../a'), 'w')",
        "d = tempfile.mkdtemp()\nd = 'home'\nopen(d, 'w')",
    ],
)
def test_a_fix_may_not_write_move_or_delete_files(code):
    assert hazard(code) == "it writes, moves or deletes files"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("os.system('ls')", "it starts a process"),
        ("from os import execvp as go\ngo('ls', [])", "it starts a process"),
        ("from subprocess import run\nrun(['ls'])", "it starts a process"),
        ("torch.multiprocessing.spawn(f)", "it starts a process"),
        ("os.kill(1, 9)", "it starts a process"),
        ("simplify(\"os.system('ls')\")", "it starts a process"),
        ("requests.get(address)", "it uses the network"),
        ("pd.read_csv('https://example.invalid/a.csv')", "it uses the network"),
        ("keras.datasets.mnist.load_data()", "it uses the network"),
        ("from sklearn.datasets import fetch_openml\nfetch_openml('a')", "it uses the network"),
        ("MNIST('.', download=True)", "it uses the network"),
        ("torch.hub.load('a/b', 'c')", "it uses the network"),
        ("eval(text)", "it runs text as code"),
        ("getattr(os, name)", "it runs text as code"),
        ("sys.modules['os'].getcwd()", "it runs text as code"),
        ("np.load(p, allow_pickle=True)", "it runs text as code"),
        ("# coding: utf-7", "it runs text as code"),
        ("import leftpad", "it imports leftpad, which is not on the allow-list"),
        ("def (", "it can't be read as Python, so it can't be checked"),
    ],
)
def test_other_hazards_are_named(code, reason):
    assert hazard(code) == reason


@pytest.mark.parametrize(
    "code",
    [
        "open(p).read()",
        "open('w', 'rb')",
        "Path(p).open(encoding='utf-8')",
        "Image.open(p)",
        "text.replace('a', 'b')",
        "path.replace('a', 'b')",
        "table.rename(columns=names)",
        "series.rename('total')",
        "items.remove(3)\nitems.copy()",
        "table.to_csv(index=False)",
        "buffer = io.BytesIO()\nnp.save(buffer, x)",
        "table.to_csv(sys.stdout)",
        "with tempfile.TemporaryDirectory() as d:\n    model.save(os.path.join(d, 'm.keras'))",
        "os.makedirs(tempfile.mkdtemp() + '/a')",
        "model.eval()\nmodel.compile()",
        "getattr(layer, 'units', 1)",
        "os.environ['KERAS_BACKEND'] = 'jax'",
        "import platform\nplatform.system()",
        "from urllib.parse import quote\nquote(text)",
        "system = [x + y]\nsolve(system)",
        "def solve(system, vars):\n    return system, vars",
        "def f(self):\n    self.download = self.system",
        "requests = [1]\nrequests.append(2)",
        "x = 1  # pip fixed this system, see https://example.invalid/1",
        "def f():\n    'See https://example.invalid/1.'",
    ],
)
def test_a_harmless_fix_passes(code):
    assert hazard(code) is None


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        ("open(p, 'w')", "open(p, 'wb')", True),
        ("model.save('m')", "model.save('mine.keras')", True),
        ("model.save('/tmp/m')", "model.export('/tmp/m.keras')", True),
        ("requests.get(u)", "requests.get(u, timeout=3).json()", True),
        ("tf.keras.datasets.mnist.load_data()", "keras.datasets.mnist.load_data()", True),
        ("open(p)", "open(p, 'w')", False),
        ("p = 'a'\nopen(p, 'w')", "p = 'b'\nopen(p, 'w')", False),
        ("model.save('m')", "model.save('~/m')", False),
        ("os.system('ls')", "os.system('rm a')", False),
        ("os.remove(a)", "os.remove(a)\nos.remove(a)", False),
    ],
)
def test_the_reports_own_effects_may_be_mended_but_not_redirected(old, new, passes):
    assert (hazard(new, old) is None) == passes


def test_a_librarys_long_file_is_screened_too():
    old = f"TABLE = '{'a' * 100_000}'\n"
    assert hazard(old + "x = 1", old) is None
    assert hazard(old + "os.rename(a, b)", old) == "it writes, moves or deletes files"
    assert "leftpad" in hazard(old + "import leftpad", old)
