"""One page of a long list."""

import math
from dataclasses import dataclass

from flask import request

PAGE_SIZE = 50


@dataclass(frozen=True)
class Page:
    number: int
    last: int
    start: int
    stop: int
    total: int


def requested_page(total: int, size: int = PAGE_SIZE) -> Page:
    """The nearest that exists to the one in the address."""
    last = max(1, math.ceil(total / size))
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    return Page(number, last, (number - 1) * size, min(number * size, total), total)
