import pytest

from classifiers.reading.package import infer_package
from classifiers.thread import Thread


@pytest.mark.parametrize(
    ("body", "package"),
    [
        ("import os\nimport click", "click"),
        ("from more_dials import turn", "more-dials"),
        ("import numpy as np\nimport dials\ndials.turn(np.pi)", "dials"),
        ("import click\nimport rich\n\nOn rich 13.7", "rich"),
        ("import click\nimport rich", None),
        ("import pandas\nimport helpers", "pandas"),
        ("import numpy\nimport helpers\n\nnumpy 2.1", "numpy"),
    ],
)
def test_a_little_known_library_is_the_only_import_or_has_a_version(body, package):
    assert infer_package(Thread("local", None, "Wrong result", body), None) == package
