"""Questions and answers on GitHub, and projects that want a comment only on request."""

from click.testing import CliRunner

from bot.cli.main import main
from tests.installed_app import REPO, VAGUE

ON_REQUEST = "comment: {when: requested}"
PASSES = """```python
import yaml
print(yaml.safe_load("a: 1"))
```
```
Traceback (most recent call last):
  File "load.py", line 2, in <module>
TypeError: 'NoneType' object is not callable
```"""


def test_an_answer_is_run_and_clears_the_question_and_the_label(app):
    app.configure("package: PyYAML")
    number = app.report(PASSES)
    assert "**Please add** your pyyaml version" in app.replies(number)[0]
    assert "needs-info" in app.labels(number)

    app.say(number, "I use 5.9", "reporter")
    assert "There is no release `5.9`" in app.replies(number)[0]
    assert "needs-info" in app.labels(number)

    app.say(number, "I use 6.0.1", "reporter")
    [comment] = app.replies(number)
    assert comment.startswith("**Not reproduced** on pyyaml 6.0.1")
    assert "Please add" not in comment and "no release" not in comment
    assert "needs-info" not in app.labels(number)


def test_a_comment_on_request_comes_at_a_maintainers_word_and_stays(app):
    app.configure(ON_REQUEST)
    number = app.report()
    app.say(number, "/triage", "reporter")
    assert (app.replies(number), app.labels(number)) == ([], {"bug"})
    app.say(number, "/triage", "maya")
    app.say(number, "Same here.", "bystander")
    assert (len(app.replies(number)), app.labels(number)) == (1, {"bug", "needs-info"})


def test_applying_to_one_issue_is_a_request_and_to_many_is_not(app, github):
    app.configure(ON_REQUEST)
    number = github.open_issue(REPO, "Loader crashes with a TypeError", VAGUE)
    CliRunner().invoke(main, ["triage", REPO, "--no-run", "--apply"], catch_exceptions=False)
    app.settle()
    assert (app.replies(number), app.labels(number)) == ([], {"bug"})
    assert app.triage(number).withheld
    result = CliRunner().invoke(main, ["triage", f"{REPO}#{number}", "--no-run", "--apply"])
    assert "Could you add these?" in result.stdout
    assert len(app.replies(number)) == 1
