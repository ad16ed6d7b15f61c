"""Whole reports in the real sandbox. `packaging` is small, and has had each kind of change."""

import subprocess
import tomllib

import pytest

from bot.config import Config, Run, Stages
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.store.database import open_database
from bot.triage.assess import assess
from bot.triage.compose import compose
from bot.triage.knowledge import Knowledge
from bot.triage.values import Project
from classifiers.thread import Comment, Thread

TRACEBACK = 'Traceback (most recent call last):\n  File "<stdin>", line 3, in <module>'
INVALID = "InvalidVersion: Invalid version: 'release 7'"
PARSE = (
    'from packaging import version\ntag = "release 7"\nparsed = version.parse(tag)\nprint(parsed)'
)


@pytest.fixture(scope="module")
def lab():
    return Lab()


@pytest.fixture
def triage(lab, tmp_path):
    with open_database(f"sqlite:///{tmp_path / 'db'}") as db:

        def run(said, code, error, *comments, checkout=None, bisect=False, title="It crashes"):
            shown = f"{TRACEBACK}\n{error}" if ": " in error else error
            body = f"Python 3.11, {said}\n```python\n{code}\n```\nI get:\n```\n{shown}\n```"
            posts = tuple(Comment(text, f"user{n}") for n, text in enumerate(comments))
            thread = Thread(
                "o/r", 1, title, f"### Issue type\n\nBug\n\n### What\n\n{body}", "ann", posts
            )
            config = Config(package="packaging", stages=Stages(bisect=bisect), run=Run(seconds=20))
            assessment = assess(thread, Project(config), Knowledge(db))
            return compose(assessment, reproduce(assessment.request, lab, checkout))

        yield run


def test_an_api_that_came_later_is_dated_and_not_called_a_fix(triage):
    error = "AttributeError: 'Version' object has no attribute 'major'"
    result = triage("packaging 19.0", 'print(Version("1.2").major)', error, bisect=True)
    evidence = result.evidence
    assert evidence.verdict == "reproduced"
    assert (evidence.last_reproducing, evidence.fixed_in) == ("19.2", "20.0")
    assert {"19.2", "20.0"} <= {run.version for run in evidence.runs}
    assert evidence.repairs == ("added the import of `Version`",)
    assert "does not have yet: **from 20.0 on, it runs**" in result.comment
    assert "Fixed" not in result.comment


def test_a_regression_is_traced_to_its_release(triage):
    said = "packaging 23.1. It worked with packaging 21.0."
    evidence = triage(said, PARSE, INVALID, bisect=True).evidence
    assert (evidence.last_working, evidence.broke_in, evidence.fixed_in) == ("21.3", "22.0", None)


def test_a_clusters_workers_run_side_by_side(triage):
    launch = "\n".join(f"TF_CONFIG={role} python node.py" for role in ("chief", "worker"))
    code = """import os, pathlib, time
from packaging import version
note = pathlib.Path(os.environ["TF_CONFIG"])
note.write_text("release 7")
while not os.path.exists("worker"):
    time.sleep(0.05)
if note.name == "chief":
    version.parse(note.read_text())"""
    result = triage(f"packaging 23.1\n```\n{launch}\n```", code, INVALID)
    assert result.evidence.verdict == "reproduced"
    assert "started the cluster's other workers" in result.comment


def test_a_script_that_the_report_runs_earlier_is_run_first(triage):
    writer = "import sys\nopen('tag', 'w').write(sys.argv[1])\nsys.exit()"
    said = f"packaging 23.1\n\nwrite.py:\n```python\n{writer}\n```\n"
    said += "```\npython write.py 'release 7'\n```\nThen this fails:"
    result = triage(
        said, "from packaging import version\nversion.parse(open('tag').read())", INVALID
    )
    assert result.evidence.verdict == "reproduced"
    assert result.evidence.repairs == ("ran the report's `write.py` first",)


def test_a_removed_api_is_no_fix(triage):
    code = 'from packaging.version import LegacyVersion\nLegacyVersion("x").major'
    error = "AttributeError: 'LegacyVersion' object has no attribute 'major'"
    result = triage("packaging 21.0", code, error, bisect=True)
    assert (result.evidence.fixed_in, result.evidence.fixes) == (None, ())
    assert "The last release that reproduces it is 21.3" in result.comment


