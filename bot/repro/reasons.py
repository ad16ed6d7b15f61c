"""Why a run got its verdict: a code for logic to read, and the one place that words it."""

# ruff: noqa: E501 (a table reads best with one row on a line)

from dataclasses import dataclass
from typing import Literal

Obstacle = Literal[
    "accelerator",
    "platform",
    "network",
    "files",
    "module",
    "fragment",
    "limit",
    "environment",
    "index",
    "sandbox",
    "inconclusive",
]

_PASSED = "it ran without the problem, but "
# code: (what stands in the way of a verdict, if anything; the words, with {} for a detail)
_REASONS: dict[str, tuple[Obstacle | None, str]] = {
    "no_code": (None, "the report holds no code to run"),
    "no_bug": (None, "it is no bug report"),
    "error": (None, "it failed with the reported error"),
    "printed_error": (None, "it printed the reported error"),
    "warning": (None, "it gave the reported warning"),
    "result": (None, "it gave the reported result"),
    "hang": (None, "it was stuck on one line, and had not finished after {} seconds"),
    "example_failed": (None, "my example failed with this error"),
    "example_passed": (None, "my example did not show this error"),
    "no_error": (None, "it ran without the error"),
    "no_warning": (None, "it ran without the warning"),
    "expected": (None, "it gave the expected result"),
    "other_result": (None, "it gave another result than the reported one"),
    "as_before": (None, "it gave the same result as on the reported release"),
    "other_error": (None, "it failed in a way that the report does not show"),
    "reworded": (None, "it failed at the same place, in other words"),
    "api_missing": (None, "it uses something that this release does not have"),
    "exited": (None, "it exited with status {}"),
    # The sandbox or the report lacks something.
    "no_sandbox": ("sandbox", "there is no sandbox. {}"),
    "no_environment": ("environment", "there is no environment for it. {}"),
    "no_index": ("index", "the package index can't be reached for now. {}"),
    "bad_program": ("environment", "its files could not be laid out. {}"),
    "import_fails": ("environment", "the library does not import with the versions in the report"),
    "network": ("network", "it needs the network, which the sandbox does not have"),
    "accelerator": ("accelerator", "it needs a GPU or TPU, and only a CPU is available"),
    "display": ("platform", "it needs a display, which the sandbox does not have"),
    "program": ("platform", "it needs a program or system library that the sandbox does not have"),
    "files": ("files", "it reads files that are not in the report"),
    "module": ("module", "it imports `{}`, which is not available here"),
    "optional": ("module", "it needs an optional package that is not installed here"),
    "over_limit": ("limit", "it went over the sandbox's limit on {}"),
    "unfinished": ("limit", "it had not finished after {} seconds"),
    "deadline": ("limit", "the time for this report ran out"),
    "invalid": ("fragment", "it is not valid Python ({})"),
    "undefined": ("fragment", "it uses `{}`, which it does not define"),
    "input": ("fragment", "it waits for typed input"),
    "elided": ("fragment", "parts of it are left out (`...`)"),
    "arguments": ("fragment", "it needs command-line arguments"),
    "excerpt": ("fragment", "it is an excerpt, and does not run by itself"),
    "staged": ("fragment", "the code produces that error itself"),
    "their_machine": ("platform", "it failed another way, and the report is about another set-up"),
    "gpu_report": ("accelerator", "the report is about a GPU or TPU, and my CPU did not show it"),
    "my_stand_in": ("files", "it failed another way, perhaps because of my {}"),
    # It ran, and that shows nothing.
    "unquoted": ("inconclusive", "it ran without an error, and I found none of its results in the report"),
    "mismatch": ("inconclusive", "its results are not all the ones that the report shows"),
    "unsteady": ("inconclusive", "its result differs from run to run"),
    "partly": ("inconclusive", "some of the reported errors remain, and some are gone"),
    "passed_stand_in": ("inconclusive", "it passed, but with my {}"),
    "performance": ("inconclusive", f"{_PASSED}the report is about speed or memory, which one run does not measure"),
    "flaky": ("inconclusive", f"{_PASSED}the report says that it fails only sometimes"),
    "guessed": ("inconclusive", f"{_PASSED}I am not sure that this is the code that fails"),
    "other_platform": ("platform", f"{_PASSED}this was Linux on x86-64, and the report comes from another platform"),
    "launcher": ("platform", f"{_PASSED}in one process, and the report starts several"),
    "no_window": ("platform", f"{_PASSED}its figures were drawn without a window"),
    "installation": ("environment", f"{_PASSED}the failure may lie in the reporter's installation"),
    "other_versions": ("environment", _PASSED + "{}"),
    "only_defines": ("fragment", f"{_PASSED}it only defines things, and calls nothing"),
    "never_called": ("fragment", _PASSED + "it defines `{}` and never uses it"),
    "catches": ("fragment", f"{_PASSED}it catches exceptions itself"),
    "absent_step": ("fragment", _PASSED + "the report involves `{}`, which the code does not use"),
    "other_calls": ("fragment", f"{_PASSED}it calls nothing that is in the report's traceback"),
    "unreached": ("fragment", "it never reached the code that is said to fail"),
}  # fmt: skip


@dataclass(frozen=True)
class Reason:
    code: str
    detail: str = ""

    def __post_init__(self) -> None:
        if self.code not in _REASONS:
            raise ValueError(f"no reason has the code {self.code!r}")

    @property
    def obstacle(self) -> Obstacle | None:
        return _REASONS[self.code][0]

    def __str__(self) -> str:
        return _REASONS[self.code][1].format(self.detail)
