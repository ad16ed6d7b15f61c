"""Sends one HTTP request to a WSGI or ASGI app in this process, and prints the answer."""

import asyncio
import inspect
import io
import sys
from http.client import responses
from typing import Any
from urllib.parse import unquote, urlsplit
from wsgiref.util import setup_testing_defaults


def send_request(
    app: Any, method: str, url: str, headers: "dict[str, str]", body: str, head: bool = False
) -> None:
    data = body.encode()
    headers = dict(headers, **{"host": urlsplit(url).netloc, "content-length": str(len(data))})
    is_asgi = any(map(inspect.iscoroutinefunction, (app, type(app).__call__)))
    status, fields, content = (_asgi if is_asgi else _wsgi)(app, method, url, headers, data)
    if head:
        print("HTTP/1.1", status, responses.get(status, ""))
        print("".join(f"{name}: {value}\n" for name, value in fields))
    print(content.decode("utf-8", "replace"))


def _wsgi(app: Any, method: str, url: str, headers: "dict[str, str]", body: bytes) -> Any:
    parts, answer = urlsplit(url), []
    environ: Any = {"REQUEST_METHOD": method, "wsgi.input": io.BytesIO(body), "SCRIPT_NAME": ""}
    environ.update(PATH_INFO=unquote(parts.path or "/", "latin-1"), QUERY_STRING=parts.query)
    for name, value in headers.items():
        key = name.upper().replace("-", "_")
        environ[key if key in ("CONTENT_TYPE", "CONTENT_LENGTH") else "HTTP_" + key] = value
    environ["wsgi.errors"] = sys.stderr  # where Flask logs what a view raises
    setup_testing_defaults(environ)
    content = b"".join(app(environ, lambda *started: answer.append(started)))
    return int(answer[-1][0][:3]), answer[-1][1], content


def _asgi(app: Any, method: str, url: str, headers: "dict[str, str]", body: bytes) -> Any:
    parts, sent = urlsplit(url), []
    waiting = [{"type": "http.request", "body": body}]
    scope: Any = {"type": "http", "asgi": {"version": "3.0"}, "http_version": "1.1"}
    scope.update(method=method, scheme="http", root_path="", server=(parts.hostname, parts.port))
    scope.update(path=unquote(parts.path or "/"), raw_path=(parts.path or "/").encode())
    scope.update(query_string=parts.query.encode(), client=("127.0.0.1", 50000))
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]

    async def receive() -> Any:
        return waiting.pop() if waiting else await asyncio.Event().wait()

    async def send(message: Any) -> None:
        sent.append(message)

    asyncio.new_event_loop().run_until_complete(app(scope, receive, send))
    fields = [(name.decode(), value.decode()) for name, value in sent[0].get("headers", ())]
    return sent[0]["status"], fields, b"".join(message.get("body", b"") for message in sent[1:])
