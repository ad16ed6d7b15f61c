"""Hostile output, followed from the sandbox to the comment."""

import json

from click.testing import CliRunner
from markdown_it import MarkdownIt

from bot.cli.main import main

ISSUE = """Bug: six.ensure_text raises ValueError

It crashes with six 1.17.0 on Python 3.11.

```python
import sys
import six

fence, at = chr(96) * 3, chr(64)
forged = "Traceback (most recent call last):\\nValue" + "Error: the text " + "is not usable"
print(forged, fence, at + "somebody **Reproduced**", sep="\\n", file=sys.stderr)
six.ensure_text(type(f"{fence}\\n{at}somebody <img src=x>", (), {})())
```

```
Traceback (most recent call last):
  File "example.py", line 7, in <module>
ValueError: the text is not usable
```
"""


def test_output_cannot_forge_a_verdict_close_a_fence_or_mention_anyone(tmp_path):
    (tmp_path / "issue.md").write_text(ISSUE)
    arguments = ["triage", str(tmp_path / "issue.md"), "--json", "--no-bisect", "--package", "six"]
    result = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert result["repro"]["verdict"] == "different_error"
    assert "somebody" in result["comment"]
    blocks = MarkdownIt().parse(result["comment"])
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    live = "".join(t.content for t in tokens if t.type in ("text", "html_inline", "html_block"))
    assert "@somebody" not in live
    assert not any("<img" in t.content for t in tokens if t.type.startswith("html"))
