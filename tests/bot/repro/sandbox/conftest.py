import textwrap

import pytest

from bot.repro.runs import Limits, Program
from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.repro.sandbox.canaries import proven_sandbox
from bot.repro.sandbox.launcher import Layout
from bot.repro.sandbox.pythons import fetch_python


@pytest.fixture(scope="session")
def sandbox():
    return proven_sandbox(Cache(default_cache_folder()))


@pytest.fixture(scope="session")
def layout(sandbox):
    return Layout(fetch_python(sandbox.cache, "3.11"))


@pytest.fixture
def run(sandbox, layout):
    def run(script, seconds=30, memory_mb=1024, **fields):
        program = Program(textwrap.dedent(script), **fields)
        return sandbox.run(layout, program, Limits(seconds, memory_mb))

    return run
