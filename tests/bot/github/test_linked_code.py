import io
import json
import zipfile

import pytest

from bot.github import linked_code
from bot.github.downloads import is_github
from bot.github.errors import RateLimitedError
from classifiers.reading.findings import CodeLink
from tests.fake_github import FakeGitHub

CODE = "import yaml\nyaml.safe_load('é')\n"
CELLS = [
    ("markdown", "# Notes"),
    ("code", ["import yaml\n", "x = 1"]),
    ("code", "%%bash\nls"),
    ("code", "print(x)"),
]
NOTEBOOK = json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in CELLS]})


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writing:
        for name, content in files.items():
            writing.writestr(name, content)
    return archive.getvalue()


@pytest.fixture
def fetch(github, app_settings):
    def fetch(path, kind="attachment"):
        errors, link = [], CodeLink(f"{github.url}/{path}", kind)
        found = linked_code.fetch_linked_code(app_settings, [link], lambda _, e: errors.append(e))
        assert not any(exchange.authorization for exchange in github.exchanges)
        return str(errors[0]) if errors else found

    return fetch


def test_a_gists_scripts_and_notebooks_are_fetched(github, fetch):
    padded = NOTEBOOK + " " * 2**20  # so that the API cuts it short
    github.gists["abc123"] = {"README.md": "Hi", "a.py": CODE, "b.ipynb": padded}
    assert fetch("gist/someone/abc123", "gist") == (CODE, "import yaml\nx = 1\n\nprint(x)\n")


def test_a_gist_is_fetched_from_the_site_when_the_api_refuses(github, fetch):
    github.fail("GET", "/gists/", status=403)
    github.downloads["gist/someone/abc123/raw"] = CODE.encode()
    assert fetch("gist/someone/abc123", "gist") == (CODE,)


def test_a_file_in_a_repository_is_fetched_raw(github, fetch):
    github.downloads["o/r/raw/main/bug.py"] = f"{github.url}/elsewhere"
    github.downloads["elsewhere"] = CODE.replace("\n", "\r\n").encode("utf-16")
    assert fetch("o/r/blob/main/bug.py", "github_file") == (CODE,)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("code.zip", zipped({"a/b.py": CODE, "__MACOSX/._b.py": "x", "d.csv": "1"}), (CODE,)),
        ("code.txt", CODE.encode("cp1252"), (CODE,)),
        ("log.txt", b"Epoch 1/3", ()),
        ("weights.h5", b"", ()),
        ("code.zip", b"PK\x03\x04 cut short", "it is not a readable zip archive"),
        ("code.zip", zipped({"a.py": " " * 11 * 2**20}), "it unpacks to over 10 MB"),
        ("code.py", b" " * 11 * 2**20, "it is larger than the limit of 10 MB"),
        ("code.py", b"x" * 300_000, "its code is over the limit of 200,000 characters"),
        ("code.ipynb", b"[" * 100_000, "it is not a readable notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_attachments(github, fetch, name, content, expected):
    github.downloads[f"files/1/{name}"] = content
    assert fetch(f"files/1/{name}") == expected


def test_a_redirect_away_from_github_is_not_followed(github, fetch):
    with FakeGitHub() as elsewhere:
        github.downloads["files/1/a.py"] = f"{elsewhere.url}/a.py"
        assert fetch("files/1/a.py") == "it is not hosted on GitHub"
        assert elsewhere.exchanges == []


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://raw.githubusercontent.com/o/r/main/a.py", True),
        ("http://github.com/a.py", False),
        ("https://github.com:8443/a.py", False),
        ("https://notgithub.com/a.py", False),
        ("https://github.com.example/a.py", False),
        ("https://github.com@elsewhere.example/a.py", False),
        ("https://elsewhere.example\\@github.com/a.py", False),
        ("https://[", False),
    ],
)
def test_only_githubs_hosts_count(app_settings, url, expected):
    assert is_github(app_settings, url) == expected


@pytest.mark.parametrize(
    "answer", [{"status": 429}, {"status": 403, "headers": {"X-RateLimit-Remaining": "0"}}]
)
def test_a_rate_limit_is_not_taken_for_a_refusal(github, app_settings, answer):
    github.fail("GET", "", times=9, **answer)
    errors = []
    links = [
        CodeLink(f"{github.url}/gist/someone/abc123", "gist"),
        CodeLink(f"{github.url}/user-attachments/files/1/a.py", "attachment"),
    ]
    linked_code.fetch_linked_code(app_settings, links, lambda _, error: errors.append(error))
    assert [type(error) for error in errors] == [RateLimitedError] * 2


def test_a_private_sites_sign_in_page_is_not_taken_for_code(github, fetch):
    github.fail("GET", "/a.py$", status=302, headers={"Location": "/login?return_to=a.py"})
    assert "signed in" in fetch("user-attachments/files/1/a.py")
