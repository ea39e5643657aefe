"""One program in the background, with the faults that can befall it."""

import os
import signal
import socket
import subprocess
import time
from contextlib import suppress

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=120):
    """The first true value of `condition()`. `what` is a text, or a function that gives one."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what() if callable(what) else what}")
        time.sleep(0.05)
    return value


def _watch_over(group):
    """A shell that kills the group once its pipe closes, which it does however this process ends."""
    command = ["sh", "-c", f"read -r never; kill -s KILL -- -{group}"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True)


class Program:
    """It leads a process group of its own, so a signal can reach all that it started and nothing else."""

    def __init__(self, command, log, ready, stop_signal=signal.SIGTERM, **popen):
        self.command = [str(part) for part in command]
        self.log = log
        self._ready = ready
        self._stop_signal = stop_signal
        self._popen = popen
        self._log_start = 0
        self._watcher = None
        self.process = None

    def start(self, wait=True):
        self._dismiss_watcher()
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._popen,
            )
        self._watcher = _watch_over(self.process.pid)
        return self.wait_until_ready() if wait else self

    def wait_until_ready(self):
        def ready():
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.command} ended with {self.process.returncode}:\n{self.output()}")
            return self._ready in self.output() if isinstance(self._ready, str) else self._ready()

        try:
            wait_for(ready, lambda: f"{self.command}:\n{self.output()}", seconds=300)
        except BaseException:
            self.kill()
            raise
        return self

    def output(self):
        """All that it has printed since it last started."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def family(self):
        """Its process and all of that one's descendants."""
        process = psutil.Process(self.process.pid)
        return [process, *process.children(recursive=True)]

    def signal(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        self.signal(signal.SIGKILL)
        self.process.wait()
        self._dismiss_watcher()

    def _dismiss_watcher(self):
        if self._watcher:
            self._watcher.kill()
            self._watcher.communicate()
            self._watcher = None

    def stop(self):
        """Returns its exit code."""
        if self.process.poll() is None:
            self.signal(signal.SIGCONT)
            self.process.send_signal(self._stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(30)
            self.kill()
        self._dismiss_watcher()
        return self.process.returncode
