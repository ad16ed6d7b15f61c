"""Tells a user's report about Python code from proposals, tasks, reports from CI and native builds.

Each may well show an error, and so count as a bug; but no script or Python set-up is in question.
"""

import re
from typing import Literal

from classifiers.labels.kind import claims_failure, template_kind
from classifiers.reading.blocks import visible_text
from classifiers.reading.distributions import modules_of
from classifiers.reading.frames import path_parts
from classifiers.reading.prose import own_prose
from classifiers.reading.report import Report
from classifiers.thread import Thread

Purpose = Literal["report", "proposal", "task", "automated", "native"]

_MAX_TEXT = 6000
_CI = r"(?:ci|travis|appveyor|buildbot|jenkins|circle ?ci|azure pipelines?|github actions?)"
_CI_TITLE = re.compile(
    rf"(?<![\w/.`-]){_CI}\b(?!=)|^disabled test|\bnightly (?:\w+ )?(?:tests?|jobs?)\b"
)
_TEST_TITLE = re.compile(
    r"(?<!\w)test_(?!on_batch|step|size|function|data|split|score)\w{3}|\.tests\.\w"
    r"|\b(?:flaky|failing|broken|failed) (?:unit ?)?tests?\b"
    r"|\b(?:doc|unit ?)?tests? (?:\w+ )?(?:fail\w*|errors?)\b|\wtest\.test\w"
)
_TEST_TARGET = re.compile(r"(?<![\w:])//[\w/]{1,200}:\w{1,100}_test\b|\bbazel test\b")
_CI_RUN = re.compile(
    r"/runs/\d{6}|/actions/workflows/|dev\.azure\.com/\S{1,100}/_build|travis-ci\.\w+/\S{1,100}/(?:jobs|builds)/"
    r"|ci\.appveyor\.com/|circleci\.com/(?:gh|pipelines)/|/builders/\S{1,100}/builds/"
    r"|cirrus-ci\.com"
)
_NATIVE_TITLE = re.compile(
    r"(?<![\w.])(?:android|ios|java|kotlin|swift|c\+\+|c[- ]api|esp32|arduino|cortex|bazel|cmake"
    r"|makefile|gcc|clang|msvc|toolchain|cross[- ]compil\w+|from source|source build"
    r"|lib\w+\.(?:so|a|dylib) build)(?![a-z])|(?<!\S)//[\w/]+:\w"
)
_OTHER_LANGUAGE = re.compile(r"\b(?:in|using|from|with) (?:the )?(?:c\+\+|java\b)|\bc api\b", re.I)
_NATIVE_OUTPUT = re.compile(
    r"^ {0,8}(?:\S{1,300}\.(?:c|cc|cpp|cu|h|hpp):\d+(?::\d+)?: (?:fatal )?error"
    r"|\S{0,300}\bmake(?:\[\d+\])?: \*{3}"
    r"|ERROR: \S{1,300}/(?:BUILD|WORKSPACE)\S*:\d|FAILED: Build did not"
    r"|CMake Error|ninja: build stopped|FAILED: \S{1,300}\.o(?:bj)?\b|\S{0,300}meson\.build:\d"
    r"|.{0,300}(?:undefined reference to|\bjava\.lang\.\w+(?:Exception|Error))"
    r"|(?:\S{0,100}[$#>])?[ `]{0,9}(?:bazel (?:build|test)|make -f) )",
    re.M,
)
_NOT_ABOUT_RUNNING = re.compile(
    r"\b(?:docs?|documentation|docstring|website|typo|links? .{0,8}broken|diagram|user guide"
    r"|readme|changelog|intersphinx|auto[- ]?complet\w+|intellisense)\b"
)
_NO_CODE_APPLIES = re.compile(r"code to reproduce[\s#`*:]{1,20}(?:n/?a|not applicable)\b")
_CONTRIBUTING = re.compile(rf"\b(?:{_CI} (?:jobs?|runs?)|the ci|(?:our|common) tests|test suite)\b")
_TASK_TITLE = re.compile(
    r"\W{0,3}(?:(?:maint|mnt|tst|todo|chore|refactor|rf|meta|tracking|tracker|task|epic|cln|bld"
    r"|dep|depr|wip)\b|(?:deprecate|remove|rename|drop|migrate|bump|clean ?up|investigate|revisit"
    r"|review|replace|unify|simplify|switch|ensure|avoid|release \d) )"
)
_CHECKLIST = re.compile(r"^ *[-*] \[ \] (?!i\b)", re.M)
_PROPOSAL_TITLE = re.compile(r"\W{0,3}(?:rfc|proposal|api|idea|discussion|consider|should we)\b")
_PROPOSES_OUTRIGHT = re.compile(r"(?m)(?:^|\b(?:i|we) (?:would )?)propose\b")
_PROPOSES = re.compile(
    r"\bwe (?:should|could|might|may|need to|ought to|(?:probably |might )?want to)\b"
    r"|\b(?:should|shall|could) we\b|\bi (?:would |'d )?(?:propose|suggest)\b|\blet'?s\b"
    r"|\bshould (?:\w+ )?be (?:deprecated|removed|renamed|replaced|documented)\b"
)


