"""A process that the service starts, measures and may have to end."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psutil

from tasks.jobs.processes.launcher import launcher


class ChildProcess:
    def __init__(self, target: Callable[..., None], *arguments: Any) -> None:
        self._process = launcher().Process(target=target, args=arguments, daemon=True)
        self._process.start()
        self.pid: int = self._process.pid or 0
        self._handle = psutil.Process(self.pid)

    def alive(self) -> bool:
        return self._process.is_alive()

    def memory(self) -> int:
        try:
            return self._handle.memory_info().rss
        except psutil.Error:
            return 0

    def kill(self) -> None:
        # Not through multiprocessing, which takes a process for dead once its launcher has died.
        with suppress(psutil.Error):
            self._handle.kill()
        self._process.join(5)
