import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.reading.error_mentions import commented_error
from classifiers.reading.frames import library_of
from classifiers.reading.tracebacks import (
    crash_from,
    failure_from,
    read_failures,
    reported_failure,
    reported_failures,
)
from tests.classifiers.reading.threads import thread

PLAIN = """\
Traceback (most recent call last):
  File "/srv/oven/bake.py", line 8, in warm
    dial.turn(220)
    ^^^^^^^^^^^^^^
  File "/srv/env/lib/python3.11/site-packages/dials/knob.py", line 41, in turn
    raise ValueError(text)
ValueError: the dial stops at 200"""
LINES = PLAIN.split("\n")

STYLES = {
    "cpython": PLAIN,
    "fenced, with prose after": f"```pytb\n{PLAIN}\n```\nany idea why?",
    "unindented, with CRLF": "\r\n".join(map(str.strip, LINES)),
    "flattened": " ".join(line.strip() for line in LINES if "^" not in line),
    "quoted": "\n".join(f"> {line}" for line in LINES),
    "coloured": "\n".join(f"\x1b[31m{line}\x1b[0m" for line in LINES),
    "from a container": "\n".join(f"web_1  | {line}" for line in LINES),
    "as HTML": "<pre>" + "<br>".join(LINES).replace('"', "&quot;") + "</pre>",
    "as JSON": '{"exc": "' + "\\n".join(LINES).replace('"', '\\"') + '"}',
    "ipython 8": """\
ValueError                 Traceback (most recent call last)
Cell In[4], line 8
      7 dial = Dial()
----> 8 dial.turn(220)

File ~/env/lib/python3.11/site-packages/dials/knob.py:41, in Dial.turn(self, to)
---> 41     raise ValueError(text)

ValueError: the dial stops at 200""",
    "colab": """\
ValueError                 Traceback (most recent call last)
<ipython-input-4-9f> in <module>()
----> 8 dial.turn(220)
      9 print("warm")

1 frames
[/usr/lib/python3/dist-packages/dials/knob.py](https://localhost:8080/#) in turn(self, to)
---> 41     raise ValueError(text)

ValueError: the dial stops at 200""",
    "pytest, long": """\
    def test_warm():
>       dial.turn(220)

test_bake.py:8:
_ _ _ _ _ _
>       raise ValueError(text)
E       ValueError: the dial stops at 200

env/lib/python3.11/site-packages/dials/knob.py:41: ValueError""",
    "pytest, short": """\
test_bake.py:8: in test_warm
    dial.turn(220)
env/lib/python3.11/site-packages/dials/knob.py:41: in turn
    raise ValueError(text)
E   ValueError: the dial stops at 200""",
    "rich": """\
╭──── Traceback (most recent call last) ────╮
│ /srv/oven/bake.py:8 in warm               │
│ ❱  8 │   dial.turn(220)                   │
│ /env/site-packages/dials/knob.py:41 in turn │
│ ❱ 41 │   raise ValueError(text)           │
╰───────────────────────────────────────────╯
ValueError: the dial stops at 200""",
    "autograph": """\
StagingError: in user code:

    /srv/oven/bake.py:8 warm  *
        dial.turn(220)
    /env/site-packages/dials/knob.py:41 turn  **
        raise ValueError(text)

    ValueError: the dial stops at 200""",
}


@pytest.mark.parametrize("style", STYLES)
def test_every_style_gives_the_same_failure(style):
    failure = reported_failure(thread(STYLES[style]))
    assert (failure.type, failure.message) == ("ValueError", "the dial stops at 200")
    assert [(frame.line, frame.code, frame.library) for frame in failure.frames] == [
        (8, "dial.turn(220)", None),
        (41, "raise ValueError(text)", "dials"),
    ]


WRAPPED = {
    "layer": 'Exception encountered when calling layer "mix" (type Mix).\n\nbad rank 3\n\n'
    "Call arguments received by layer:\n  • x=1",
    "keras 3": "Exception encountered when calling Mix.call().\n\n\x1b[1mCould not automatically "
    "infer the output shape / dtype of 'mix'. Error encountered:\n\nbad rank 3\x1b[0m\n\n"
    "Arguments received by Mix.call():",
    "graph": "Graph execution error:\n\nDetected at node 'mix/Add' defined at (most recent call "
    "last):\n  File \"a.py\", line 1, in f\n    g()\nNode: 'mix/Add'\nbad rank 3\n [[node Add]]",
    "graph, spaced": "Graph execution error:\n\nDetected at node mix/Add defined at (most recent "
    'call last):\n  File "a.py", line 1, in f\n\n  File "b.py", line 2, in g\n\nbad rank 3',
    "graph, 2.7": "Originated from a graph execution error.\n\nThe graph execution error is "
    "detected at a node built at (most recent call last):\n>>>  File a.py, line 1, in f\n\n"
    "Error detected in node 'x' defined at: File \"a.py\", line 1, in f\n\nTypeError: bad rank 3",
    "roots": "2 root error(s) found.\n  (0) INVALID_ARGUMENT:  bad rank 3\n\t [[node a]]",
    "eager": "{{function_node __wrapped__Add_device_/device:GPU:0}} bad rank 3 [Op:Add] name: ",
}


