"""Counts several systems, with helper processes on the other cores once that is seen to pay.

This process counts from the front of the list, and helpers from its back. It never waits for a helper to
start. Whatever a helper fails at is counted here in its turn, so errors are those of counting one by one.
A helper is a new interpreter: nothing is forked, and the caller's script is not run again.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import cached_property
from typing import IO, Any

from evalsite.common.limits import MEGABYTE
from evalsite.reliability.test_set import Sampling, TestSet, count_columns
from evalsite.scoring.counts import Counts
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import BUILT_IN, load_technology
from evalsite.scoring.technology import SideFiles

# A helper needs a third of a second to load its libraries. Less work than this does not repay that.
WORTHWHILE_SECONDS = 1.0
# The first system shows whether sharing pays, and the second is counted while a helper starts.
FEWEST_SHARED = 3
# Each helper holds the gold, so together they may take this much, or half of the free memory if less.
MAX_HELPERS_BYTES = 2_000 * MEGABYTE
# It takes this process's search path first, so that it runs the same code.
_HELPER_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from evalsite.local.cores import serve; serve()"


@dataclass
class Counting:
    """All that a process needs to count systems on one gold."""

    technology: str
    options: Mapping[str, object]
    gold: Source
    side: SideFiles
    sampling: Sampling
    known_labels: Sequence[str]
    # With none, the headline metrics.
    metric_keys: Sequence[str | None]

    @cached_property
    def test_set(self) -> TestSet:
        return TestSet(load_technology(self.technology, self.options), self.gold, self.side, self.sampling)

    def release_gold(self) -> None:
        """Read the test set and free the gold's bytes, which only a helper would need again."""
        _ = self.test_set
        self.gold = Source(self.gold.name, b"")

    def count(self, system: Source) -> Counts:
        test_set = self.test_set
        metrics = [test_set.metric(key) for key in self.metric_keys]
        counts = test_set.count(system, self.known_labels or test_set.gold.corpus.labels, metrics)
        # Some columns are counted when first read, and that is part of the work to share.
        for name in count_columns(metrics or test_set.technology.metrics):
            counts.columns.get(name)
        return counts


def count_systems(
    counting: Counting, systems: Sequence[Callable[[], Source]], progress: Callable[[int], None]
) -> list[Counts]:
    """Each system is a function that opens its file. It is called once, perhaps in another thread.

    `progress` is told how many are done.
    """
    if len(systems) < FEWEST_SHARED:
        counting.release_gold()
    done: list[Counts] = []
    # A system's counts from a helper, or its file where the helper failed. Cancelling one keeps it here.
    results: list[Future[Counts | Source]] = [Future() for _ in systems]
    helpers: _Helpers | None = None
    try:
        for open_system, result in zip(systems, results, strict=True):
            progress(len(done))
            start = time.thread_time()
            found = open_system() if result.cancel() else result.result()
            done.append(counting.count(found) if isinstance(found, Source) else found)
            left = len(systems) - len(done)
            seconds_left = left * (time.thread_time() - start)
            if helpers is None and left >= FEWEST_SHARED - 1 and seconds_left > WORTHWHILE_SECONDS:
                helpers = _Helpers(counting, list(zip(systems, results, strict=True)))
                helpers.start(min(left - 1, _room_for_helpers(counting.technology)))
    finally:
        if helpers:
            helpers.stop()
    return done


def _room_for_helpers(technology: str) -> int:
    # A plug-in may rest on what its caller has set up in this process.
    if technology.strip().lower() not in BUILT_IN:
        return 0
    import psutil

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    memory = min(psutil.virtual_memory().available // 2, MAX_HELPERS_BYTES)
    return min(cores - 1, memory // psutil.Process().memory_info().rss)


class _Helpers:
    """Processes, each with a thread here that feeds it."""

    def __init__(
        self, counting: Counting, waiting: list[tuple[Callable[[], Source], "Future[Counts | Source]"]]
    ) -> None:
        # A copy, without the test set, which each helper reads for itself.
        self._counting = replace(counting)
        self._waiting = waiting
        self._processes: list[subprocess.Popen[bytes]] = []

    def start(self, count: int) -> None:
        for _ in range(count):
            try:
                process = subprocess.Popen(
                    [sys.executable, "-c", _HELPER_PROGRAM, *sys.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                )
            except OSError:
                return
            self._processes.append(process)
            threading.Thread(target=self._feed, args=(process,), daemon=True).start()

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    def _feed(self, process: "subprocess.Popen[bytes]") -> None:
        # This ends when no system is waiting, or when the helper has failed or been stopped.
        with contextlib.suppress(Exception), process:
            _ask(process, self._counting)
            while True:
                open_system, result = self._waiting.pop()
                if result.set_running_or_notify_cancel():
                    _hand_over(process, open_system, result)


def _hand_over(
    process: "subprocess.Popen[bytes]", open_system: Callable[[], Source], result: "Future[Counts | Source]"
) -> None:
    try:
        found: Counts | Source = open_system()
    except Exception as error:
        result.set_exception(error)
        return
    try:
        found = _ask(process, found)
    finally:
        result.set_result(found)


def _ask(process: "subprocess.Popen[bytes]", question: object) -> Any:
    assert process.stdin and process.stdout
    _send(question, process.stdin)
    return pickle.load(process.stdout)


def _send(value: object, pipe: IO[bytes]) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """A helper's whole life. It ends at its first error, or when its input closes."""
    counting: Counting = pickle.load(sys.stdin.buffer)
    sentences = counting.test_set.gold.corpus.sentences
    _send(sentences, sys.stdout.buffer)
    while True:
        counts = counting.count(pickle.load(sys.stdin.buffer))
        _send(replace(counts, columns=dict(counts.columns)), sys.stdout.buffer)
