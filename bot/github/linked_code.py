"""Fetches the gists, notebooks and attachments that a report links to.

Always anonymously: with the App's token, a link could pull another repository's private file into
a public comment.
"""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from urllib.parse import unquote, urlsplit

from bot.github.downloads import download, is_github
from bot.github.errors import GitHubError, NotFoundError, RateLimitedError, RefusedError
from bot.settings import GITHUB_API, Settings
from bot.text_encoding import decode
from classifiers.reading.findings import CodeLink

MAX_LINKS = 3
MAX_FILES = 5
MAX_DOWNLOAD_BYTES = 10 * 2**20  # notebooks carry their plots
MAX_SOURCE_CHARACTERS = 200_000
PUBLIC_SITE = "https://github.com"

_CODE = (".py", ".ipynb", ".py.txt", ".ipynb.txt")
_GIST = re.compile(r"(?:/gist)?(?:/([\w-]+))?/([0-9a-f]{5,40})(?:/|$)")
_FILE = re.compile(r"(?:/github)?/([\w.-]+/[\w.-]+)/(?:blob|raw)/(.+)")


def fetch_linked_code(
    settings: Settings,
    links: Sequence[CodeLink],
    on_error: Callable[[CodeLink, GitHubError], None] = lambda link, error: None,
) -> tuple[str, ...]:
    """The Python source behind each link that can be had."""
    sources: list[str] = []
    for link in [link for link in dict.fromkeys(links) if link.kind != "drive"][:MAX_LINKS]:
        try:
            for name, content in _files(settings, link):
                sources += [source] if (source := _source(name, content)).strip() else []
        except GitHubError as error:
            on_error(link, error)
    return tuple(sources)


def _files(settings: Settings, link: CodeLink) -> Iterator[tuple[str, bytes]]:
    try:
        url = urlsplit(link.url)
    except ValueError as error:
        raise RefusedError("it is not a web address") from error
    own = f".{url.hostname}".endswith(f".{urlsplit(settings.web_url).hostname}")
    site, api = (settings.web_url, settings.api_url) if own else (PUBLIC_SITE, GITHUB_API)
    address = link.url if own else url._replace(scheme="https").geturl()
    if not is_github(settings, address) and url.hostname != "colab.research.google.com":
        raise RefusedError("it is not hosted on GitHub")
    name = unquote(url.path).rpartition("/")[2]
    if link.kind == "gist" and (gist := _GIST.match(url.path)):
        yield from _gist(settings, site, api, gist[1], gist[2])
        return
    if url.hostname != "raw.githubusercontent.com" and (file := _FILE.fullmatch(url.path)):
        address = f"{site}/{file[1]}/raw/{file[2]}"
    if name.lower().endswith(".zip"):
        yield from _unzip(download(settings, address, MAX_DOWNLOAD_BYTES))
    elif name.lower().endswith((*_CODE, ".txt")):
        yield name, download(settings, address, MAX_DOWNLOAD_BYTES)


def _gist(
    settings: Settings, site: str, api: str, owner: str | None, gist: str
) -> Iterator[tuple[str, bytes]]:
    try:
        files = json.loads(download(settings, f"{api}/gists/{gist}", MAX_DOWNLOAD_BYTES))["files"]
    except (RefusedError, RateLimitedError) as error:
        if isinstance(error, NotFoundError) or owner is None:
            raise
        # Anonymous API calls run out quickly; the site still serves a gist's first file.
        try:
            first = download(settings, f"{site}/gist/{owner}/{gist}/raw", MAX_DOWNLOAD_BYTES)
        except RefusedError:
            raise error from None  # a rate limit passes, so it must not end as a refusal
        yield "gist.txt", first
        return
    except (ValueError, KeyError, TypeError) as error:
        raise RefusedError("GitHub's answer is not a gist") from error
    code = [name for name in files if name.lower().endswith(_CODE)] or list(files)[:1]
    for name in code[:MAX_FILES]:
        if files[name].get("truncated"):
            yield name, download(settings, files[name]["raw_url"], MAX_DOWNLOAD_BYTES)
        else:
            yield name, (files[name].get("content") or "").encode(errors="replace")


def _unzip(content: bytes) -> Iterator[tuple[str, bytes]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            code = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith(_CODE)
                and not any(part.startswith((".", "__")) for part in member.filename.split("/"))
                # The other methods expand without regard to how much is asked for.
                and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            ]
            for member in code[:MAX_FILES]:
                with archive.open(member) as file:
                    unpacked = file.read(MAX_DOWNLOAD_BYTES + 1)
                if len(unpacked) > MAX_DOWNLOAD_BYTES:
                    raise RefusedError(f"it unpacks to over {MAX_DOWNLOAD_BYTES // 2**20} MB")
                yield member.filename, unpacked
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError) as error:
        raise RefusedError("it is not a readable zip archive") from error


def _source(name: str, content: bytes) -> str:
    text = decode(content)
    if text.lstrip().startswith("{") or name.lower().endswith(".ipynb"):
        text = _notebook_code(text)
    elif not name.lower().endswith(_CODE) and not re.search(r"(?m)^(import|from) \w", text):
        return ""  # a log
    if len(text) > MAX_SOURCE_CHARACTERS:
        raise RefusedError(f"its code is over the limit of {MAX_SOURCE_CHARACTERS:,} characters")
    return text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode()


def _notebook_code(text: str) -> str:
    try:
        cells = [
            "".join(cell["source"])
            for cell in json.loads(text)["cells"]
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise RefusedError("it is not a readable notebook") from error
    # The body of these cell magics is another language, or a file that is only written.
    foreign = re.compile(r"\s*%%(?!time|capture)")
    return "\n\n".join(cell.rstrip() for cell in cells if not foreign.match(cell)) + "\n"
