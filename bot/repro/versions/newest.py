"""Runs a report on the newest release, and on the others that are always worth a run."""

from contextlib import suppress
from dataclasses import replace

from packaging.version import Version

from bot.repro.confirming import confirmed
from bot.repro.inquiry import Inquiry
from bot.repro.probe import on_build, on_release
from bot.repro.runner import NO_RUN, Attempt, Runner
from classifiers.reading.quotes import Quote
from classifiers.signatures.patterns import found_in


def on_newest(inquiry: Inquiry) -> Attempt | None:
    """Probes the newest release, unless it is the reported one. Gives the watched attempt."""
    runner, start = inquiry.runner, inquiry.start
    with suppress(*NO_RUN):
        for version in {*inquiry.releases[-1:]} - {start.environment.version}:
            attempt = on_release(runner, "latest", start, version)
            confirmed(runner, attempt)
            return attempt
    return None


def with_working_result(runner: Runner, start: Attempt) -> Attempt:
    """Where the post expects what an earlier release gave, the symptom now expects that value."""
    baseline, named = start.claim.baseline, runner.request.report.working_version
    symptom = baseline.symptoms[0] if baseline else None
    if not (baseline and symptom and named) or symptom.kind != "result" or symptom.expected:
        return start
    with suppress(*NO_RUN):
        version = runner.lab.resolve(start.spec.package, named)
        if version and Version(version) < Version(start.environment.version):
            then = confirmed(runner, on_release(runner, "reading", start, version))[0].judgement
            if then.why.code == "other_result" and then.gave and then.focus[0] == symptom.index:
                wanted = replace(symptom, expected=(Quote(then.gave, "expected", "output"),))
                baseline = replace(baseline, symptoms=(wanted, *baseline.symptoms[1:]))
    return replace(start, claim=replace(start.claim, baseline=baseline))


def without_pins(inquiry: Inquiry) -> None:
    """Probes the reported release with the dependencies of its own time, once."""
    if inquiry.judged.pins and not inquiry.so_far.run_for("unpinned"):
        with suppress(*NO_RUN):
            on_release(inquiry.runner, "unpinned", inquiry.start, inquiry.start.spec.version)


def in_legacy_mode(inquiry: Inquiry) -> str | None:
    """Probes the newest release in the library's legacy mode, and says what that takes."""
    runner, start, newest = inquiry.runner, inquiry.start, inquiry.releases[-1]
    legacy = runner.profiles.of(start.spec.package).legacy
    if legacy is None or not found_in([legacy.when], start.program.script):
        return None
    if legacy.covers(start.spec.version) or not legacy.covers(newest):
        return None
    companions = (*start.spec.companions, *legacy.install)
    spec = replace(start.spec, version=newest, pins=(), companions=companions)
    program = replace(
        start.program, variables=(*start.program.variables, *legacy.variables.items())
    )
    with suppress(*NO_RUN):
        confirmed(runner, on_build(runner, "legacy", replace(start, program=program), spec))
    settings = [*legacy.install, *(f"{name}={value}" for name, value in legacy.variables.items())]
    return f"{legacy.name} ({' and '.join(f'`{each}`' for each in settings)})"


def on_nightly(inquiry: Inquiry) -> None:
    runner, start, nightly = inquiry.runner, inquiry.start, inquiry.runner.request.nightly
    with suppress(*NO_RUN):
        if nightly and (version := runner.lab.nightly(nightly)):
            spec = replace(start.spec, version=version, pins=(), distribution=nightly)
            confirmed(runner, on_build(runner, "nightly", start, spec))


def on_requested(inquiry: Inquiry) -> None:
    runner, start = inquiry.runner, inquiry.start
    for asked in runner.request.also_on:
        with suppress(*NO_RUN):
            if version := runner.lab.resolve(start.spec.package, asked):
                confirmed(runner, on_release(runner, "requested", start, version))
