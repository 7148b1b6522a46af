"""Threads that the process does not wait for on its way out, as it would for those of a pool."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import TypeVar

Value = TypeVar("Value")


def in_thread(work: Callable[[], Value]) -> Future[Value]:
    """The work goes on in the caller's trace."""
    result: Future[Value] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=copy_context().run, args=[run], daemon=True).start()
    return result
