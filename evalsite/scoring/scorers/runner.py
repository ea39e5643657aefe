"""Runs a scorer on one output: on the whole files, and then on cuts for the metrics that are only totals."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Bools
from evalsite.common.errors import InputError
from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.arranging import arrangements
from evalsite.scoring.scorers.cutting import Cuttable, find_items, match_items
from evalsite.scoring.scorers.description import MAX_METRICS
from evalsite.scoring.scorers.figures import (
    MAX_LOG,
    MAX_MESSAGE,
    Failed,
    Invalid,
    MetricFigures,
    Outcome,
    Reason,
    Scored,
    Subsets,
)
from evalsite.scoring.scorers.folders import Files, read_files
from evalsite.scoring.scorers.programs import Program
from evalsite.scoring.scorers.reports import Report, Run

MOST_PARALLEL = 8
# Sums in another order differ in their last digits.
SAME_SCORE = 1e-6
# Told how many runs on cuts are done, and how many there are.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class WholeScore:
    system: Files
    report: Report
    # Of the metrics that count.
    keys: list[str]


class Runner:
    """One scorer with one gold, which may be an archive."""

    def __init__(self, program: Program, gold: Source | Cuttable) -> None:
        self.program = program
        self.description = program.description
        if isinstance(gold, Source):
            gold = find_items(read_files(gold), self.description.items, self.description.id_column)
        self.gold = gold

    def score(
        self,
        output: Source,
        subsets: Subsets,
        progress: Progress | None = None,
        stop: threading.Event | None = None,
    ) -> Outcome:
        """Setting `stop` ends the runs, and the outcome is then a failure."""
        stop = stop or threading.Event()
        whole = self.score_whole(output, stop)
        if not isinstance(whole, WholeScore):
            return whole
        scored = self.score_cuts(whole, subsets, progress, stop)
        return Failed("The scorer was stopped.") if stop.is_set() else scored

    def score_whole(self, output: Source, stop: threading.Event) -> WholeScore | Invalid | Failed:
        try:
            first, *others = arrangements(output, self.gold.files)
        except InputError as error:
            return Invalid(str(error)[:MAX_MESSAGE])
        whole = self._score_files(first, stop)
        if not others:
            return whole
        # A scorer may need one of the folders, and may give a zero for files that it does not find.
        nothing = self.program.run(self.gold.files, Files({}, is_folder=True), stop)
        if _has_read_files(whole, nothing):
            return whole
        for system in others:
            other = self._score_files(system, stop)
            if _has_read_files(other, nothing):
                return other
        return whole

    def _score_files(self, system: Files, stop: threading.Event) -> WholeScore | Invalid | Failed:
        report = self.program.run(self.gold.files, system, stop)
        if not isinstance(report, Report):
            return report
        stated = {metric.key.casefold() for metric in self.description.metrics}
        keys = [key for key in report.numbers if not stated or key.casefold() in stated]
        if not keys:
            cause = f"The scorer reported none of the stated metrics, but: {', '.join(report.numbers)}."
            return Failed(cause[:MAX_MESSAGE], report.log)
        return WholeScore(system, report, keys[:MAX_METRICS])

    def score_cuts(
        self, whole: WholeScore, subsets: Subsets, progress: Progress | None, stop: threading.Event
    ) -> Scored | Failed:
        if subsets.items != self.gold.items:
            return Failed("The subsets are of other items than the scorer's description finds in the gold.")
        report = whole.report
        figures = {}
        for key in whole.keys:
            if report.numbers[key].shape == (subsets.items,) and report.value(key) is not None:
                figures[key] = MetricFigures(report.value(key), items=report.numbers[key].tolist())
        totals = [key for key in whole.keys if key not in figures]
        log = report.log
        if totals:
            runs = self._run_on_subsets(whole, totals, subsets, progress, stop)
            figures |= {key: runs.figures(key, report) for key in totals}
            log = (log + runs.log)[-MAX_LOG:]
        return Scored({key: figures[key] for key in whole.keys}, log)

    def _run_on_subsets(
        self,
        whole: WholeScore,
        totals: Sequence[str],
        subsets: Subsets,
        progress: Progress | None,
        stop: threading.Event,
    ) -> "_Runs":
        no_parts = [None] * len(subsets.parts)
        if self.gold.items < 2:
            return _Runs(no_parts, reason="uncut")
        if not subsets.parts and not subsets.cuts:
            return _Runs([])
        system = match_items(self.gold, whole.system, self.description.id_column)
        if system is None:
            return _Runs(no_parts, reason="unmatched")

        def run(kept: Bools) -> Run:
            return self.program.run(self.gold.cut(kept), system.cut(kept), stop)

        parts = [run(subsets.mask(part)) for part in subsets.parts]
        if not subsets.cuts:
            return _Runs(parts)
        # The first cut keeps every item. It tests the scorer's steadiness and the cutting at once.
        masks = [np.ones(subsets.items, bool), *map(subsets.mask, subsets.cuts)]

        def is_steady(again: Report) -> bool:
            return any(_agree(again, whole.report, key) for key in totals)

        workers = self.description.parallel or min(os.cpu_count() or 1, MOST_PARALLEL)
        runs = _run_all(run, masks, workers, is_steady, progress, stop)
        if workers > 1 and not _are_all_reports(runs, len(masks)) and not stop.is_set():
            # Runs that share a file or a graphics card may have been in each other's way.
            runs = _run_all(run, masks, 1, is_steady, progress, stop)
        if not isinstance(last := runs[-1], Report):
            return _Runs(parts, reason="refused", log=f"\nOn a cut: {last.message}\n{last.log}")
        if len(runs) < len(masks):
            return _Runs(parts, reason="unsteady")
        return _Runs(parts, runs[0], runs[1:])


@dataclass(frozen=True)
class _Runs:
    parts: Sequence[Run | None]
    again: Run | None = None
    cuts: Sequence[Run] = ()
    reason: Reason | None = None
    log: str = ""

    def figures(self, key: str, whole: Report) -> MetricFigures:
        parts = _values(self.parts, key)
        if isinstance(self.again, Report) and not _agree(self.again, whole, key):
            return MetricFigures(whole.value(key), parts=parts, reason="unsteady")
        return MetricFigures(whole.value(key), parts=parts, cuts=_values(self.cuts, key), reason=self.reason)


def _run_all(
    run: Callable[[Bools], Run],
    masks: Sequence[Bools],
    workers: int,
    is_steady: Callable[[Report], bool],
    progress: Progress | None,
    stop: threading.Event,
) -> list[Run]:
    """The runs in order, up to the first that shows the rest to be of no use."""
    runs: list[Run] = []
    pool = ThreadPoolExecutor(workers)
    try:
        # One at a time needs no thread, in which some libraries cannot run.
        for found in pool.map(run, masks) if workers > 1 else map(run, masks):
            runs.append(found)
            if progress:
                progress(len(runs), len(masks))
            if not isinstance(found, Report) or (len(runs) == 1 and not is_steady(found)):
                break
    except BaseException:
        stop.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return runs


def _has_read_files(whole: WholeScore | Invalid | Failed, nothing: Run) -> bool:
    """Whether it is a score, and another than the scorer gives to an empty folder."""
    if not isinstance(whole, WholeScore):
        return False
    if not isinstance(nothing, Report):
        return True
    return not all(_agree(whole.report, nothing, key) for key in whole.keys)


def _are_all_reports(runs: Sequence[Run], count: int) -> bool:
    return len(runs) == count and isinstance(runs[-1], Report)


def _agree(one: Report, other: Report, key: str) -> bool:
    first = one.value(key)
    second = other.value(key)
    if first is None or second is None:
        return first is second
    return math.isclose(first, second, rel_tol=SAME_SCORE)


def _values(runs: Sequence[Run | None], key: str) -> list[float | None]:
    return [run.value(key) if isinstance(run, Report) else None for run in runs]
