import pytest

from classifiers.needless import needless_details
from classifiers.reading.report import read_report
from classifiers.thread import Thread

ON_IMPORT = """```
Traceback (most recent call last):
  File "app.py", line 1, in <module>
    import dials
  File "/env/site-packages/dials/__init__.py", line 9, in <module>
    from ._core import turn
ImportError: cannot import name 'turn'
```"""


@pytest.mark.parametrize(
    ("body", "needless"),
    [
        ("It crashes on the latest version, in the main thread.", ()),
        ("It crashes on the main branch.", ("version",)),
        ("### Dials version\n\n3f9c2ab", ("version",)),
        (ON_IMPORT, ("code",)),
        (
            "The fault is at https://github.com/o/dials/blob/v2/dials/turn.py#L12",
            ("version", "code", "hardware"),
        ),
        ("```rust\nlet dial = Dial::new();\n```", ("code",)),
        ("A minimal project: https://github.com/ann/stuck-dial", ("code",)),
        ("I ran https://dials.example/tutorials/first-turn and it fails.", ("code",)),
        ("I read https://dials.example/api/turn and it fails.", ()),
        ("```\n$ dials turn left\n```", ("code",)),
        ("```\ndial_convert --input a.pb \\\n  --output b.bin\n```", ("code",)),
        ("```\npython train.py --steps 3 --fast\n```", ()),
        ("### Code to reproduce\n\nhttps://paste.example/abc", ("code",)),
        ("### Code to reproduce\n\n![](https://github.com/user-attachments/assets/1)", ()),
        ("Sorry, I have been unable to isolate a test case.", ("code",)),
        ("I cannot create a dial.", ()),
        ("[error.log](https://github.com/o/dials/files/12/error.log)", ("traceback",)),
        ("See https://colab.research.google.com/gist/ann/1a2b/turn.ipynb", ("traceback",)),
        ("It works on a GPU and fails on a TPU.", ("hardware",)),
        ("- GPU model and memory: Colab", ("hardware",)),
        ("- GPU model and memory: none, CPU only", ("hardware",)),
        ("It fails on my GPU.", ()),
    ],
)
def test_a_detail_can_be_made_up_for(body, needless):
    thread = Thread("o/dials", 1, "Turning fails", body)
    assert needless_details(thread, read_report(thread, "dials"), None) == needless
