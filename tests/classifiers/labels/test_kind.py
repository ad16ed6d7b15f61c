import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.triage.knowledge.starters import kind_starter
from classifiers.labels.kind import decide_kind
from classifiers.reading.report import read_report
from classifiers.thread import Thread

CODE = "\n```python\nimport numpy as np\nprint(np.round(np.array([2.5, 3.5])))\n```\n"
ERROR = """
```
Traceback (most recent call last):
  File "a.py", line 2, in <module>
    table.pivot(index="day")
TypeError: pivot() takes no keyword arguments
```
"""
BUG_FORM = "### Describe the bug\n\n{}\n\n### Steps to reproduce\n\n{}\n\n### Versions\n\nn/a"

ISSUES = {
    "bug": [
        ("How do I get pivot to work?", f"Sorry if this is a silly question!{CODE}{ERROR}"),
        ("Help with pivot", f"### Issue type\n\nSupport\n\n### What happened\n{CODE}{ERROR}"),
        ("Is this rounding intended?", f"{CODE}It prints [2. 4.] but I expected [3. 4.]."),
        ("Rounding of halves", f"{CODE}This gives 2 for the first entry. It should be 3."),
        ("round() and halves", f"{CODE}Output: `[2. 4.]`\n\nExpected: `[3. 4.]`"),
        ("Sorting is ten times slower in 2.1", f"Took 1 s on 2.0 and takes 10 s now.{CODE}"),
        ("Memory grows with every call", f"After an hour the process uses 30 GB.{CODE}"),
        ("fit never returns", f"It sits there forever with two workers.{CODE}"),
        ("Timezone disappears after a merge", f"The column comes back naive.{CODE}"),
        ("Can't import on my Mac", "Since the update the import gives an error about a symbol."),
        ("Crash 3 in the loader", "It crashes on my file 3 with an error."),
        ("The tutorial's example fails", f"Copied from the docs:{CODE}{ERROR}"),
        ("Why does my loss become NaN on the GPU only?", f"On the CPU it trains well.{CODE}"),
        ("Add raises on empty tables", f"{CODE}{ERROR}"),
        ("Make_grid drops the last row", f"I pass nine images and get eight back.{CODE}"),
        ("Help text shows the old default", f"The option says 5, though I set 7.{CODE}"),
        ("Support vectors are empty after pickling", f"They were there before.{CODE}"),
        ("El resultado es incorrecto", f"Con la versión 2.1 el redondeo falla.{CODE}"),
        ("保存模型后结果不一致", f"加载之后输出变了。{CODE}"),
        ("BUG:", ""),
    ],
    "feature": [
        ("Round half up", BUG_FORM.format("Not a bug. Could you add a mode for this?", CODE)),
        ("Pivot by keyword", f"It would be nice if this were supported. Today:{ERROR}"),
        ("ENH: keywords for pivot", f"{CODE}{ERROR}"),
        ("Support pathlib paths in load", "Strings work. Accepting a Path would save a str()."),
        ("A weighted median", f"There is none yet. I imagine something like:{CODE}"),
        ("Option to keep the key order", "Diffs of our files are noisy. A flag would help a lot."),
        ("Wheels for Python 3.14", "Are there any plans to publish them?"),
        ("Let round take a mode", f"Proposed API:{CODE}I can send a pull request."),
        ("[Feature request] raise an error on duplicate keys", "Now the last one wins silently."),
        ("希望增加中位数函数", "建议增加一个可以忽略缺失值的函数。"),
    ],
    "question": [
        ("How can I round halves up?", f"I have this so far:{CODE}What is the usual approach?"),
        ("Freezing layers", f"How do I train only the last two? Nothing is broken.{CODE}"),
        ("Difference between apply and map", "When should I use one or the other?"),
        ("Is the loader thread-safe?", "I want to share one between workers."),
        ("Rounding", BUG_FORM.format("No error, just a question: how do I round up?", CODE)),
        ("Best way to save a model", f"This works, but is it the recommended way?{CODE}"),
        ("How to catch parse errors?", f"Which exception should I catch if loading fails?{CODE}"),
        ("What does axis=-1 mean here", f"I read the docs and I don't understand it.{CODE}"),
        ("如何保存模型", "请问训练完以后怎么保存？"),
    ],
    "docs": [
        ("Typo in the install guide", "The second paragraph says 'pyhton'."),
        ("DOC: the default of ddof is wrong", "The docstring says 0; it is 1."),
        ("Broken link in the README", "The link to the tutorial gives a 404."),
        ("The docstring of round omits halves", f"It should mention this behaviour:{CODE}"),
    ],
    "other": [("hi", ""), ("", "")],
}


def kind(title, body, **fields):
    thread = Thread("acme/kiln", 1, title, body, **fields)
    return decide_kind(thread, read_report(thread), kind_starter().chances(thread))


@pytest.mark.parametrize(
    ("expected", "title", "body"),
    [pytest.param(k, *issue, id=issue[0]) for k, issues in ISSUES.items() for issue in issues],
)
def test_kind(expected, title, body):
    assert kind(title, body) == expected


def test_a_maintainers_label_settles_a_doubtful_kind():
    assert kind("Tabs in the table view", "They take one column.", labels=("bug",)) == "bug"
    assert (
        kind("Tabs in the table view", "They take one column.", issue_type="Feature") == "feature"
    )


@given(st.text(max_size=80), st.text(max_size=400))
def test_any_text_has_a_kind(title, body):
    assert kind(title, body) in ISSUES
