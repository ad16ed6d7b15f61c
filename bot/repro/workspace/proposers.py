"""Proposes the next readings of a report, from what stopped the last. None of them judges."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from packaging.version import Version

from bot.repro.environments.spec import EnvironmentSpec
from bot.repro.runner import Attempt, Runner
from bot.repro.verdicts.errors import is_missing_api
from bot.repro.verdicts.failures import failures_in
from bot.repro.workspace.name_search import imports_from_library
from bot.repro.workspace.preparing import lacking_names, with_imports
from bot.repro.workspace.usage import usage_in
from classifiers.reading.code import Posts
from classifiers.reading.code.launching import as_launched
from classifiers.reading.code.missing_files import with_missing_file
from classifiers.reading.code.variants import variants
from classifiers.reading.workspace import Workspace

_NO_ATTRIBUTE = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")


@dataclass(frozen=True)
class Reading:
    spec: EnvironmentSpec
    workspace: Workspace
    mends: bool = False  # it takes the place of the reading that it came from


Proposer = Callable[[Runner, Attempt], Iterator[Reading]]


def _with_names_found(runner: Runner, attempt: Attempt) -> Iterator[Reading]:
    """Also where we took a name for the standard library's module, and it is the library's."""
    workspace, code = attempt.claim.workspace, attempt.claim.workspace.code
    said = [seen.raised.message for seen in attempt.run.trace if seen.raised]
    for module in (slip[1] for slip in map(_NO_ATTRIBUTE.match, said) if slip):
        if not re.search(rf"import {re.escape(module)}\b(?!.*\.)", runner.request.text):
            code = code.replace(f"import {module}\n", "", module != attempt.spec.package)
    lacks = code != workspace.code or any("is not defined" in message for message in said)
    lacking = lacking_names(runner, code) if lacks else ()
    found = imports_from_library(runner, attempt, code, lacking) if lacking else {}
    if found and not set(found.values()) <= set(workspace.code.split("\n")):
        usage = usage_in(attempt.environment)
        unusual = (" as " in s and s not in usage.usual_imports(n) for n, s in found.items())
        workspace = replace(workspace, code=code, guessed=workspace.guessed or any(unusual))
        yield Reading(attempt.spec, with_imports(workspace, found, last=True), mends=True)


def _with_files(runner: Runner, attempt: Attempt) -> Iterator[Reading]:
    failed = next(failures_in(attempt.run), None)
    if failed and failed.raised and attempt.judgement.why.code == "files":
        posts = runner.request.posts
        posts = posts if runner.request.reads_posts else Posts("", "", error=posts.error)
        for each in with_missing_file(attempt.claim.workspace, failed.raised.message, posts):
            yield Reading(attempt.spec, each)


def _as_failing(runner: Runner, attempt: Attempt) -> Iterator[Reading]:
    request = runner.request
    if request.reads_posts and attempt.judgement.obstacle not in ("network", "module", "files"):
        for each in variants(attempt.claim.workspace, request.report.error, request.text):
            yield Reading(attempt.spec, each)


def _as_launched(runner: Runner, attempt: Attempt) -> Iterator[Reading]:
    if runner.request.reads_posts and not attempt.run.raised:
        for each in as_launched(attempt.claim.workspace, runner.request.text):
            yield Reading(attempt.spec, each)


def _on_release_with_api(runner: Runner, attempt: Attempt) -> Iterator[Reading]:
    """A report from the default branch names the release before it."""
    failed, spec = next(failures_in(attempt.run), None), attempt.spec
    is_named = spec.package in runner.request.report.versions
    if not (failed and is_named and is_missing_api(failed.error, failed.seen.source)):
        return
    if attempt.verdict == "different_error" and not attempt.claim.workspace.guessed:
        ran = Version(spec.version)
        later = [v for v in runner.lab.releases(spec.package) if Version(v) > ran]
        series = [v for v in later if Version(v).release[:2] != ran.release[:2]]
        for version in series[:1] or later[:1]:
            repair = f"ran it on {version}, as {spec.version} lacks something that it uses"
            yield Reading(replace(spec, version=version), attempt.claim.workspace.guess(repair))


# Each with what its first proposal costs. The search runs the cheapest reading next.
PROPOSERS: tuple[tuple[Proposer, float], ...] = (
    (_with_names_found, 0.1),
    (_as_failing, 0.9),
    (_with_files, 0.9),
    (_as_launched, 1.2),
    (_on_release_with_api, 1.6),
)
