"""Requests to GitHub's API through PyGithub, without the defaults that are unsafe for a bot.

PyGithub repeats a POST after a 5xx, sleeps through rate limits, takes a 307 for success and mixes
up answers between threads. Here nothing is retried or slept on, and each thread has its own
connection. Callers get raw JSON, so that no attribute hides a further request.
"""

import json
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
from github import Github
from github.Requester import Requester
from requests.utils import parse_header_links

from bot.github.errors import (
    GitHubError,
    NotFoundError,
    RateLimitedError,
    RefusedError,
    UnavailableError,
)

API_VERSION = "2022-11-28"
TIMEOUT_SECONDS = 15
LONGEST_LIMIT_SECONDS = 3700
_REMEMBERED_ANSWERS = 512
_REMEMBERED_CHARACTERS = 200_000

_threads = threading.local()


@dataclass(frozen=True)
class Answer:
    data: Any
    next: str | None = None  # the address of the following page
    location: str | None = None  # where a download is


@dataclass(frozen=True)
class Quota:
    remaining: int
    limit: int
    resets_at: float


class Client:
    """One identity's access. Safe to share between threads."""

    def __init__(
        self,
        api_url: str,
        token: Callable[[], str | None],
        *,
        before_write: Callable[[], None] = lambda: None,
        on_unauthorized: Callable[[], None] = lambda: None,
    ) -> None:
        self.api_url = api_url
        self.token = token
        self.before_write = before_write
        self.quota: Quota | None = None
        self._on_unauthorized = on_unauthorized
        self._remembered: OrderedDict[str, tuple[str, Mapping[str, str], str]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, path: str, **query: str | int | None) -> Any:
        return self.page(path, **query).data

    def page(self, path: str, **query: str | int | None) -> Answer:
        given = urlencode({name: value for name, value in query.items() if value is not None})
        return self._request("GET", f"{path}?{given}" if given else path)

    def items(
        self, path: str, *, under: str | None = None, **query: str | int | None
    ) -> Iterator[Any]:
        """Every item of a listing, by GitHub's own links: built page numbers get refused."""
        answer = self.page(path, per_page=100, **query)
        while True:
            yield from answer.data[under] if under else answer.data
            if answer.next is None:
                return
            answer = self.page(answer.next)

    def write(self, verb: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        self.before_write()
        return self._request(verb, path, body).data

    def graphql(self, query: str, *, whole: bool = False, **variables: Any) -> Any:
        """Runs a query. Partial data is returned, so one deleted issue doesn't fail a batch.

        With `whole` it is a refusal, for callers that would take a missing part for an empty one.
        """
        if not self.token():  # GitHub would answer with a rate limit that never ends
            raise RefusedError("GitHub's GraphQL API needs a token")
        address = self.api_url.removesuffix("/v3") + "/graphql"
        answer = self._request("POST", address, {"query": query, "variables": variables}).data
        errors = answer.get("errors") or []
        if any(error.get("type") in ("RATE_LIMITED", "RATE_LIMIT") for error in errors):
            raise RateLimitedError("GitHub's GraphQL rate limit is used up", 300)
        passing = [error for error in errors if _may_pass(error)]
        if answer.get("data") and not (errors if whole else passing):
            return answer["data"]
        said = (passing or errors or [{}])[0].get("message", "no reason given")
        if errors and not passing:
            raise RefusedError(f"GitHub refused a GraphQL query: {said}")
        raise UnavailableError(f"GitHub failed at a GraphQL query: {said}")

    def _request(self, verb: str, url: str, body: Mapping[str, Any] | None = None) -> Answer:
        what = f"{verb} {urlsplit(url).path}"
        for _ in range(4):
            status, headers, text = self._exchange(verb, url, body, what)
            if status not in (307, 308) or "location" not in headers:
                break
            url = headers["location"]  # PyGithub uses only its path, so the token stays here
        self._note_quota(headers)
        if status == 302:
            return Answer(None, location=headers.get("location"))
        if status == 401:
            self._on_unauthorized()
        if status >= 300:
            raise _failure(what, status, headers, text)
        try:
            data = json.loads(text) if text else None
        except ValueError as error:
            raise UnavailableError(f"GitHub's answer to {what} is not JSON") from error
        links = {link.get("rel"): link["url"] for link in parse_header_links(headers["link"])}
        return Answer(data, next=links.get("next"))

    def _exchange(
        self, verb: str, url: str, body: Mapping[str, Any] | None, what: str
    ) -> tuple[int, Mapping[str, str], str]:
        sent = {"Accept": "application/vnd.github+json"}
        if token := self.token():
            sent["Authorization"] = f"Bearer {token}"
        known = self._remembered.get(url) if verb == "GET" else None
        if known:
            sent["If-None-Match"] = known[0]  # a 304 costs no quota
        try:
            status, headers, text = _requester(self.api_url).requestJson(
                verb, url, None, sent, body
            )
        except (requests.RequestException, RuntimeError) as error:
            raise UnavailableError(
                f"no answer from {self.api_url} to {what} ({type(error).__name__})"
            ) from error
        headers = {"link": "", **headers}
        if status == 304 and known:
            return 200, {**headers, "link": known[1]["link"]}, known[2]
        # A full page can gain a successor without changing, and a 304 would hide the new link.
        if verb == "GET" and status == 200 and "etag" in headers and not _is_full_page(text):
            with self._lock:
                self._remembered[url] = (headers["etag"], headers, text)
                self._remembered.move_to_end(url)
                if len(self._remembered) > _REMEMBERED_ANSWERS:
                    self._remembered.popitem(last=False)
        return status, headers, text

    def _note_quota(self, headers: Mapping[str, str]) -> None:
        numbers = [
            _number(headers, f"x-ratelimit-{name}") for name in ("remaining", "limit", "reset")
        ]
        remaining, limit, reset = numbers
        core = headers.get("x-ratelimit-resource", "core") == "core"
        if core and remaining is not None and limit and reset:
            self.quota = Quota(int(remaining), int(limit), reset)


def _requester(api_url: str) -> Requester:
    mine: dict[str, Requester] = _threads.__dict__.setdefault("requesters", {})
    if api_url not in mine:
        mine[api_url] = Github(
            base_url=api_url,
            timeout=TIMEOUT_SECONDS,
            user_agent="reprobot",
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            api_version=API_VERSION,
        ).requester
    return mine[api_url]


def _may_pass(error: Mapping[str, Any]) -> bool:
    """A timeout or a crash comes as 200 with only a message; a refusal has a type or a code."""
    kind = error.get("type") or (error.get("extensions") or {}).get("code")
    return kind in (None, "INTERNAL", "SERVICE_UNAVAILABLE", "TIMEOUT")


def _is_full_page(text: str) -> bool:
    return len(text) > _REMEMBERED_CHARACTERS or text.count('"id":') >= 100


def _number(headers: Mapping[str, str], name: str) -> float | None:
    try:
        return float(headers[name])
    except (KeyError, ValueError):
        return None


def _failure(what: str, status: int, headers: Mapping[str, str], text: str) -> GitHubError:
    try:
        said = str(json.loads(text)["message"])[:200]
    except (ValueError, KeyError, TypeError):
        said = "no reason given"
    message = f"GitHub answered {status} to {what}: {said}"
    return failure_for(status, headers, message)


def failure_for(status: int, headers: Mapping[str, str], message: str) -> GitHubError:
    wait = _number(headers, "retry-after")
    spent = _number(headers, "x-ratelimit-remaining") == 0
    if status == 429 or (status == 403 and (wait or spent or "rate limit" in message.lower())):
        reset = _number(headers, "x-ratelimit-reset")
        if wait is None:
            wait = reset - time.time() + 1 if spent and reset else 60
        return RateLimitedError(message, min(max(wait, 1), LONGEST_LIMIT_SECONDS))
    if status in (404, 410):
        return NotFoundError(message, status)
    if status == 401:  # an installation token can be revoked early; a new one may work
        return GitHubError(message, status)
    return (UnavailableError if status >= 500 else RefusedError)(message, status)
