"""Whose files are read when. One person has one turn at a time, and few web threads ever wait for one."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.core.cache import cache
from django.utils import timezone

from tasks.services.common.errors import QuotaExceeded, Unavailable

# These hold for each web process, which has 96 threads.
READING_AT_ONCE = 4
WAITING_IN_ALL = 20
WAITING_FOR_ONE_PERSON = 4

RETRY_SECONDS = 5
POLL_SECONDS = 0.05
# A turn that is not renewed ends by itself, so that a web process that dies locks nobody out.
LEASE_SECONDS = 10


class Line:
    """The requests that are reading files, or waiting to."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._readers = threading.Semaphore(READING_AT_ONCE)
        self._requests: Counter[int] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, person: int) -> Iterator[None]:
        with self._place(person), _alone(f"reading:{self._name}:{person}"):
            if not self._readers.acquire(timeout=settings.JOB_SECONDS):
                raise _busy()
            try:
                yield
            finally:
                self._readers.release()

    @contextmanager
    def alone_with(self, person: int, work: str) -> Iterator[None]:
        """Waits only for this person's requests that do the same work."""
        with self._place(person), _alone(f"reading:{self._name}:{person}:{work}"):
            yield

    @contextmanager
    def _place(self, person: int) -> Iterator[None]:
        with self._lock:
            if self._requests[person] >= WAITING_FOR_ONE_PERSON:
                raise _own_files_first()
            if self._requests.total() >= WAITING_IN_ALL:
                raise _busy()
            self._requests[person] += 1
        try:
            yield
        finally:
            with self._lock:
                self._requests -= Counter([person])


# Apart, so that participants' checks never keep an organiser from correcting a gold.
PARTICIPANTS = Line("participants")
ORGANISERS = Line("organisers")
# Requests that create a task, where a repeat waits for the first.
REPEATS = Line("repeats")


@contextmanager
def _alone(key: str) -> Iterator[None]:
    """Held in the cache, which all web processes share."""
    give_up_at = time.monotonic() + settings.JOB_SECONDS
    while not cache.add(key, True, LEASE_SECONDS):
        if time.monotonic() > give_up_at:
            raise _own_files_first()
        time.sleep(POLL_SECONDS)
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE_SECONDS / 4):
            cache.touch(key, LEASE_SECONDS)

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        cache.delete(key)


def _own_files_first() -> QuotaExceeded:
    message = "Your earlier files are still being read, one at a time. Send this again when they are done."
    return QuotaExceeded(message, timezone.now() + timedelta(seconds=RETRY_SECONDS))


def _busy() -> Unavailable:
    return Unavailable("The service is busy reading other people's files. Send this again shortly.")
