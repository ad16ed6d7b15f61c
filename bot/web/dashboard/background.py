"""Work that is quick but for its first time, such as indexing a history, off the request."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

T = TypeVar("T")

WAIT_SECONDS = 1.5


class Background:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[str, Future[Any]] = {}

    def result(self, name: str, work: Callable[[], T]) -> T | None:
        """None if it takes long. It then carries on, and the next caller gets its result."""
        with self._lock:
            if name not in self._latest:
                self._latest[name] = Future()
                threading.Thread(target=_run, args=(self._latest[name], work), daemon=True).start()
            future: Future[T] = self._latest[name]
        if not wait([future], WAIT_SECONDS).done:
            return None
        with self._lock:
            if self._latest.get(name) is future:
                del self._latest[name]
        return future.result()

    def is_busy(self, name: str) -> bool:
        future = self._latest.get(name)
        return future is not None and not future.done()


def _run(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)
