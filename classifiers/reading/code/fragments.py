"""Takes code from where it is no script: from tracebacks, sentences and other people's replies."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from classifiers.reading.blocks import FENCE, own_blocks, split_blocks
from classifiers.reading.code.assembly import readings
from classifiers.reading.code.entry_points import with_entry_point
from classifiers.reading.code.lines import FRAME, IMPORT
from classifiers.reading.code.posts import Posts
from classifiers.reading.code.syntax import defined_names, parse, squeezed, undefined_names
from classifiers.reading.code.syntax_repair import repair_syntax
from classifiers.reading.frames import frame_at
from classifiers.reading.workspace import Workspace
from classifiers.thread import Thread

_LISTED = re.compile(r"(?:-+> ?| *)(\d{1,5})(?: (.*))?$")  # IPython's numbered lines
_PYTEST_HEADING = re.compile(r"(?m)^_+ [\w .\[\]-]{1,200} _+$")
_SPAN = re.compile(r"(?<!`)`([^`\n]{4,300})`(?!`)")
_HAS_ARGUMENT = re.compile(r"""\w\([^()]*[\d'"\[(]""")
_MOST_REPLIES = 3


def fragments(posts: Posts, script: Workspace | None) -> Iterator[Workspace]:
    """Guesses from the traceback and from sentences, alone and after the post's `script`."""
    found = ((_in_traceback(posts), "the traceback"), (_in_sentences(posts), "a sentence"))
    for code, where in ((code, where) for codes, where in found for code in codes):
        repair = f"took code from {where}"
        if script and squeezed(code) in squeezed(script.code):
            continue
        if script and set(undefined_names(code)) & defined_names(script.code):
            yield script.guess(repair, f"{script.code}{code}\n", bold=True)
        elif script and set(undefined_names(script.code)) & defined_names(code):
            yield script.guess(repair, f"{code}\n{script.code}", bold=True)
        else:
            yield Workspace(f"{code}\n").guess(repair, bold=True)


def _in_traceback(posts: Posts) -> Iterator[str]:
    """The reporter's own lines: a test that pytest lists, IPython's listings, or the first."""
    if posts.error is None:
        return
    text = "\n".join(block.text for block in split_blocks(posts.body))
    outermost = next((f.code for f in posts.error.frames if f.library is None and f.code), "")
    for code in (*_listed_tests(text), _listings(text), outermost):
        mended = repair_syntax(code)
        if "(" in mended.code and not mended.flaw and not re.match(r"(sys\.exit|\w*main)\(", code):
            yield with_entry_point(mended.code)[0]


def _listed_tests(text: str) -> Iterator[str]:
    for report in _PYTEST_HEADING.split(text)[1:3]:
        listing = re.split(r"(?m)^(?:E  |\S+\.py:\d+:)", report)[0].split("\n")
        lines = [f" {line[1:]}" for line in listing if line.startswith(("    ", ">   "))]
        yield textwrap.dedent("\n".join(lines))


def _listings(text: str) -> str:
    """The lines around each arrow in the reporter's own cells, the inner frames first."""
    lines = text.split("\n")[:2000]
    stripped = [line.strip() for line in lines]
    cells: dict[str, dict[int, str]] = {}
    for place in (n for n, line in enumerate(lines) if FRAME.match(line[:500])):
        if (found := frame_at(stripped, place)) and found[0].library is None:
            listed = filter(None, map(_LISTED.match, lines[place + 1 : found[1]]))
            cells.setdefault(found[0].path, {}).update({int(m[1]): m[2] or "" for m in listed})
    texts = ("\n".join(cell[n] for n in sorted(cell)) for cell in reversed(cells.values()))
    mended = (repair_syntax(each) for each in texts)
    return "\n".join(each.code for each in mended if not each.flaw)


def _in_sentences(posts: Posts) -> Iterator[str]:
    """Each code span that calls something with a value, after the spans that set things up."""
    prose = "\n".join(block.text for block in split_blocks(posts.body) if not block.fenced)
    spans = [*dict.fromkeys(_SPAN.findall(f"{posts.title}\n{prose}"[:20_000]))]
    spans = [span for span in spans if "..." not in span and parse(span)][:12]
    setting_up = [span for span in spans if IMPORT.match(span) or re.match(r"\w+ = ", span)]
    calls = [span for span in spans if _HAS_ARGUMENT.search(span) and span not in setting_up]
    if calls:
        yield "\n".join([*setting_up, *calls])


def others_code(thread: Thread) -> tuple[tuple[str, str], ...]:
    """The author and the fenced blocks of each reply by somebody else that may hold a script."""
    found = []
    for comment in thread.comments[:50]:
        is_other = comment.author != thread.author and not comment.by_bot and not comment.hidden
        if is_other and FENCE in comment.body:
            fenced = [b for b in own_blocks(comment.body) if b.fenced]
            text = "\n".join(f"{FENCE}{b.language}\n{b.text}\n{FENCE}" for b in fenced)
            pieces = Posts("", comment.body).pieces
            if any(
                p.role != "working" and re.search(r"(?m)^(import|from) ", p.code) for p in pieces
            ):
                found.append((comment.author, text))
    return tuple(found[:_MOST_REPLIES])


def from_reply(posts: Posts, author: str, blocks: str) -> Iterator[Workspace]:
    """The likeliest reading of what `others_code` kept of one reply."""
    for workspace in readings(replace(posts, body=blocks, replies=(), linked=())):
        yield replace(workspace, author=author).guess(
            f"ran the code in {author}'s reply", bold=True
        )
        return
