"""Times a command or a Python function in a process of its own, under limits on memory and time."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.speed.inputs import Files

BIN = Path(sys.executable).parent
MEMORY_LIMIT = 12 * 2**30
TIME_LIMIT = 900
# A slow run is not repeated: its noise is small beside it.
REPEAT_UNDER_SECONDS = 3


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    # What the command printed, or the function returned.
    result: object


def time_command(command: Sequence[object], repeats: int = 5) -> Timing:
    return _median(lambda: _run([str(part) for part in command]), repeats)


def time_function(function: Callable, files: Files, warm_up: Files, repeats: int = 5) -> Timing:
    """The time of one call, after a call on other files has loaded the libraries."""
    name = f"{function.__module__}:{function.__name__}"
    command = [sys.executable, "-m", __spec__.name, name, json.dumps([asdict(warm_up), asdict(files)])]

    def once() -> Timing:
        process = _run(command)
        seconds, result = json.loads(process.result.splitlines()[-1])
        return Timing(seconds, process.megabytes, result)

    return _median(once, repeats)


def time_call(call: Callable[[], object], repeats: int = 3) -> float:
    """The seconds of one call in this process."""

    def once() -> Timing:
        start = time.perf_counter()
        call()
        return Timing(time.perf_counter() - start, 0, None)

    return _median(once, repeats).seconds


def print_table(header: Sequence[str], rows) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def seconds(value: float) -> str:
    return f"{value:.3f}" if value < 1 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _median(once: Callable[[], Timing], repeats: int) -> Timing:
    runs = [once()]
    while len(runs) < repeats and runs[0].seconds < REPEAT_UNDER_SECONDS:
        runs.append(once())
    return Timing(statistics.median(run.seconds for run in runs), runs[0].megabytes, runs[0].result)


def _run(command: list[str]) -> Timing:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))

    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=errors, preexec_fn=limit)
        timer = threading.Timer(TIME_LIMIT, process.kill)
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{command[:4]} ended with {process.returncode}:\n{errors.read()}")
        return Timing(elapsed, usage.ru_maxrss / 1024, output.read())


if __name__ == "__main__":
    call = resolve_name(sys.argv[1])
    warm_up, files = (Files(**fields) for fields in json.loads(sys.argv[2]))
    call(warm_up)
    start = time.perf_counter()
    result = call(files)
    print(json.dumps([time.perf_counter() - start, result]))
