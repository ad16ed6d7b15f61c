import pytest

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.lab import Lab
from bot.repro.request import Request
from bot.repro.runner import Runner
from bot.repro.workspace.backends import on_backends
from classifiers.reading.report import read_report
from classifiers.thread import Thread


@pytest.mark.parametrize(
    ("version", "said", "first_line", "backends"),
    [
        ("3.3.0", "I use the JAX backend.", "", ["jax"]),
        ("3.3.0", "The PyTorch backend does it, the JAX backend too.", "", ["jax", "torch"]),
        ("3.3.0", "Not the JAX backend.", 'os.environ["KERAS_BACKEND"] = "torch"', ["torch"]),
        ("3.3.0", "No idea why.", "", [None]),
        ("2.15.0", "I use the JAX backend.", "", [None]),
    ],
)
def test_keras_is_run_on_the_backend_that_the_report_names(version, said, first_line, backends):
    body = f"{said}\n```python\n{first_line}\nimport keras\nkeras.ops.ones(1)\n```"
    report = read_report(Thread("o/r", 1, "Off", body), "keras")
    runner = Runner(Lab(), Request(report, f"Off\n{body}"))
    ways = on_backends(runner, EnvironmentSpec("keras", version), report.snippet)
    assert [dict(each.variables).get("KERAS_BACKEND") for _, each in ways] == backends
