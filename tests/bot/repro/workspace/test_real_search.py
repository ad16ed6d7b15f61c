"""Readings that need real files, commands or frameworks, in the real sandbox."""

import sys

import pytest
import yaml
from click.testing import CliRunner

from bot.cli.main import main
from bot.repro.lab import Lab
from bot.repro.reproduce import reproduce
from bot.triage.compose import compose
from classifiers.profile import Profile
from tests.bot.repro.edition import assessed, raised
from tests.bot.repro.verdicts.traces import fence

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

INVALID = raised("InvalidVersion: Invalid version: 'release 7'")
PARSE = "from packaging.version import Version\n"
VIEW = """from flask import Flask
app = Flask(__name__)

@app.route("/prices")
def prices():
    return [1, 2]

app.run()"""


@pytest.fixture(scope="module")
def lab():
    return Lab()


@pytest.fixture
def triage(knowledge, lab):
    def run(body, package="packaging", version="23.1", **options):
        assessment = assessed(knowledge, body, package=package, version=version, **options)
        return compose(assessment, reproduce(assessment.request, lab))

    return run


@pytest.mark.parametrize(
    ("body", "repair"),
    [
        (
            fence(f"{PARSE}Version(open('/home/me/tag.txt').read().strip())", "python")
            + "It holds"
            + fence("release 7"),
            "saved a block as `tag.txt`",
        ),
        (
            fence(
                f"{PARSE}Version('release %d' % open('/mnt/log.txt', 'w').write('7' * 7))", "python"
            ),
            "used `log.txt` in the working folder",
        ),
        (
            fence(f"import json\n{PARSE}Version(json.load(open('my.json')) or 'release 7')"),
            "made up `my.json`",
        ),
        (
            "Only with `python -O`:" + fence(f"{PARSE}Version('7' if __debug__ else 'release 7')"),
            "ran Python with `-O`",
        ),
    ],
)
def test_files_and_flags_are_supplied(triage, body, repair):
    found = triage(body + INVALID).evidence
    assert found.verdict == "reproduced", found.reason
    assert repair in "; ".join(found.repairs)


def test_made_up_data_that_fails_otherwise_blames_nobody(triage):
    result = triage(fence(f"{PARSE}Version(open('tags.csv').read())") + INVALID)
    assert (result.evidence.verdict, result.evidence.obstacle) == ("not_runnable", "files")
    assert "Your code fails" not in (result.comment or "")


def test_a_request_in_words_reaches_the_view_and_its_logged_error_counts(triage):
    error = raised("TypeError: The view function did not return a valid response.")
    found = triage(f"{fence(VIEW)}Open localhost:5000/prices.{error}", "flask", "2.1.3").evidence
    assert (found.verdict, found.status) == ("reproduced", "fixed")


def test_a_view_that_fails_otherwise_clears_nothing(triage):
    body = fence(VIEW) + fence("curl localhost:5000/prices") + raised("KeyError: 'price'")
    assert triage(body, "flask", "2.1.3").evidence.verdict == "not_runnable"


def test_django_models_get_their_tables(triage):
    code = "class Book(models.Model):\n    title = models.TextField()\n\n"
    code += "Book.objects.create(title='a')\nBook.objects.create(title='a')\nBook.objects.get()"
    error = raised("MultipleObjectsReturned: get() returned more than one Book -- it returned 2!")
    assert triage(fence(code, "python") + error, "django", "4.2").evidence.verdict == "reproduced"


def test_the_file_that_a_formatter_wrote_is_compared(triage):
    body = "Before:" + fence("import sys\nimport os\nprint( 1 )", "python")
    body += "I run" + fence("isort tidy.py", "sh")
    body += "Actual output:" + fence("import os\nimport sys\n\nprint( 1 )", "python")
    result = triage(body, "isort", "5.13.2")
    assert result.evidence.verdict == "reproduced", result.evidence.reason
    assert "writes" in result.comment


def test_a_picture_that_differs_is_a_finding_without_a_verdict(triage):
    code = "import matplotlib, matplotlib.pyplot as plt\n"
    code += "colour = 'red' if matplotlib.__version__ == '3.10.0' else 'blue'\n"
    code += "plt.bar([1, 2], [3, 1], color=colour)"
    result = triage(fence(code, "python") + "The bars look odd.", "matplotlib", "3.10.0")
    drawn = result.evidence.pictures
    assert drawn.differ
    assert bytes.fromhex(drawn.reported).startswith(b"\x89PNG")
    assert "**The picture changed**" in result.comment
    assert result.evidence.verdict == "not_runnable"


def test_a_drafted_profile_is_a_valid_one(lab):
    result = CliRunner().invoke(main, ["profile", "suggest", "isort", "--version", "5.13.2"])
    assert Profile.model_validate(yaml.safe_load(result.stdout)).command == "isort {file}"


def test_a_checkers_input_that_the_title_names_is_no_mere_lead_up(triage):
    body = fence("def basket():\n    return prices\n\nbasket()", "python")
    body += "It wrongly says:" + fence("$ pyflakes shop.py\nshop.py:2:12: undefined name 'prices'")
    assert triage(body, "pyflakes", "3.2.0", title="False alarm in basket").evidence.symptom
