"""Where a worker or a reader process begins. Django may not be set up yet when this is imported."""

import multiprocessing
import os
import signal
import threading
from multiprocessing.connection import Connection

import django

from tasks.jobs.kinds import KINDS

# A reader yields the processor to pages and to the scoring of submissions.
READER_NICENESS = 2


def run_worker(kind: str) -> None:
    _begin(KINDS[kind].niceness)
    # It uses the models, which need Django to be set up.
    from tasks.jobs.processes.consumer import consume

    consume(kind)


def run_reader(pipe: Connection) -> None:
    """Run each function that comes down the pipe, and send back what it returns."""
    _begin(READER_NICENESS)
    while True:
        try:
            function, argument = pipe.recv()
        except EOFError:
            return
        pipe.send_bytes(function(argument))
        del argument


def _begin(niceness: int) -> None:
    # Ctrl-C reaches the whole group, and it is the parent that answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(niceness)
    django.setup()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
