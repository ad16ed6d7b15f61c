"""Asks the package index what exists, and remembers its answers for a few hours."""

import hashlib
import json
import re
import time
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import requests
from packaging.utils import canonicalize_name
from packaging.version import Version
from pydantic import TypeAdapter
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from bot.repro.environments.releases import File, Release, releases_from
from bot.repro.environments.spec import IndexUnavailable
from bot.repro.environments.uv import Uv, certificate_file
from bot.repro.sandbox.cache import Cache, digest, write_atomically

if TYPE_CHECKING:
    from pypi_simple import DistributionPackage

FRESH_SECONDS = 3 * 3600
STALE_SECONDS = 30  # for which an old answer stands in, before a failing index is asked again
NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,98}[A-Za-z0-9])?")

_FILES = TypeAdapter(list[File])
_ARCHIVES = (".whl", ".tar.gz", ".zip", ".tar.bz2", ".tar.xz", ".tgz", ".tar", ".egg")
_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"


class Index:
    def __init__(self, cache: Cache, uv: Uv, url: str | None = None) -> None:
        """`url` is another index than the configured one."""
        self._url = url
        self._cache = cache
        self._uv = uv
        self._known: dict[str, tuple[float, list[Release]]] = {}

    def releases(self, distribution: str) -> list[Release]:
        """Its releases, oldest first; none for an unknown name. Raises IndexUnavailable."""
        if not NAME.fullmatch(distribution):
            return []
        name = canonicalize_name(distribution)
        good_until, releases = self._known.get(name, (0, []))
        if time.monotonic() >= good_until:
            seconds, releases = self._load(name)
            self._known[name] = time.monotonic() + seconds, releases
        return releases

    def release(self, distribution: str, version: str) -> Release | None:
        with suppress(ValueError):
            wanted = Version(version)
            return next((r for r in self.releases(distribution) if r.version == wanted), None)
        return None

    def download(self, file: File) -> bytes:
        try:
            content = _get(file.url)[0]
        except OSError as error:
            raise IndexUnavailable(f"{file.name} could not be downloaded.") from error
        if file.sha256 and hashlib.sha256(content).hexdigest() != file.sha256:
            raise IndexUnavailable(f"{file.name} does not match its checksum.")
        return content

    def _load(self, name: str) -> tuple[float, list[Release]]:
        """How long the answer holds, and the answer. "Not found" is never kept: it may pass."""
        url = self._url or self._uv.index_url
        saved = self._cache.path("index", f"{name}-{digest(url)}.json")
        remembered = []
        with suppress(OSError, ValueError):
            remembered = releases_from(_FILES.validate_json(saved.read_bytes()))
            if remembered and (age := abs(time.time() - saved.stat().st_mtime)) < FRESH_SECONDS:
                return FRESH_SECONDS - age, remembered
        try:
            releases = releases_from(_list_files(f"{url.rstrip('/')}/{name}/"))
        except Exception as error:  # whatever is wrong with the page, it is an outage
            if remembered:
                return STALE_SECONDS, remembered
            raise IndexUnavailable(
                f"The package index gave no usable answer about {name} ({type(error).__name__})."
            ) from error
        if not releases:
            return STALE_SECONDS if remembered else 0, remembered
        write_atomically(saved, _FILES.dump_json([f for r in releases for f in r.files]))
        return FRESH_SECONDS, releases


def _get(url: str) -> tuple[bytes, str]:
    """The content, and the address that it came from in the end."""
    if url.startswith("file:"):
        path = Path(url2pathname(urlsplit(url).path))
        return (path / "index.html" if path.is_dir() else path).read_bytes(), url
    with requests.Session() as session:
        retry = Retry(2, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
        session.mount(f"{urlsplit(url).scheme}://", HTTPAdapter(max_retries=retry))
        trusted = certificate_file() or True
        response = session.get(url, headers={"Accept": _ACCEPT}, timeout=60, verify=trusted)
    if response.status_code == 404:
        raise FileNotFoundError
    response.raise_for_status()
    return response.content, response.url


def _list_files(url: str) -> list[File]:
    # Slow to import, and most answers come from the cache.
    from pypi_simple import DistributionPackage, RepositoryPage

    try:
        content, base = _get(url)
    except FileNotFoundError:
        return []
    if content.lstrip().startswith(b"{"):
        entries = json.loads(content)["files"]
        listed = (DistributionPackage.from_json_data(entry, base_url=base) for entry in entries)
        return [_file(package, package.filename, package.upload_time) for package in listed]
    page, files = RepositoryPage.from_html(content, base), []
    for link in page.links:
        name = unquote(urlsplit(link.url).path).rpartition("/")[2]
        if name.lower().endswith(_ARCHIVES):
            uploaded = link.get_str_attrib("data-upload-time")  # not in the standard, but common
            files.append(_file(DistributionPackage.from_link(link), name, uploaded))
    if not files and not page.repository_version and b"Links for " not in content:
        raise ValueError("the page lists no files")  # such as a proxy's sign-in or error page
    return files


def _file(package: "DistributionPackage", name: str, uploaded: datetime | str | None) -> File:
    day = date.fromisoformat(str(uploaded)[:10]) if uploaded else None
    sha256 = package.digests.get("sha256")
    return File(name, package.url, sha256, day, package.requires_python, package.is_yanked)
