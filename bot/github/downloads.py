"""Downloads from GitHub's own hosts, bounded in size and time. No credentials are ever sent."""

import time
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from bot.github.client import TIMEOUT_SECONDS, failure_for
from bot.github.errors import RefusedError, UnavailableError
from bot.settings import Settings

_PUBLIC_DOMAINS = ("github.com", "githubusercontent.com")


def is_github(settings: Settings, url: str) -> bool:
    try:
        # The parser that will make the connection, so that the two can't disagree on the host.
        given, own = urllib3.util.parse_url(url), urllib3.util.parse_url(settings.web_url)
    except ValueError:
        return False
    sites = [(own.scheme, own.host, own.port), *(("https", d, None) for d in _PUBLIC_DOMAINS)]
    return not given.auth and any(
        (given.scheme, given.port) == (scheme, port) and f".{given.host}".endswith(f".{domain}")
        for scheme, domain, port in sites
    )


def download(settings: Settings, url: str, max_bytes: int, seconds: float = 20) -> bytes:
    deadline = time.monotonic() + seconds
    with requests.Session() as session:
        session.auth = lambda request: request  # keeps ~/.netrc out
        for _ in range(5):
            if not is_github(settings, url):
                raise RefusedError("it is not hosted on GitHub")
            if urlsplit(url).path == "/login":  # an Enterprise site in private mode
                raise RefusedError("GitHub shows it only to those who are signed in")
            try:
                with session.get(
                    url, stream=True, allow_redirects=False, timeout=TIMEOUT_SECONDS
                ) as answer:
                    if not answer.is_redirect:
                        return _read(answer, max_bytes, deadline)
                    url = urljoin(url, answer.headers["location"])
            except requests.RequestException as error:  # its text may hold a signed address
                host = urlsplit(url).hostname
                raise UnavailableError(f"no answer from {host} ({type(error).__name__})") from None
    raise RefusedError("it redirects too often")


def _read(answer: requests.Response, max_bytes: int, deadline: float) -> bytes:
    if (status := answer.status_code) != 200:
        failure = failure_for(status, answer.headers, f"GitHub answered {status}")
        raise RefusedError(str(failure), status) if status == 401 else failure
    content = bytearray()
    for chunk in answer.iter_content(64 * 1024):
        content += chunk
        if len(content) > max_bytes:
            raise RefusedError(f"it is larger than the limit of {max_bytes // 2**20} MB")
        if time.monotonic() > deadline:
            raise UnavailableError("the download took too long")
    return bytes(content)
