"""A package index on loopback that serves real wheels, and a lab with a cache of its own."""

import io
import json
import os
import shutil
import threading
import zipfile
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.repro.lab import Lab
from bot.repro.sandbox.cache import Cache, default_cache_folder
from bot.repro.sandbox.canaries import proven_sandbox
from bot.repro.sandbox.pythons import fetch_python


class PackageIndex(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/simple"
        self.projects, self.files, self.requests = {}, {}, []
        self.html = False
        self.down = False

    def publish(
        self, name, version, day, requires=(), code="", python=None, yanked=False, files=()
    ):
        stem = f"{name.replace('-', '_')}-{version}"
        metadata = [f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}"]
        metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
        contents = {
            f"{name.replace('-', '_')}/__init__.py": f"VERSION = {version!r}\n{code}",
            f"{stem}.dist-info/METADATA": "\n".join(metadata) + "\n",
            f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            **dict(files),
        }
        record = "".join(f"{path},,{len(text)}\n" for path, text in contents.items())
        wheel = io.BytesIO()
        with zipfile.ZipFile(wheel, "w") as archive:
            for path, text in contents.items():
                archive.writestr(path, text)
            archive.writestr(f"{stem}.dist-info/RECORD", f"{record}{stem}.dist-info/RECORD,,\n")
        filename = f"{stem}-py3-none-any.whl"
        self.files[filename] = wheel.getvalue()
        self.projects.setdefault(name, []).append(
            {
                "filename": filename,
                "url": f"/files/{filename}",
                "hashes": {"sha256": sha256(wheel.getvalue()).hexdigest()},
                "upload-time": f"{day}T12:00:00Z",
                "requires-python": python,
                "yanked": yanked,
            }
        )

    def asked_about(self, name):
        return any(name in path for path in self.requests)

    def handle_error(self, *_):
        """uv hangs up once it has read a wheel's metadata."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index = self.server
        index.requests.append(self.path)
        name = self.path.strip("/").rpartition("/")[2]
        if index.down or (name not in index.files and name not in index.projects):
            return self.send_error(400 if index.down else 404)
        if name in index.files:
            kind, body = "application/zip", index.files[name]
        elif index.html:
            links = (f'<a href="{f["url"]}">{f["filename"]}</a>' for f in index.projects[name])
            kind, body = "text/html", "".join(links).encode()
        else:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": index.projects[name]}
            kind, body = "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        return self.wfile.write(body if self.command == "GET" else b"")

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def index(monkeypatch):
    with PackageIndex() as index:
        threading.Thread(target=index.serve_forever, args=(0.01,)).start()
        for name in [name for name in os.environ if name.startswith("UV_")]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("UV_NO_CONFIG", "1")
        monkeypatch.setenv("PIP_INDEX_URL", index.url)
        yield index
        index.shutdown()


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """A cache in a private folder, which root's sandbox has to be let into."""
    shared, private = Cache(default_cache_folder()), Cache(tmp_path_factory.mktemp("cache"))
    proven_sandbox(shared)
    fetch_python(shared, "3.12")
    for name in ("bubblewrap", "python-3.12"):
        if (source := shared.path("programs", name)).exists():
            target = private.folder("programs") / name
            same_disk = source.stat().st_dev == private.root.stat().st_dev
            copy = os.link if same_disk else shutil.copy2
            shutil.copytree(source, target, symlinks=True, copy_function=copy)
    yield private
    shutil.rmtree(private.root)


@pytest.fixture
def cache(programs):
    for name in ("environments", "specs", "index", "scratch"):
        shutil.rmtree(programs.path(name), ignore_errors=True)
    return programs


@pytest.fixture
def lab(index, cache):
    return Lab(cache.root)
