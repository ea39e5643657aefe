"""Runs one command without a shell, within limits that also hold for the processes that it starts."""

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from evalsite.common.limits import MEGABYTE
from evalsite.scoring.scorers.keeper import cleared_if_killed

MAX_OUTPUT_BYTES = 256 * MEGABYTE
_SECONDS_BETWEEN_CHECKS = 0.1
_SERVICE_VARIABLE = re.compile(r"(EVALSITE|DJANGO|CELERY|AWS|POSTGRES)_|(DATABASE|REDIS|EMAIL)_URL$|PGPASS")


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: float | None


@dataclass(frozen=True)
class Ended:
    stdout: str
    stderr: str
    # What went wrong, as the rest of a sentence about the scorer.
    problem: str | None


def run_process(
    words: Sequence[str], directory: Path, scratch: Path, limits: Limits, stop: threading.Event
) -> Ended:
    """`scratch` is a fresh folder, for the output and for temporary files."""
    outputs = [scratch / "stdout", scratch / "stderr"]
    temporary = scratch / "tmp"
    temporary.mkdir()
    environment = {name: value for name, value in os.environ.items() if not _is_secret(name, value)}
    environment["TMPDIR"] = str(temporary)
    with outputs[0].open("wb") as stdout, outputs[1].open("wb") as stderr:
        try:
            process = subprocess.Popen(
                words,
                cwd=directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            return Ended("", "", f"could not start {words[0]!r}: {error.strerror}")
    family: set[psutil.Process] = set()
    try:
        with cleared_if_killed(process.pid):
            problem = _watch(process, family, outputs, limits, stop)
    finally:
        _end(process, family)
    return Ended(read_text(outputs[0]), read_text(outputs[1]), problem)


def read_text(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(MAX_OUTPUT_BYTES).decode("utf-8-sig", errors="replace")


def _is_secret(name: str, value: str) -> bool:
    token = os.environ.get("EVALSITE_TOKEN", "").strip()
    return bool(_SERVICE_VARIABLE.match(name)) or (len(token) > 15 and token in value)


def _watch(
    process: subprocess.Popen[bytes],
    family: set[psutil.Process],
    outputs: Sequence[Path],
    limits: Limits,
    stop: threading.Event,
) -> str | None:
    deadline = time.monotonic() + limits.seconds
    megabytes = limits.megabytes or 0.75 * psutil.virtual_memory().total / MEGABYTE
    while True:
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(_SECONDS_BETWEEN_CHECKS)
            return f"ended with status {status}" if status else None
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            family.update([parent, *parent.children(recursive=True)])
        if stop.is_set():
            return "was stopped"
        if time.monotonic() > deadline:
            return f"ran past its time limit of {limits.seconds:g} seconds"
        if _memory(family) > megabytes * MEGABYTE:
            return f"used more than its memory limit of {megabytes:,.0f} MB"
        if sum(path.stat().st_size for path in outputs) > MAX_OUTPUT_BYTES:
            return f"printed more than {MAX_OUTPUT_BYTES // MEGABYTE} MB"


def _memory(family: set[psutil.Process]) -> int:
    """Memory in use. A limit on address space would stop programs that map a graphics card's."""
    total = 0
    for member in list(family):
        with suppress(psutil.Error):
            if member.is_running():
                total += member.memory_info().rss
            else:
                family.remove(member)
    return total


def _end(process: subprocess.Popen[bytes], family: set[psutil.Process]) -> None:
    """The group, and any process that was seen before it left the group."""
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    for member in family:
        with suppress(psutil.Error):
            member.kill()
    process.kill()
    process.wait()
