"""Why a run got its verdict: a code for logic to read, and the one place that words it."""

# ruff: noqa: E501 (a table reads best with one row on a line)

from dataclasses import dataclass
from typing import Literal

Status = Literal["present", "fixed", "changed", "unknown"]
Verdict = Literal["reproduced", "not_reproduced", "different_error", "not_runnable", "no_code"]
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

# code: (the verdict, the symptom's status, and the words, with {} for a detail)
_FINDINGS: dict[str, tuple[Verdict, Status, str]] = {
    "no_code": ("no_code", "unknown", "the report holds no code to run"),
    "no_bug": ("no_code", "unknown", "it is no bug report"),
    "error": ("reproduced", "present", "it failed with the reported error"),
    "printed_error": ("reproduced", "present", "it printed the reported error"),
    "warning": ("reproduced", "present", "it gave the reported warning"),
    "result": ("reproduced", "present", "it gave the reported result"),
    "hang": ("reproduced", "present", "it was stuck on one line, and had not finished after {} seconds"),
    "accepted": ("reproduced", "present", "it raised no error, as reported"),
    "as_before": ("reproduced", "present", "it gave the same result as on the reported release"),
    "example_failed": ("reproduced", "present", "my example failed with this error"),
    "reworded": ("different_error", "present", "it failed at the same place, in other words"),
    "no_error": ("not_reproduced", "fixed", "it ran without the error"),
    "no_warning": ("not_reproduced", "fixed", "it ran without the warning"),
    "no_message": ("not_reproduced", "fixed", "it ran without the message"),
    "expected": ("not_reproduced", "fixed", "it gave the expected result"),
    "example_passed": ("not_reproduced", "fixed", "my example did not show this error"),
    "other_result": ("not_reproduced", "changed", "it gave another result than the reported one"),
    "other_error": ("different_error", "changed", "it failed in a way that the report does not show"),
    "exited": ("different_error", "changed", "it exited with status {}"),
    "api_missing": ("different_error", "unknown", "it uses something that this release does not have"),
    "stopped_earlier": ("different_error", "unknown", "it failed before it came to the reported step"),
}  # fmt: skip
_USUAL: dict[Verdict, Status] = {"reproduced": "present", "not_reproduced": "fixed", "different_error": "changed"}  # fmt: skip
_PASSED = "it ran without the problem, but "
# code: (what stands in the way of a verdict, and the words)
_OBSTACLES: dict[str, tuple[Obstacle, str]] = {
    # The sandbox or the report lacks something.
    "no_sandbox": ("sandbox", "there is no sandbox. {}"),
    "no_environment": ("environment", "there is no environment for it. {}"),
    "no_index": ("index", "the package index can't be reached for now. {}"),
    "bad_program": ("environment", "its files could not be laid out. {}"),
    "import_fails": ("environment", "the library does not import with the versions in the report"),
    "not_importable": ("environment", "the library can't be imported there"),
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
    "elsewhere": ("inconclusive", "what it shows does not come through {}"),
    "context": ("inconclusive", "it shows only what the report leads up with"),
    "too_early": ("inconclusive", "the title says that it began later, in {}"),
    "asked_for": ("inconclusive", "it ended with an error that the code itself asks for"),
    "not_quoted": ("inconclusive", "a guess of mine failed, but not in words that the report quotes"),
    "mismatch": ("inconclusive", "its results are not all the ones that the report shows"),
    "unsteady": ("inconclusive", "its result differs from run to run"),
    "sometimes": ("inconclusive", "it did not fail this time, but it fails only sometimes"),
    "partly": ("inconclusive", "some of the reported errors remain, and some are gone"),
    "passed_stand_in": ("inconclusive", "it passed, but with my {}"),
    "performance": ("inconclusive", f"{_PASSED}the report is about speed or memory, which one run does not measure"),
    "flaky": ("inconclusive", f"{_PASSED}the report says that it fails only sometimes"),
    "guessed": ("inconclusive", f"{_PASSED}I am not sure that this is the code that fails"),
    "other_platform": ("platform", f"{_PASSED}this was Linux on x86-64, and the report comes from another platform"),
    "dropped_flag": ("inconclusive", _PASSED + "I ran it without `{}`"),
    "respaced": ("inconclusive", f"{_PASSED}I changed the white space in one of its strings"),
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


def status_of(verdict: Verdict, code: str) -> Status:
    """Tells apart what one verdict runs together, such as a fix and a mere change."""
    found = _FINDINGS.get(code)
    return found[1] if found and found[0] == verdict else _USUAL.get(verdict, "unknown")


@dataclass(frozen=True)
class Reason:
    code: str
    detail: str = ""

    def __post_init__(self) -> None:
        if self.code not in _FINDINGS and self.code not in _OBSTACLES:
            raise ValueError(f"no reason has the code {self.code!r}")

    @property
    def verdict(self) -> Verdict:
        return _FINDINGS[self.code][0] if self.code in _FINDINGS else "not_runnable"

    @property
    def obstacle(self) -> Obstacle | None:
        return _OBSTACLES[self.code][0] if self.code in _OBSTACLES else None

    def __str__(self) -> str:
        return (_FINDINGS.get(self.code) or _OBSTACLES[self.code])[-1].format(self.detail)
