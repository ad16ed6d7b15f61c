"""Runs one pytest file. Raises what its test raised, and ends well only if the test passed."""

import sys
from typing import Any

import pytest

NO_RESULT = 5


class Outcome:
    def __init__(self) -> None:
        self.passed = False
        self.error: Any = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: Any) -> Any:
        report = (yield).get_result()
        if call.when == "call":
            self.passed = report.passed
            self.error = call.excinfo.value if report.failed else None


def run_test(path: str) -> None:
    outcome = Outcome()
    status = pytest.main([path, "-q", "--tb=short", "-p", "no:cacheprovider"], plugins=[outcome])
    if isinstance(outcome.error, SystemExit):
        raise RuntimeError("The test raised SystemExit.")
    if isinstance(outcome.error, pytest.fail.Exception):
        raise outcome.error.__context__ or outcome.error
    if outcome.error:
        raise outcome.error
    sys.exit(0 if outcome.passed and status == 0 else NO_RESULT)
