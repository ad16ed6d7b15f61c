"""What only the real sandbox and index can show, on `packaging`, which is small."""

import sys

import pytest

from bot.repro.lab import Lab
from bot.repro.minimise.pytest_file import Issue
from bot.repro.minimise.stage import minimise
from bot.repro.reproduce import Cancelled, reproduce
from bot.repro.runs import Limits, Program
from bot.triage.compose import compose
from tests.bot.repro.edition import assessed, raised
from tests.bot.repro.verdicts.traces import fence

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

ISSUE = Issue("o/r", 7, "It goes wrong")
INVALID = raised("InvalidVersion: Invalid version: 'release 7'")
APP = """from packaging.version import Version

class Site:
    def __call__(self, request, start):
        start("200 OK", [])
        return [("the major release is %d" % Version(request["PATH_INFO"][1:]).minor).encode()]

app = Site()"""


@pytest.fixture(scope="module")
def lab():
    return Lab()


@pytest.fixture
def triage(knowledge, lab):
    def run(*texts, version="23.1", checkout=None, **options):
        assessment = assessed(knowledge, *texts, package="packaging", version=version, **options)
        return compose(assessment, reproduce(assessment.request, lab, checkout))

    return run


def test_a_regression_is_dated_and_a_pin_and_a_patch_are_seen_to_mend_it(triage):
    code = 'from packaging import version\nprint(version.parse("release 7"))'
    patch = "--- a/src/packaging/version.py\n+++ b/src/packaging/version.py\n@@\n"
    patch += "-    return Version(version)\n+    return Version(version.split()[-1])"
    body = f"It worked with packaging 21.0.{fence(code)}{INVALID}"
    found = triage(body, "Downgrade to 21.3", fence(patch, "diff"), bisect=True).evidence
    assert (found.last_working, found.broke_in, found.fixed_in) == ("21.3", "22.0", None)
    assert [(fix.nature, fix.verified) for fix in found.fixes] == [
        ("library", True),
        ("environment", True),
    ]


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
    result = triage(fence(launch) + fence(code, "python") + INVALID)
    assert result.evidence.verdict == "reproduced"
    assert "started the cluster's other workers" in result.comment


def test_a_script_that_the_report_runs_earlier_is_run_first(triage):
    writer = fence("import sys\nopen('tag', 'w').write(sys.argv[1])\nsys.exit()", "python")
    command = fence("python write.py 'release 7'")
    code = fence("from packaging import version\nversion.parse(open('tag').read())", "python")
    evidence = triage(f"\nwrite.py:{writer}{command}Then this fails:{code}{INVALID}").evidence
    assert evidence.verdict == "reproduced"
    assert evidence.repairs == ("ran the report's `write.py` first",)


def test_a_curl_line_is_replayed_against_the_posted_app(triage):
    curl = "$ curl localhost:8000/4.7\nthe major release is 7"
    evidence = triage(fence(APP, "python") + "Wrong answer:" + fence(curl)).evidence
    assert evidence.verdict == "reproduced"


def test_the_script_to_replay_writes_the_files_and_runs_pytest(triage, lab):
    test = "from tags import same\n\ndef test_same():\n    assert same()"
    module = "from packaging.requirements import Requirement\n"
    module += 'def same():\n    return Requirement("a>1") == Requirement("a>1")'
    shell = "$ pytest -q test_tags.py\n>       assert same()\nE       assert False\n"
    shell += "E        +  where False = same()\n1 failed in 0.03s"
    body = f"\ntags.py:{fence(module)}test_tags.py:{fence(test)}{fence(shell)}"
    evidence = triage(body, version="21.3").evidence
    assert (evidence.verdict, evidence.latest) == ("reproduced", "not_reproduced")
    environment = lab.environment(evidence.reproduction.spec)
    assert "1 failed" in lab.run(environment, Program(evidence.script), Limits()).stdout


def test_a_cancelled_report_stops_its_run(knowledge, lab):
    body, steps = fence("import packaging, time\ntime.sleep(600)") + INVALID, []
    request = assessed(knowledge, body, package="packaging", version="23.1").request
    with pytest.raises(Cancelled):
        reproduce(request, lab, None, steps.append, lambda: "Running" in "".join(steps))


def test_wrong_output_gets_a_test_of_the_value_that_the_post_expects(triage, lab):
    code = (
        "import json\nfrom packaging.markers import Marker\nprint(json.dumps([1]))\n"
        "def main():\n    marker = Marker('extra == \"My_Extra\"')\n    print(marker)\nmain()"
    )
    wrong, right = fence('extra == "My_Extra"'), fence('extra == "my-extra"')
    found = triage(f"{fence(code, 'python')}I get:{wrong}Expected:{right}", version="21.3")
    made = minimise(found.assessment.request, found.evidence, lab, ISSUE)
    assert made.example.lines == 2
    assert (made.test.expects, made.test.failed_on) == ("post", "packaging 21.3")
    assert made.test.passed_on == (f"packaging {lab.releases('packaging')[-1]}",)
    assert """== 'extra == "my-extra"'""" in made.test.source


def test_a_crash_in_the_repositorys_own_code_is_tested_in_a_subprocess(triage, lab, tmp_path):
    (tmp_path / "parcels.py").write_text("import ctypes\ndef peek(at):\n    ctypes.string_at(at)\n")
    code = fence("import parcels\nx = 1\nparcels.peek(0)", "python")
    body = f"{code}I get:{fence('Segmentation fault (core dumped)')}"
    found = triage(body, checkout=tmp_path, title="Segfault in peek")
    made = minimise(found.assessment.request, found.evidence, lab, ISSUE, checkout=tmp_path)
    assert made.example.lines == 2
    assert "subprocess.call" in made.test.source and "assert status >= 0" in made.test.source
