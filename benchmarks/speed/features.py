"""Each technology's features through Python and the command; the cost of intervals; and large inputs."""

import shlex
import statistics
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import evalsite
from benchmarks.speed import ours, own_scorer
from benchmarks.speed.every_technology import files_for, with_marks, without_marks
from benchmarks.speed.inputs import SIZES, write_files
from benchmarks.speed.timing import BIN, print_table, seconds, time_call, time_command
from evalsite.scoring.technologies.registry import BUILT_IN

INTERVAL_TARGET = 2
INTERVAL_REPEATS = 3
# Systems and corpora in a table of reported scores, for each of `SIZES`.
LEAGUES = ((5, 6), (20, 25), (50, 100))


def run(folder: Path) -> None:
    columns = [f"Python, {size}" for size in SIZES]
    header = ("Technology", "Feature", *columns, "Python, 10x over usual", "Command, usual")
    print_table(header, _feature_rows(folder))


def _feature_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    commands = {
        ours.score: ("score", "--no-interval"),
        ours.interval: ("score",),
        ours.study: ("study", "--out", str(folder / "study")),
        ours.plan: ("plan", "--tolerance", "0.01"),
        ours.compare: ("compare",),
        ours.card: ("card", "--out", str(folder / "card.json")),
    }
    sized = {}
    for technology in BUILT_IN:
        sized[technology] = [files_for(folder / technology / name, technology, SIZES[name]) for name in SIZES]
        for call, (name, *options) in commands.items():
            usual = sized[technology][1]
            if call is ours.card:
                usual = replace(usual, systems=usual.systems[:1])
            calls = [partial(call, files) for files in sized[technology]]
            yield technology, call.__name__, *_times(calls, ours.command(name, usual, *options))

    scorer = f"{shlex.join([sys.executable, '-S', own_scorer.__file__])} {{gold}} {{system}}"
    rows = sized["classification"]
    for feature, interval in (("score", False), ("interval", True)):
        calls = [
            partial(evalsite.score, files.gold, files.systems[0], scorer=scorer, interval=interval)
            for files in rows
        ]
        option = "--interval" if interval else "--no-interval"
        command = [BIN / "evalsite", "score", "--scorer", scorer, rows[1].gold, rows[1].systems[0], option]
        yield "own scorer", feature, *_times(calls, command)

    tables = [_league(folder, *shape) for shape in LEAGUES]
    calls = [partial(ours.rank, table) for table in tables]
    yield "reported scores", "rank", *_times(calls, [BIN / "evalsite", "rank", "-t", "parsing", tables[1]])


def _times(calls: Sequence[Callable[[], object]], command: Sequence[object]) -> list[str]:
    """A call for each size, of which the smallest is first made once to load the libraries."""
    calls[0]()
    times = [time_call(call) for call in calls]
    return [*map(seconds, times), f"{times[2] / times[1]:.1f}x", seconds(time_command(command, 1).seconds)]


def _league(folder: Path, systems: int, corpora: int) -> str:
    """A table of synthetic scores."""
    random = np.random.default_rng(0)
    logits = random.normal(1, 0.3, (systems, 1)) + random.normal(0, 0.5, corpora)
    scores = 100 / (1 + np.exp(-random.normal(logits, 0.1)))
    lines = [f"las,s{system},c{corpus},{score:.2f}\n" for (system, corpus), score in np.ndenumerate(scores)]
    path = folder / f"league-{systems}.csv"
    path.write_text("".join(["metric,system,corpus,score\n", *lines]))
    return str(path)


def run_intervals(folder: Path) -> None:
    header = ("Technology", "Documents", "Bare, s", "With intervals, s", "Ratio", "Target")
    print_table(header, _interval_rows(folder))


def _interval_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    for technology in BUILT_IN:
        files = files_for(folder / technology, technology, SIZES["usual"])
        files = replace(files, systems=files.systems[:1])
        for documents, chosen in (("marked", with_marks(files)), ("unmarked", without_marks(files))):
            # In turns, so that a change in the machine's pace falls on both.
            commands = [ours.command("score", chosen, option) for option in ("--no-interval", "--interval")]
            runs = [[time_command(each, 1).seconds for each in commands] for _ in range(INTERVAL_REPEATS)]
            bare, full = map(statistics.median, zip(*runs, strict=True))
            target = f"at most {INTERVAL_TARGET}x" + (", **missed**" if full > INTERVAL_TARGET * bare else "")
            yield technology, documents, seconds(bare), seconds(full), f"{full / bare:.1f}x", target


def run_limits(folder: Path) -> None:
    def rows():
        yield (
            "`evalsite --help`",
            seconds(time_command([BIN / "evalsite", "--help"], 9).seconds),
            "",
            "under 0.2 s",
        )
        for technology in ("ner", "pos", "spelling"):
            files = write_files(folder / technology, technology, 10_000_000, 1)
            timing = time_command(ours.command("score", files), 1)
            yield (
                f"{technology}, 10M tokens with intervals",
                seconds(timing.seconds),
                f"{timing.megabytes:,.0f}",
                "under 2 GB",
            )
        files = write_files(folder / "study", "pos", 229_790, 4, "pos-en-ewt")
        timing = time_command(ours.command("study", files, "--out", str(folder / "report")), 3)
        yield (
            "Study of 230k tokens and 4 systems",
            seconds(timing.seconds),
            f"{timing.megabytes:,.0f}",
            "under 10 s",
        )

    print_table(("Command", "Seconds", "Peak MB", "Target"), rows())
