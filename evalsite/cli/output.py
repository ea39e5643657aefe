"""Results go to standard output; progress, warnings and errors go to standard error."""

import json
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from evalsite.reports.terminal import printable

PROGRESS_AFTER_SECONDS = 1.0


def say(text: object = "") -> None:
    print(printable(text))


def warn(text: object) -> None:
    print(printable(text), file=sys.stderr)


def warn_notes(notes: Iterable[str | None]) -> None:
    for note in filter(None, notes):
        warn(f"Note: {note}")


def warn_about_systems(result: Mapping[str, Any]) -> None:
    """Print the warnings and notes in a result's JSON."""
    for system in result["systems"]:
        for warning in system.get("warnings", ()):
            warn(f"Warning: {system['name']}: {warning}")
        if "reading" in system:
            warn(f"Note: {system['name']}: {system['reading']}")
    warn_notes(result["notes"])


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a `progress` callback. The bar appears only once the work has taken a moment."""
    state: dict[str, Any] = {"description": "Working", "completed": 0, "total": None}
    finished = threading.Event()

    def show() -> None:
        if finished.wait(PROGRESS_AFTER_SECONDS):
            return
        from rich.console import Console
        from rich.progress import Progress

        console = Console(stderr=True)
        with Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as bar:
            task = bar.add_task(**state)
            announced = None
            while not finished.wait(0.1):
                bar.update(task, **state)
                if not console.is_terminal and announced != state["description"]:
                    announced = state["description"]
                    warn(f"{announced}…")

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    try:
        yield lambda description, done, total: state.update(
            description=description, completed=done, total=total
        )
    finally:
        finished.set()
        thread.join()
