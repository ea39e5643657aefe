"""A small process that outlives this one, to end its scorers and delete their copies of the gold.

A process that is killed outright cleans up nothing, but its pipes close. So the keeper is told through a pipe
what is in use, and clears away whatever still is when the pipe closes. It runs as a script, to start quickly.
"""

import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import IO

_lock = threading.Lock()


@contextmanager
def cleared_if_killed(leftover: int | str) -> Iterator[None]:
    """`leftover` is the id of a process that leads its group, or the path of a folder."""
    _tell(leftover, in_use=True)
    try:
        yield
    finally:
        _tell(leftover, in_use=False)


def _tell(leftover: int | str, *, in_use: bool) -> None:
    # Scoring goes on without a keeper.
    with _lock, suppress(OSError):
        _pipe_to_keeper().write(f"{json.dumps([leftover, in_use])}\n".encode())


@cache
def _pipe_to_keeper() -> IO[bytes]:
    keeper = subprocess.Popen(
        [sys.executable, "-P", __file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # A signal to this process's group must not reach it.
        start_new_session=True,
    )
    assert keeper.stdin
    atexit.register(keeper.stdin.close)
    # The thread collects its exit status.
    threading.Thread(target=keeper.wait, daemon=True).start()
    return keeper.stdin


def _keep() -> None:
    leftovers = set()
    for line in sys.stdin:
        leftover, in_use = json.loads(line)
        if in_use:
            leftovers.add(leftover)
        else:
            leftovers.discard(leftover)
    # Processes first, since they may still write to the folders.
    for leftover in leftovers:
        if isinstance(leftover, int):
            _end_family(leftover)
    for leftover in leftovers:
        if isinstance(leftover, str):
            shutil.rmtree(leftover, ignore_errors=True)


def _end_family(leader: int) -> None:
    import psutil

    family = []
    with suppress(psutil.Error):
        parent = psutil.Process(leader)
        family = [parent, *parent.children(recursive=True)]
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    psutil.wait_procs(family, timeout=1)


if __name__ == "__main__":
    _keep()
