"""The upload turn that the present request holds."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_held: ContextVar[threading.Semaphore | None] = ContextVar("held", default=None)


@contextmanager
def holding(turns: threading.Semaphore) -> Iterator[None]:
    with turns:
        token = _held.set(turns)
        try:
            yield
        finally:
            _held.reset(token)


@contextmanager
def stepping_aside() -> Iterator[None]:
    """Give the turn to others during a wait, and queue for it again afterwards."""
    turns = _held.get()
    if turns is None:
        yield
        return
    turns.release()
    try:
        yield
    finally:
        turns.acquire()
