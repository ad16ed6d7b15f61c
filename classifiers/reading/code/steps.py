"""Writes a post's commands and HTTP requests as statements of the script."""

import ast
import re
import shlex
from collections.abc import Sequence
from itertools import pairwise

from classifiers.reading.blocks import split_blocks
from classifiers.reading.code.shell import Command
from classifiers.reading.code.syntax import dotted, statements

RUN_COMMAND = "from run_command import run_command"
SEND_REQUEST = "from send_request import send_request"
_LOCAL = re.compile(
    r"(?:https?://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::\d+)?(?:[/?].*)?"
)
_SERVES = re.compile(
    r"(?m)^([ \t]*)(?:\w+\.(?:run|serve_forever|run_app)|serve|run_simple)\(.*\)[ ]*$"
)
_IN_WORDS = re.compile(
    r"(?:\b(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)`?(?: request)?(?: to| on)? `?"
    r"|(?:localhost|127\.0\.0\.1)(?::\d+)?|\b(?:[Vv]isit|[Oo]pen|[Rr]equest|[Aa]ccess)\w* `)"
    r"(/[^\s`\"')]{0,200})"
)
_DATA_OPTIONS = ("-d", "--data", "--data-raw", "--data-binary", "--json")


def command_step(command: Command) -> str:
    variables = "".join(f", {name}={value!r}" for name, value in dict(command.variables).items())
    return f"run_command({shlex.join(command.words)!r}{variables})"


def with_requests(code: str, commands: Sequence[Command], text: str) -> str | None:
    """The script, followed by each request that the post sends to it, with curl or in words."""
    app = _app_in(code, text)
    sent = [c.words for c in commands if c.words[0] == "curl"]
    is_routed = app and f"@{app}." in code and not re.search(r"(?i)client", code)
    sent = sent or (_named_requests(text) if is_routed else [])
    requests = [_request(app, words) for words in sent if app]
    if not any(requests):
        return None
    declared = _SERVES.sub(r"\1pass", code)
    return "\n".join([declared, "", SEND_REQUEST, *dict.fromkeys(filter(None, requests))])


def _named_requests(text: str) -> list[tuple[str, ...]]:
    """As in "open localhost:5000/cart" or "GET /cart?id=3", in curl's words."""
    prose = "\n".join(block.text for block in split_blocks(text) if not block.fenced)
    found = list(dict.fromkeys(_IN_WORDS.findall(prose[:20_000])))[:3]
    return [("-X", verb or "GET", f"localhost{path.rstrip('.,:')}") for verb, path in found]


def _app_in(code: str, text: str) -> str | None:
    """The one that a server's command line names, or else the first that routes are put on."""
    made = [
        dotted(node.targets[0])
        for node in statements(code)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
    ]
    served = [name for name in re.findall(r"\b\w+:(\w+)\b", text) if name in made]
    routed = [name for name in made if name and f"@{name}." in code]
    return next(iter([*served, *(n for n in made if n in ("app", "application")), *routed]), None)


def _request(app: str, words: Sequence[str]) -> str | None:
    url = next(filter(_LOCAL.fullmatch, words), None)
    if url is None or {"-F", "--form"} & set(words):
        return None
    options = list(pairwise(words))
    body = "&".join(value for option, value in options if option in _DATA_OPTIONS)
    headers = {}
    if body:
        kind = "json" if "--json" in words else "x-www-form-urlencoded"
        headers["content-type"] = f"application/{kind}"
    for option, value in options:
        if option in ("-H", "--header"):
            headers[value.partition(":")[0].lower()] = value.partition(":")[2].strip()
    named = re.findall(r"(?:^| )(?:-X ?|--request )([A-Za-z]+)", " ".join(words))
    method = named[0].upper() if named else "POST" if body else "HEAD" if "-I" in words else "GET"
    head = any(re.fullmatch(r"-[a-zA-Z]*[iI][a-z]*|--include", word) for word in words)
    url = url if "://" in url else f"http://{url}"
    return f"send_request({app}, {method!r}, {url!r}, {headers!r}, {body!r}{', head=True' * head})"
