"""Workers are forked from one process that has the libraries loaded, so a replacement starts at once."""

import multiprocessing
import os
from functools import cache
from multiprocessing import forkserver
from typing import Any


@cache
def launcher() -> Any:
    """The multiprocessing context for workers. The first call starts the loading and does not wait."""
    # The current folder must not hide the app, and each worker is one core's work.
    os.environ["PYTHONSAFEPATH"] = "1"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    forkserver.set_forkserver_preload(["tasks.jobs.processes.preload"])
    forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")