@pytest.mark.parametrize("wrapper", WRAPPED)
def test_a_run_and_a_paste_unwrap_to_the_same_core(wrapper):
    raised = failure_from("errors.TypeError", WRAPPED[wrapper])
    (pasted,) = read_failures(f"TypeError: {WRAPPED[wrapper]}")
    assert (raised.type, raised.message) == (pasted.type, pasted.message)
    assert raised.message == "bad rank 3"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I get `KeyError: 'oven'` on Mondays", ("KeyError", "'oven'")),
        ("It says OSError: disk is full when I save", ("OSError", "disk is full")),
        ("NameError: no x. Did you mean: 'y'?", ("NameError", "no x.")),
        ("Traceback (most recent call last):\nStopIteration", ("StopIteration", "")),
        ('File "a.py", line 1, in f\n  g()\nsocket.timeout: timed out', ("timeout", "timed out")),
        ("dials.parse.InvalidDial: no such notch", ("InvalidDial", "no such notch")),
        ("E       assert 1 == 2\n\nt.py:5: AssertionError", ("AssertionError", "assert 1 == 2")),
        ("Exception Type: OvenError at /a/\nException Value: cold", ("OvenError", "cold")),
        ("Segmentation fault (core dumped)", ("SIGSEGV", "")),
        ("Process finished with exit code -1073741819 (0xC0000005)", ("SIGSEGV", "")),
        ("F core/dial.cc:9] Check failed: n > 0\nAborted", ("SIGABRT", "Check failed: n > 0")),
        ("It segfaults on empty input.", ("SIGSEGV", "")),
    ],
)
def test_short_forms_are_read(text, expected):
    failure = reported_failure(thread(text))
    assert (failure.type, failure.message) == expected


@pytest.mark.parametrize(
    "text",
    [
        "```python\ntry:\n    turn()\nexcept ValueError:\n    pass\n```",
        "<!-- Paste the error, e.g. KeyError: 0 -->",
        "I expected ValueError: too hot",
        "WARNING:tensorflow:could not convert f: AttributeError: no body",
        "There is no segfault, only a wrong number.",
        "dials.knob.FineDial: does not turn",
    ],
)
def test_talk_of_an_error_is_not_one(text):
    assert reported_failure(thread(text)) is None


def test_the_last_traceback_counts_and_the_others_are_kept():
    first = PLAIN.replace("ValueError: the dial stops at 200", "KeyError: 'dial'")
    at_exit = "Exception ignored in: <function close>\n" + PLAIN.replace("ValueError", "OSError")
    body = f"{first}\n\nDuring handling of the above exception:\n\n{PLAIN}\n{at_exit}"
    failures = reported_failures(thread(f"{body}\n\nOnce I also saw TypeError: odd"))
    assert [failure.type for failure in failures] == ["ValueError", "KeyError", "TypeError"]


def test_a_group_outranks_its_members():
    group = 'File "a.py", line 1, in f\n  g()\nExceptionGroup: tasks (1 sub-exception)\n'
    body = "\n".join(f"| {line}" for line in (group + PLAIN).split("\n"))
    assert [f.type for f in reported_failures(thread(body))] == ["ExceptionGroup", "ValueError"]


def test_only_the_reporters_own_replies_count():
    assert reported_failure(thread("Broken", ("bob", PLAIN), ("ada", STYLES["quoted"]))) is None
    assert reported_failure(thread("Broken", ("ada", PLAIN))).type == "ValueError"


@pytest.mark.parametrize("body", ["I saw some OSError: odd", "ValueError: the dial stops at 200"])
def test_a_reply_can_supply_the_stack_that_the_body_lacks(body):
    failure = reported_failure(thread(body, ("ada", PLAIN)))
    assert (failure.type, len(failure.frames)) == ("ValueError", 2)


def test_a_hard_wrapped_message_has_the_signature_of_the_whole_one():
    start = "TypeError: The dial that was fitted to this oven is being turned"
    wrapped, whole = (read_failures(f"{start}{gap}past its last notch. Stop")[0] for gap in "\n ")
    assert wrapped.signature == whole.signature


def test_a_crash_keeps_its_last_words():
    stderr = "I noise\nF0000 00:00:17.5 12 dial.cc:9] Check failed: n > 0 (0 vs. 0)\n"
    assert crash_from("SIGABRT", stderr).signature == "SIGABRT: Check failed: n > <n> (<n> vs. <n>)"


