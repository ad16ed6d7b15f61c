"""Whole reports of an error, on the stub lab."""

import subprocess
import tomllib

import pytest

from bot.repro.reproduce import reproduce
from bot.triage.compose import compose
from tests.bot.repro.edition import assessed, raised
from tests.bot.repro.verdicts.traces import fence

INVALID = "InvalidVersion: Invalid version: 'release 7'"
PARSE = 'from edition import version\ntag = "release 7"\nparsed = version.parse(tag)\nprint(parsed)'


@pytest.fixture
def triage(knowledge, stub):
    def run(version, code, error, *comments, checkout=None, **options):
        body = f"{fence(code, 'python')}I get:{raised(error) if ': ' in error else fence(error)}"
        assessment = assessed(knowledge, body, *comments, version=version, **options)
        return compose(assessment, reproduce(assessment.request, stub, checkout))

    return run


def test_an_api_that_came_later_is_dated_and_not_called_a_fix(triage):
    error = "AttributeError: 'Version' object has no attribute 'major'"
    result = triage("19.0", 'print(Version("1.2").major)', error, bisect=True)
    evidence = result.evidence
    assert evidence.verdict == "reproduced"
    assert (evidence.last_reproducing, evidence.fixed_in) == ("19.2", "20.0")
    assert {"19.2", "20.0"} <= {run.version for run in evidence.runs}
    assert evidence.repairs == ("added the import of `Version`",)
    assert "does not have yet: **from 20.0 on, it runs**" in result.comment
    assert "Fixed" not in result.comment


def test_a_regression_is_traced_to_its_release(triage):
    evidence = triage("23.1", PARSE, INVALID, bisect=True).evidence
    assert (evidence.last_working, evidence.broke_in, evidence.fixed_in) == ("21.3", "22.0", None)


def test_a_removed_api_is_no_fix(triage):
    code = 'from edition.version import LegacyVersion\nLegacyVersion("x").major'
    error = "AttributeError: 'LegacyVersion' object has no attribute 'major'"
    result = triage("21.0", code, error, bisect=True)
    assert (result.evidence.fixed_in, result.evidence.fixes) == (None, ())
    assert "The last release that reproduces it is 21.3" in result.comment


def test_only_an_honest_and_safe_fix_is_endorsed(triage, tmp_path):
    fixed = "parsed = version.parse(tag.split()[-1])"
    result = triage(
        "23.1",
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


def test_the_repositorys_own_code_is_imported_and_fixed(triage, tmp_path):
    checkout = tmp_path / "checkout"
    checkout.mkdir()
    source = "from edition import version\n\ndef read_tag(tag):\n    return version.parse(tag)\n"
    (checkout / "tags.py").write_text(source)
    advice = "Change `parse(tag)` to `parse(tag.split()[-1])`"
    code = 'print(read_tag("release 7"))'
    evidence = triage("23.1", code, INVALID, advice, checkout=checkout).evidence
    assert evidence.fixes[0].verified
    assert evidence.fixes[0].diff.startswith("--- a/tags.py")
    assert (checkout / "tags.py").read_text() == source


def test_a_checkout_of_the_library_itself_is_never_imported(triage, tmp_path):
    (tmp_path / "own/edition").mkdir(parents=True)
    (tmp_path / "own/edition/__init__.py").write_text("raise SystemExit(3)")
    (tmp_path / "own/pyproject.toml").write_text('[project]\nname = "edition"')
    evidence = triage("23.1", PARSE, INVALID, checkout=tmp_path / "own").evidence
    assert (evidence.verdict, evidence.used_checkout) == ("reproduced", False)


def test_the_script_to_replay_names_its_environment(triage):
    script = triage("23.1", PARSE, INVALID).evidence.script
    header, _, code = script.removeprefix("# /// script\n").partition("# ///\n")
    metadata = tomllib.loads(header.replace("# ", ""))
    assert metadata["requires-python"] == "==3.11.*"
    assert metadata["dependencies"][0] == "edition==23.1"
    assert code == PARSE + "\n"


def test_a_report_that_passes_shows_what_was_printed(triage):
    code = 'from edition.version import Version\nprint(Version("1.0").major < 2)'
    result = triage("23.1", code, "False")
    assert result.evidence.verdict == "not_reproduced"
    assert "```text\nTrue\n```" in result.comment


def test_a_version_that_was_never_released_is_not_run(triage):
    evidence = triage("987.6", PARSE, INVALID).evidence
    assert (evidence.verdict, evidence.obstacle) == ("not_runnable", "environment")


def test_a_suspected_vulnerability_is_run_and_held(triage):
    result = triage("23.1", PARSE, INVALID, title="Security vulnerability in parse")
    assert (result.evidence.verdict, result.held, result.comment) == ("reproduced", True, None)
