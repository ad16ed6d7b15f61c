"""An OpenAI-compatible endpoint on loopback, which gives scripted answers."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ENDLESS, SILENT = object(), object()


def code(text, prose="Here you are."):
    return f"{prose}\n\n```python\n{text}\n```"


class FakeModel(ThreadingHTTPServer):
    """An answer is a text, a raw body, a status, ENDLESS or SILENT. The last is repeated."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answers, self.requests, self.keys = [""], [], set()
        self.url, self.closing = f"http://127.0.0.1:{self.server_port}/v1", threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.add(self.headers["Authorization"])
        answer = server.answers.pop(0) if server.answers[1:] else server.answers[0]
        if answer is SILENT:
            server.closing.wait()
            return
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        if isinstance(answer, str):
            answer = json.dumps({"choices": [{"message": {"content": answer}}]}).encode()
        with suppress(OSError):
            self.wfile.write(answer if isinstance(answer, bytes) else b"")
            while answer is ENDLESS and not server.closing.wait(0.01):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
