"""Lists the places where a post may quote a result, and what its words say of each.

Nothing here decides what the results are. A run's values are looked for in these places, and the
roles only tell a wrong result from a wished-for one, or from one that is shown as context.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from classifiers.reading.code.pieces import Piece, read_pieces
from classifiers.reading.code.shell import read_commands
from classifiers.reading.code.syntax import first_line, last_line, statement_sources, statements

Role = Literal["wrong", "expected", "context", "unknown"]
Form = Literal["output", "span", "phrase"]  # pasted whole; a code span; part of a sentence

_MOST_QUOTES = 400
_LONGEST = 20_000
_SPAN = re.compile(r"`+([^`\n]+)`*")
_COMMENT = re.compile(r"""(?:[^#'"]|'[^']*'|"[^"]*")*#+ ?(.*)""")
_CUES = re.compile(
    r"(?i)\b(?:(?P<wrong>(?:should|shall)(?: not|n't) \w+|(?:not|n't) expect\w*|unexpected\w*"
    r"|(?:not|n't) (?:\w+ )?(?:correct(?:ly)?|right|ok(?:ay)?)"
    r"|actual\w*|observed|current\w*|wrong\w*|incorrect\w*|bug(?:gy)?|bad)"
    r"|(?P<context>as expected|correct(?:ly)?(?=\W*$)"
    r"|(?:this )?(?:is|are) (?:correct|right|fine|ok)"
    r"|ok(?:ay)?|fine|good|works)"
    r"|(?P<expected>expect\w*(?: [\w']+){0,3}? to \w+|expect\w*"
    r"|(?:should|would|ought to|must|used to)"
    r"(?: \w+)?|desired|ideally|correct \w+)"
    r"|(?P<instead>instead of|rather than|(?<=, )not|and not)"
    r"|(?P<shown>but|however|instead|gives?|gave|gets?|got|return(?:s|ed|ing)|print(?:s|ed)"
    r"|outputs?|results?|yields?|produces?|shows?|becomes?))\b|(?P<arrow>输出|结果|[-=]>)"
)
_SAID_AFTER = re.compile(r"(?i)\W*(?:is|was|would be) (?:the )?(?:expected|correct|right)\b")
_HEADING = re.compile(r"\s*(#{1,6} |\*\*[^*]+\*\*:?\s*$|[\w ]{3,30}:\s*$)")
_BULLET = re.compile(r"^(?:>+ ?|[-*+] +)+")
_FULL_STOP = re.compile(r"(?<=\d)\.(?=\s*$|\s+[A-Z])")
_ROLE_OF_PIECE: dict[str, Role] = {"working": "context", "expected": "expected"}


@dataclass(frozen=True)
class Quote:
    text: str
    role: Role
    form: Form
    statements: tuple[str, ...] = ()  # those that it stands beside, if any
    stressed: bool = False  # words about this very value call it wrong
    lead: str = ""  # the words that introduce it


def read_quotes(title: str, posts: Sequence[str], given: str | None = None) -> list[Quote]:
    """`given` is the code that a tool was given. Any other block of code may be what it wrote."""
    quotes = list(islice((q for post in posts for q in _in_post(post, given)), _MOST_QUOTES))
    return [*_in_sentence(title[:500], "unknown"), *quotes, *_implied(quotes)]


def _implied(quotes: list[Quote]) -> list[Quote]:
    """Where the one output is a wrong truth value, the other is the expected one."""
    outputs = [quote for quote in quotes if quote.form == "output"]
    opposite = {"True": "False", "False": "True"}.get(outputs[0].text.strip()) if outputs else None
    if len(outputs) > 1 or opposite is None or outputs[0].role in ("expected", "context"):
        return []
    return [replace(outputs[0], text=opposite, role="expected", stressed=False)]


def _in_post(post: str, given: str | None) -> Iterator[Quote]:
    """Output takes after the code before it, unless its own lead says otherwise."""
    code_role: Role = "unknown"
    code_lead = ""
    pieces = read_pieces(post, with_last_words=True)
    for place, piece in enumerate(pieces if given else ()):
        is_input = piece.code.strip() in (given or "") or piece.text.strip() in (given or "")
        if not piece.is_session and (not is_input or piece.role == "expected"):
            pieces[place] = replace(piece, code="", output=piece.text)
    # Where no code is said to fail, "this should work:" introduces the code that does.
    some_fails = any(piece.code and piece.role not in _ROLE_OF_PIECE for piece in pieces)
    for piece in pieces:
        own = _ROLE_OF_PIECE.get(piece.role, "wrong" if piece.role == "failing" else "unknown")
        quotes = list(_in_prose(piece.prose, code_role, code_lead))
        if piece.code:
            own = own if some_fails else "unknown"
            code_role, code_lead = own, piece.lead
            quotes += [replace(q, lead=piece.lead) for q in _in_code(piece, own)]
        else:
            role = code_role if own == "unknown" else own
            lead = f"{code_lead}\n{piece.lead}"
            quotes += [replace(q, lead=lead) for q in _in_output(piece, role)]
        yield from (quote for quote in quotes if quote.text.strip())


def _in_output(piece: Piece, role: Role) -> Iterator[Quote]:
    text = piece.output[:_LONGEST]
    if commands := [command for command in read_commands(text) if command.output]:
        yield from (Quote(command.output, role, "output") for command in commands)
    else:
        yield Quote(text, role, "output")
        if text.count("\n") < 6:  # such as "expected: 3" above "actual: 4"
            for line in filter(_CUES.search, text.split("\n")):
                yield from _in_sentence(line, role)


def _in_code(piece: Piece, role: Role) -> Iterator[Quote]:
    for source, answer in piece.answers:
        said = _role_in(found[1]) if (found := _COMMENT.match(source.split("\n")[-1])) else None
        sources = tuple(statement_sources(source)[-1:])
        yield Quote(answer[:_LONGEST], said or role, "output", sources, said == "wrong")
    if not piece.answers:
        yield from _in_output(piece, role)
        yield from _unprompted(piece.code, role)
    yield from _in_comments(piece.code, role if role != "wrong" else "unknown")


def _unprompted(code: str, role: Role) -> Iterator[Quote]:
    """A session pasted without its prompts: an idle expression is the answer to the one before."""
    body, sources = statements(code), statement_sources(code)
    for place in range(1, len(body)):
        before, node = body[place - 1], body[place]
        if isinstance(node, ast.Expr) and isinstance(before, ast.Expr):
            yield Quote(sources[place], role, "span", (sources[place - 1],))


def _in_comments(code: str, role: Role) -> Iterator[Quote]:
    """A comment on a line of its own may be about the statement before it or the one after."""
    lines, body, sources = code.split("\n"), statements(code), statement_sources(code)
    for place, node in enumerate(body):
        end = first_line(body[place + 1]) - 1 if place + 1 < len(body) else len(lines)
        inside, after = lines[first_line(node) - 1 : last_line(node)], lines[last_line(node) : end]
        for group, about in ((inside, sources[place : place + 1]), (after, sources[place:][:2])):
            said = [found[1] for line in group if (found := _COMMENT.match(line[:2000]))]
            quotes = [q for text in said for q in _in_sentence(text, role, whole_line=True)]
            if len(said) > 1:
                quotes.append(Quote("\n".join(said), _role_in(said[0]) or role, "span"))
            yield from (replace(quote, statements=tuple(about)) for quote in quotes)


def _in_prose(prose: str, code_role: Role, code_lead: str) -> Iterator[Quote]:
    """A heading sets the role of its section, and a line that ends in a cue that of the next."""
    section: Role = "unknown"
    carried: Role | None = None
    bare: list[str] = []
    for quoted in re.findall(r"(?m)(?:^> ?[^>\n].*\n?)+", prose[:_LONGEST]):
        yield Quote(re.sub(r"(?m)^> ?", "", quoted).strip("`\n"), "unknown", "output")
    for line in (line[:2000] for line in f"{prose[:_LONGEST]}\n# end".split("\n") if line.strip()):
        role = carried or section
        if _HEADING.match(line):
            if len(bare) > 1 and section != "unknown":
                yield Quote("\n".join(bare), section, "span")
            section, carried, bare = _role_in(line) or "unknown", None, []
            continue
        bare.append(line)
        lead = code_lead if code_role != "wrong" or carried else ""
        for quote in _in_sentence(_BULLET.sub("", line.strip()), role, whole_line=True):
            in_context = code_role == "context" and carried == quote.role == "wrong"
            yield replace(quote, role="context" if in_context else quote.role, lead=lead)
        cues = list(_CUES.finditer(line))
        ends_in_cue = cues and len(line) - cues[-1].end() < 12 and not line.rstrip().endswith(".")
        carried = _role_in(line) if ends_in_cue else None


def _in_sentence(line: str, role: Role, whole_line: bool = False) -> Iterator[Quote]:
    """Cuts a line at its cue words. Each part has the role that its cue gives."""
    masked = _SPAN.sub(lambda span: "¤" * len(span[0]), line)
    cues = list(_CUES.finditer(masked))
    stressed = any(cue.lastgroup == "wrong" for cue in cues)
    starts, ends = [0, *(cue.end() for cue in cues)], [*(cue.start() for cue in cues), len(line)]
    if whole_line and cues:
        yield Quote(line, "unknown" if role == "wrong" else role, "span")  # a cue may be printed
    for place, (start, end) in enumerate(zip(starts, ends, strict=True)):
        role = _after(cues[place - 1], role, masked) if place else role
        following = cues[place].lastgroup if place < len(cues) else None
        own = role
        if following == "context" or _SAID_AFTER.match(masked, _end_of_spans(masked, start, end)):
            own = "context" if following == "context" else "expected"
        elif role == "unknown" and following in ("instead", "wrong"):
            own = role = "wrong"
        part, strong = line[start:end], stressed and own == "wrong"
        yield from (Quote(span, own, "span", stressed=strong) for span in _SPAN.findall(part))
        yield Quote(_FULL_STOP.sub("", part).replace("`", ""), own, "phrase", stressed=strong)


def _end_of_spans(masked: str, start: int, end: int) -> int:
    return masked.rfind("¤", start, end) + 1 or len(masked)


def _after(cue: re.Match[str], before: Role, line: str) -> Role:
    kind = cue.lastgroup
    if kind == "instead":
        return "wrong" if before == "expected" else "expected"
    if kind in ("shown", "arrow"):
        # In "the expected output is", "output" does not turn the sentence round.
        turns = (
            cue[0].lower() in ("but", "however", "instead", "got")
            or "." in line[max(0, cue.start() - 12) : cue.start()]
        )
        return before if before in ("expected", "context") and not turns else "wrong"
    return "wrong" if kind == "wrong" else "context" if kind == "context" else "expected"


def _role_in(words: str) -> Role | None:
    role: Role = "unknown"
    for cue in _CUES.finditer(words):
        role = _after(cue, role, words)
    return None if role == "unknown" else role
