"""Asks an OpenAI-compatible endpoint for code, within limits on time, size and tokens."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from pydantic import BaseModel, Field

from bot.errors import ReprobotError
from bot.masking import masked
from bot.settings import ModelEndpoint

ANSWER_TOKENS = 2000
_MOST_BYTES = 256 * 1024
_BYTES_IN_A_TOKEN = 2  # fewer than in most code, so that the estimate is seldom too low
_CODE = re.compile(r"(?ms)^```(?:py\w*)?[ \t]*\r?\n(.*?)^```")

Messages = list[dict[str, str]]


class NoAnswer(ReprobotError):  # noqa: N818
    """The model was not asked, or gave nothing that can be read. It is asked no more."""


class _Message(BaseModel):
    content: str


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


@dataclass(frozen=True)
class Model:
    endpoint: ModelEndpoint
    seconds: float  # for one answer
    pay: Callable[[int], None]  # before each request, for its tokens. It may raise NoAnswer

    def ask(self, messages: Messages) -> str:
        """The answer's blocks of code. Its prose goes no further."""
        messages = masked(messages)
        size = sum(len(message["content"].encode(errors="replace")) for message in messages)
        self.pay(size // _BYTES_IN_A_TOKEN + ANSWER_TOKENS)
        try:
            text = _Completion.model_validate_json(self._body(messages)).choices[0].message.content
        except ValueError:
            raise NoAnswer("its answer could not be read") from None
        return "\n".join(_CODE.findall(text[:20_000]))

    def _body(self, messages: Messages) -> bytes:
        try:
            import openai
        except ImportError:
            raise NoAnswer("it needs the `model` extra of reprobot") from None
        endpoint, deadline, body = self.endpoint, time.monotonic() + self.seconds, bytearray()
        key = endpoint.key or "none"  # or the client would send OPENAI_API_KEY to any address
        options: dict[str, Any] = {"timeout": self.seconds, "max_retries": 0}
        try:
            with (
                openai.OpenAI(base_url=endpoint.url, api_key=key, **options) as client,
                client.chat.completions.with_streaming_response.create(
                    model=endpoint.name, messages=cast(Any, messages), max_tokens=ANSWER_TOKENS
                ) as response,
            ):
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > _MOST_BYTES or time.monotonic() > deadline:
                        raise NoAnswer("its answer did not end")
        except NoAnswer:
            raise
        except Exception as error:  # while a body is read, the client lets its transport's through
            status = getattr(error, "status_code", None)
            raise NoAnswer(f"the endpoint failed ({status or type(error).__name__})") from None
        return bytes(body)
