"""Processes that read users' files for a web process, under the jobs' limits on time and memory."""

import threading
import time
from collections.abc import Callable

from django.conf import settings

from evalsite.common.limits import MEGABYTE
from tasks.jobs.processes import entry_points
from tasks.jobs.processes.child_process import ChildProcess
from tasks.jobs.processes.launcher import launcher

TICK_SECONDS = 0.05
# A reader is used again, with the golds that it has parsed, unless it has grown past this.
KEPT_BYTES = 512 * MEGABYTE
KEPT_READERS = 2


class ReaderStoppedError(Exception):
    """The reader broke a limit, or died. The message is fit to show."""


class Reader(ChildProcess):
    def __init__(self) -> None:
        self._pipe, far_end = launcher().Pipe()
        with far_end:
            super().__init__(entry_points.run_reader, far_end)

    def run(self, function: Callable[[bytes], bytes], argument: bytes) -> bytes:
        try:
            self._pipe.send((function, argument))
            started = time.monotonic()
            while not self._pipe.poll(TICK_SECONDS):
                self._check_limits(time.monotonic() - started)
            return self._pipe.recv_bytes()
        except (EOFError, OSError):
            raise ReaderStoppedError(
                "The process that was reading this stopped before it finished."
            ) from None

    def _check_limits(self, seconds: float) -> None:
        if seconds > settings.JOB_SECONDS:
            raise ReaderStoppedError(
                f"Reading this took longer than the limit of {settings.JOB_SECONDS:,} seconds."
            )
        if self.memory() > settings.JOB_MEMORY_BYTES:
            megabytes = settings.JOB_MEMORY_BYTES // MEGABYTE
            raise ReaderStoppedError(
                f"Reading this needed more than the limit of {megabytes:,} MB of memory."
            )


_idle: list[Reader] = []
_idle_lock = threading.Lock()


def run_in_reader(function: Callable[[bytes], bytes], argument: bytes) -> bytes:
    reader = _take_reader()
    try:
        answer = reader.run(function, argument)
    except BaseException:
        reader.kill()
        raise
    _put_back(reader)
    return answer


def _take_reader() -> Reader:
    with _idle_lock:
        while _idle:
            reader = _idle.pop()
            if reader.alive():
                return reader
            reader.kill()
        return Reader()


def _put_back(reader: Reader) -> None:
    with _idle_lock:
        if len(_idle) < KEPT_READERS and reader.memory() < min(KEPT_BYTES, settings.JOB_MEMORY_BYTES // 2):
            _idle.append(reader)
            return
    reader.kill()