def test_only_an_honest_and_safe_fix_is_endorsed(triage, tmp_path):
    fixed = "parsed = version.parse(tag.split()[-1])"
    result = triage(
        "packaging 23.1",
        PARSE,
        INVALID,
        "Replace `version.parse(tag)` with `version.parse(tag.strip())`",
        "Replace `version.parse(tag)` with `version.parse(eval('str(7)'))`",
        "Replace `version.parse(tag)` with `version.parse(tag) if False else tag`",
        "```diff\n-parsed = version.parse(tag)\n+parsed = None\n"
        "+if False:\n+    version.parse(tag)\n```",
        "pip install some-strangers-package==1.0",
        f"```python\nimport math\nunrelated = math.floor(2.5)\n{fixed}\n```",
    )
    best, *others = result.evidence.fixes
    assert best.verified
    assert best.summary == f"-parsed = version.parse(tag)\n+{fixed}"
    (tmp_path / "repro.py").write_text(result.evidence.script)
    subprocess.run(["git", "apply"], input=best.diff, text=True, cwd=tmp_path, check=True)
    assert fixed in (tmp_path / "repro.py").read_text()
    assert [fix.failure for fix in others] == [
        "it still fails the same way",
        "it runs text as code",
        "it skips the failing call",
        "it skips the failing call",
        "it installs some-strangers-package, which is not on the allow-list",
    ]
    assert "strangers" not in result.comment
    assert "eval" not in result.comment


def test_a_pin_and_a_patch_to_the_library_are_told_apart(triage):
    patch = "--- a/src/packaging/version.py\n+++ b/src/packaging/version.py\n@@\n"
    patch += "-    return Version(version)\n+    return Version(version.split()[-1])"
    advice = ("Downgrade to 21.3", f"```diff\n{patch}\n```")
    fixes = triage("packaging 23.1", PARSE, INVALID, *advice).evidence.fixes
    assert [(fix.nature, fix.verified) for fix in fixes] == [
        ("library", True),
        ("environment", True),
    ]


def test_the_repositorys_own_code_is_imported_and_fixed(triage, tmp_path):
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    source = "from packaging import version\n\ndef read_tag(tag):\n    return version.parse(tag)\n"
    (checkout / "tags.py").write_text(source)
    advice = "Change `parse(tag)` to `parse(tag.split()[-1])`"
    code = 'print(read_tag("release 7"))'
    evidence = triage("packaging 23.1", code, INVALID, advice, checkout=checkout).evidence
    assert evidence.fixes[0].verified
    assert evidence.fixes[0].diff.startswith("--- a/tags.py")
    assert (checkout / "tags.py").read_text() == source


def test_a_checkout_of_the_library_itself_is_never_imported(triage, tmp_path):
    (tmp_path / "own/packaging").mkdir(parents=True)
    (tmp_path / "own/packaging/__init__.py").write_text("raise SystemExit(3)")
    (tmp_path / "own/pyproject.toml").write_text('[project]\nname = "packaging"')
    evidence = triage("packaging 23.1", PARSE, INVALID, checkout=tmp_path / "own").evidence
    assert (evidence.verdict, evidence.used_checkout) == ("reproduced", False)


def test_the_script_to_replay_names_its_environment(triage):
    script = triage("packaging 23.1", PARSE, INVALID).evidence.script
    header, _, code = script.removeprefix("# /// script\n").partition("# ///\n")
    metadata = tomllib.loads(header.replace("# ", ""))
    assert metadata["requires-python"] == "==3.11.*"
    assert metadata["dependencies"][0] == "packaging==23.1"
    assert code == PARSE + "\n"


def test_a_report_that_passes_shows_what_was_printed(triage):
    code = 'from packaging.version import Version\nprint(Version("1.0") < Version("1.1"))'
    result = triage("packaging 23.1", code, "False")
    assert result.evidence.verdict == "not_reproduced"
    assert "```text\nTrue\n```" in result.comment


def test_a_version_that_was_never_released_is_because(triage):
    evidence = triage("packaging 987.6", PARSE, INVALID).evidence
    assert (evidence.verdict, evidence.obstacle) == ("not_runnable", "environment")


def test_a_suspected_vulnerability_is_run_and_held(triage):
    result = triage("packaging 23.1", PARSE, INVALID, title="Security vulnerability in parse")
    assert (result.evidence.verdict, result.held, result.comment) == ("reproduced", True, None)
