"""Writes a regression test, and keeps it only once it has been seen to fail and to pass."""

import signal
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from bot.repro.evidence import Evidence, RegressionTest
from bot.repro.minimise.assertions import Ending, expecting_exit
from bot.repro.minimise.builds import Build
from bot.repro.minimise.example import Confirmed
from bot.repro.minimise.expectation import Expectation, expectations, refuse_unless_a_bug
from bot.repro.minimise.pytest_file import Issue, Layout, pytest_file, subprocess_file
from bot.repro.minimise.standalone import with_subprocess
from bot.repro.minimise.subject import NotMinimised, Subject, place_of
from bot.repro.runs import Program, Run
from bot.repro.verdicts.claim import Symptom
from bot.repro.verdicts.errors import failure_of, failure_raised
from classifiers.reading.findings import Failure

_PYTEST = "pytest>=4.6"  # the first with every fixture that a test may use
_HELPER = Path(__file__).parent.parent / "sandbox" / "inside" / "run_test.py"
_MOST_DRAFTS = 10
_DRAFTS_PAST_DEADLINE = 2


def regression_test(
    subject: Subject, evidence: Evidence, confirmed: Confirmed, issue: Issue
) -> RegressionTest:
    """Raises NotMinimised with the reason for there being none."""
    refuse_unless_a_bug(subject, evidence)
    writer = _TestWriter(subject, confirmed, issue)
    if subject.run.signal:
        return writer.of_crash()
    best: RegressionTest | None = None
    for count, (expectation, layout) in enumerate(islice(writer.drafts(), _MOST_DRAFTS)):
        if count >= _DRAFTS_PAST_DEADLINE and time.monotonic() > subject.tester.runner.deadline:
            break
        test = writer.of(expectation, layout)
        if test and len(test.passed_on) == len(subject.passing):
            return test
        best = best or (test if test and test.passed_on else None)
    if best is None:
        raise NotMinimised("no test that was drafted was seen to fail, and pass, as it should")
    return best


class _TestWriter:
    def __init__(self, subject: Subject, confirmed: Confirmed, issue: Issue) -> None:
        self._tester = subject.tester
        self._subject = subject
        self._confirmed = confirmed
        self._program = with_subprocess(confirmed.example.reproduction.program)
        self._issue = issue
        self._exits = False
        self._tried: set[str] = set()

    def drafts(self) -> Iterator[tuple[Expectation, Layout]]:
        found = list(expectations(self._subject, self._program.script, self._confirmed))
        script, layouts = self._program.script, list[Layout](["imports", "nothing"])
        if self._program.variables:
            layouts.reverse()  # a library may read them as it is imported
        if "class " in script or "def " in script:
            layouts.insert(1, "definitions")
        return ((expectation, layout) for layout in layouts for expectation in found)

    def of(self, expectation: Expectation, layout: Layout) -> RegressionTest | None:
        subject = self._subject

        def written(ending: Ending, *notes: str) -> str:
            ending = expecting_exit(ending) if self._exits else ending
            return pytest_file(self._issue, self._program, ending, layout, list(notes))

        draft = written(expectation.ending)
        if draft in self._tried:
            return None
        self._tried.add(draft)
        run = self._run(subject.reported, draft)
        if run.raised and "raised SystemExit" in run.raised.message and not self._exits:
            self._exits = True
            return self.of(expectation, layout)
        error = self._failure_for_the_bug(run)
        mirror = expectation.mirror and written(expectation.mirror)
        if error is None or (mirror and not self._passes(subject.reported, mirror, error)):
            return None
        passed = [build.name for build in subject.passing if self._passes(build, draft, error)]
        source = written(expectation.ending, self._seen(passed), expectation.note)
        return RegressionTest(
            self._issue.file_name, source, expectation.expects, subject.reported.name, tuple(passed)
        )

    def of_crash(self) -> RegressionTest:
        """A build that raises an exception in place of crashing passes too."""
        subject, script = self._subject, self._confirmed.example.script
        draft = subprocess_file(self._issue, script, bool(subject.passing), [])
        run = self._run(subject.reported, draft)
        error, said = failure_of(run), run.raised.message if run.raised else ""
        status = -getattr(signal, str(subject.run.signal), 0)
        if error is None or f"assert {status} " not in said:
            raise NotMinimised("it did not crash in the same way under pytest")
        builds = subject.passing or [b for b in subject.builds if b.status == "changed"]
        passed = [build.name for build in builds if self._passes(build, draft, error)]
        if subject.passing and not passed:
            raise NotMinimised(f"the test did not pass on {subject.passing[0].name}")
        source = subprocess_file(self._issue, script, bool(subject.passing), [self._seen(passed)])
        return RegressionTest(
            self._issue.file_name, source, "no_error", subject.reported.name, tuple(passed)
        )

    def _program_for(self, source: str) -> Program:
        name = self._issue.file_name
        return Program(
            f"from run_test import run_test\nrun_test({name!r})\n",
            variables=tuple(v for v in self._program.variables if v[0].startswith("PYTHON")),
            helpers={name: source, _HELPER.name: _HELPER.read_text("utf-8")},
        )

    def _run(self, build: Build, source: str) -> Run:
        """The file is run as it is on every build, so none of its names is carried over."""
        spec = build.spec
        if spec.package != "pytest":
            spec = replace(spec, requirements=(*spec.requirements, _PYTEST))
        return self._tester.run(replace(build, spec=spec), self._program_for(source), fresh=True)

    def _passes(self, build: Build, source: str, error: Failure) -> bool:
        """Whether the test's own failure is fixed there."""
        run, failure = self._run(build, source), Symptom("error", 0, "", error)
        return self._tester.answer(build, self._program_for(source), run, failure).status == "fixed"

    def _failure_for_the_bug(self, run: Run) -> Failure | None:
        """How the test failed, if by its own assertion or with the symptom at its place."""
        subject, name = self._subject, self._issue.file_name
        if run.raised is None:
            return None
        # The frames up to the test's own are pytest's.
        frames = run.raised.frames
        start = next((n for n, frame in enumerate(frames) if frame.path == name), 0)
        own = failure_raised(replace(run.raised, frames=frames[start:]))
        before = subject.symptom.error
        if before and subject.is_raised and not subject.checks_itself:
            found = self._tester.answer(
                subject.reported, self._program_for(""), run, subject.sharpened
            )
            return own if found.status == "present" and place_of(own) == place_of(before) else None
        is_own = frames[-1].path == name or subject.checks_itself
        return own if own.type == "AssertionError" and is_own else None

    def _seen(self, passed: list[str]) -> str:
        subject, error = self._subject, self._subject.symptom.error
        how = f" with {error.type}" if error and not subject.checks_itself else ""
        passes = f", and to pass on {' and '.join(passed)}." if passed else "."
        unknown = "" if passed else " No release is known to pass."
        early = [f"{n}={v}" for n, v in self._program.variables if n.startswith("PYTHON")]
        needs = f" It needs {' '.join(early)}." if early else ""
        return f"Seen to fail on {subject.reported.name}{how}{passes}{unknown}{needs}"