def purpose_of(thread: Thread, report: Report) -> Purpose:
    title, body = thread.title.lower(), thread.body[:_MAX_TEXT].lower()
    if thread.by_bot or _CI_TITLE.search(title) or _CI_RUN.search(body):
        return "automated"
    runs_tests = "test" in (report.package or "")  # so its users write of their own
    if _is_own_test(report) or (_TEST_TITLE.search(title) and not runs_tests):
        return "automated"
    if _TEST_TARGET.search(body) or _is_native(thread, report):
        return "native"
    if _TASK_TITLE.match(title) or (_NOT_ABOUT_RUNNING.search(title) and not report.error):
        return "task"
    if _NO_CODE_APPLIES.search(body) and not (report.error or report.error_output or report.topics):
        return "task"
    if _PROPOSAL_TITLE.match(title) or template_kind(thread) in ("feature", "docs"):
        return "proposal"
    said = f"{title}\n{own_prose(thread.body)[:_MAX_TEXT].lower()}"
    shown = report.snippet or (report.error and report.error.frames)
    if not shown and _PROPOSES_OUTRIGHT.search(said):
        return "proposal"
    if report.error or report.error_output or "bug" in (report.stated_kind, template_kind(thread)):
        return "report"
    if len(_CHECKLIST.findall(body)) > 2 and not report.snippet:
        return "task"
    if _PROPOSES.search(said):
        return "proposal"
    if _CONTRIBUTING.search(said) and not report.snippet:
        return "task"
    return "report" if report.snippet or claims_failure(thread, report) else "task"


def _is_native(thread: Thread, report: Report) -> bool:
    """A build from source, or a use from another language. A wheel that pip can't build is not."""
    in_python = any(frame.path.endswith(".py") for frame in report.frames)
    if in_python or "pip" in thread.title.lower().split():
        return False
    text = f"{report.error_output or ''}\n{visible_text(thread.body)[:30_000]}"
    native = _NATIVE_TITLE.search(thread.title.lower()) or _NATIVE_OUTPUT.search(text)
    if not native and report.snippet is None:
        native = _OTHER_LANGUAGE.search(own_prose(thread.body)[:_MAX_TEXT])
    return bool(native) and "ailed building wheel" not in text


def _is_own_test(report: Report) -> bool:
    """The traceback passes through the library's own test suite."""
    modules = modules_of(report.package) if report.package else ()
    paths = (path_parts(frame.path) for frame in report.frames)
    return any(
        path[-1].startswith("test_") and "tests" in path and not set(modules).isdisjoint(path)
        for path in paths
    )
