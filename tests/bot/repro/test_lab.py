"""The lab against the real package index."""

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.lab import Lab
from bot.repro.runs import Limits, Program

TRACED = """
import tensorflow as tf

@tf.function
def halve(rows):
    if tf.reduce_sum(rows) > 0:
        rows = rows / 2
    return rows

print(tf.__version__, halve(tf.constant([4.0])).numpy())
tf.reshape([1, 2, 3], [2])
"""


def test_tensorflow_ends_alike_in_a_fresh_and_a_forked_run():
    lab = Lab()
    environment = lab.environment(EnvironmentSpec("tensorflow", "2.15.1", "3.11"))
    fresh = lab.run(environment, Program(TRACED), Limits())
    with lab.warm(environment, Limits()) as server:
        forked = [server.run(Program(TRACED)) for _ in range(2)]
    assert environment.installed["tensorflow"] == "2.15.1"
    assert (fresh.stdout, fresh.raised.type) == ("2.15.1 [2.]\n", "InvalidArgumentError")
    assert [(run.stdout, run.raised) for run in forked] == [(fresh.stdout, fresh.raised)] * 2


def test_a_release_that_never_had_a_wheel_is_built():
    lab = Lab()
    environment = lab.environment(EnvironmentSpec("termcolor", "1.1.0", "3.11"))
    program = Program("import termcolor; print(termcolor.VERSION)")
    assert lab.run(environment, program, Limits()).stdout == "(1, 1, 0)\n"


def test_pydot_finds_graphviz():
    lab = Lab()
    environment = lab.environment(EnvironmentSpec("pydot", "3.0.4", "3.11"))
    program = Program("import pydot; print(pydot.Dot().create_png()[1:4])")
    assert lab.run(environment, program, Limits()).stdout == "b'PNG'\n"