@pytest.mark.parametrize(
    ("path", "library"),
    [
        (r"C:\envs\a\lib\site-packages\tensorflow_core\python\ops.py", "tensorflow"),
        ("/usr/lib/python3/dist-packages/six.py", "six"),
        ("/usr/lib/python3.11/json/decoder.py", "python"),
        ("<frozen importlib._bootstrap>", "python"),
        ("pandas/_libs/index.pyx", "pandas"),
        ("/tmp/__autograph_generated_fileab.py", "tensorflow"),
        ("/home/ada/project/lib/oven.py", None),
        ("<ipython-input-3-ab>", None),
    ],
)
def test_a_frame_belongs_to_a_library_or_to_the_reporter(path, library):
    assert library_of(path) == library


@given(st.from_regex(r"[A-Z][a-z]{1,8}Error", fullmatch=True), st.text())
def test_any_message_gives_a_bounded_failure(name, message):
    failure = failure_from(name, message)
    assert failure.signature.startswith(failure.type)
    assert len(failure.message) <= 600


HEADER = "Traceback (most recent call last):"
SHOWN = {
    "pytest": "```\nE   {}: too hot\n```",
    "pytest, spaces lost": "It prints\nE {}: too hot",
    "pytest, quoted": "> E       {}: too hot",
    "pytest, next line": "E   {}: \nE   \nE   too hot",
    "quotation": "I get\n\n> {}: too hot\n\nwhich is odd",
    "quotation with a fence": "> ```\n> {}: too hot\n> ```",
    "code span": "I get `{}: too hot` each time",
    "sentence": "Turning it raises {}: too hot",
    "comment": "```python\ndial.turn(9)  # raises {}: too hot\nprint(dial)\n```",
    "comment with an arrow": "```python\ndial.turn(9)  # -> {}: too hot\n```",
    "comment, next line": "```python\ndial.turn(9)\n# {}:\n# too hot\nprint(dial)\n```",
    "commented stack": f'# {HEADER}\n#   File "a.py", line 1, in f\n#     g()\n# {{}}: too hot',
    "shortened stack": f"{HEADER}\n  ...\n{{}}: too hot",
    "next line": "```\n{}:\ntoo hot\n```",
    "after a blank line": "```\n{}: \n\ntoo hot\n```",
    "in a block of its own": "{}:\n```\ntoo hot\n```",
}


@pytest.mark.parametrize(
    "name", ["ValueError", "NotTurnable", "dials.exceptions.Stuck", "re.error"]
)
@pytest.mark.parametrize("way", SHOWN)
def test_any_class_is_found_however_it_is_shown(way, name):
    failure = reported_failure(thread(SHOWN[way].format(name)))
    assert (failure.type, failure.message) == (name.rpartition(".")[2], "too hot")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("E   Failed: DID NOT RAISE", ("Failed", "DID NOT RAISE")),
        ("turn()  # raises OvenCold: wait", ("OvenCold", "wait")),
        ('File "a.py", line 1, in f\n  raise Abort(why)\nAbort: cold', ("Abort", "cold")),
        (f"{HEADER}\n...\n  raise Abort(why)\nAbort: cold", ("Abort", "cold")),
        ("OSError: Could not fit (?, 1)", ("OSError", "Could not fit (?, 1)")),
        ("OSError: cold. Any ideas?", ("OSError", "cold.")),
        ("NotFound: Error 404", ("NotFound", "Error 404")),
        ("This class gives KeyError: 1", ("KeyError", "1")),
        ("```\nOSError:\nPlease close the door\n```", ("OSError", "Please close the door")),
        (f"```\n{HEADER}\nKeyError:\n\nprint(dial)\n```", ("KeyError", "")),
        (f"{HEADER}\nStopIteration\ndone baking", ("StopIteration", "")),
        ("f()  # KeyError: one of a,\nnext_step", ("KeyError", "one of a,")),
        ("```\nValueError: bad tag <!-- a -->\n```", ("ValueError", "bad tag <!-- a -->")),
    ],
)
def test_a_class_and_its_message_end_where_they_should(text, expected):
    failure = reported_failure(thread(text))
    assert (failure.type, failure.message) == expected


@pytest.mark.parametrize(
    "text",
    [
        "turn()  # should raise ValueError: too hot",
        "It does not raise ValueError: too hot",
        ":raises ValueError: if it is too hot",
        "except (KeyError, dials.ValueError): pass",
        'File "a.py", line 1, in f\n  g()\nNote: the rest is cut',
    ],
)
def test_an_error_that_is_documented_or_wished_for_is_not_one(text):
    assert reported_failure(thread(text)) is None


def test_a_reply_may_set_the_reporters_own_error_as_a_quotation():
    assert reported_failure(thread("Broken", ("ada", STYLES["quoted"]))).type == "ValueError"


@pytest.mark.parametrize(
    ("comment", "name"),
    [("raises KeyError", "KeyError"), ("KeyError!", "KeyError"), ("no KeyError here", None)],
)
def test_a_comment_can_name_the_error(comment, name):
    assert commented_error([f"```\nturn()  # {comment}\n```"]) == name
