"""Rank ranges for rows that teams can still vary. They tell nothing of the gold that quota has not paid for.

Only a submission or a ruling makes a new fit, and the fit keeps which of its rows were told apart. Those
verdicts stand whatever teams then choose or withdraw. Any other pair is judged by its shown scores.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from evalsite.common.arrays import Bools
from evalsite.reliability.comparison.paired import PairedComparison
from evalsite.reliability.comparison.standings import rank_systems
from evalsite.reports.scores import Score
from evalsite.scoring.metrics import Metric
from tasks.models import Leaderboard
from tasks.services.comparisons.shown_scores import compare_shown
from tasks.services.leaderboards.standings import Row


def told_apart(compared: PairedComparison, hashes: Sequence[str]) -> dict[str, str]:
    """A fit's `told_apart`, from the comparison of the system files with these hashes."""
    files, first_rows = np.unique(hashes, return_index=True)
    apart = compared.told_apart[np.ix_(first_rows, first_rows)]
    return {str(file): np.packbits(row).tobytes().hex() for file, row in zip(files, apart, strict=True)}


def give_live_ranges(leaderboard: Leaderboard, rows: Sequence[Row]) -> None:
    metric = leaderboard.gold.load_ranking_metric()
    values = np.array([row.metrics[metric.key]["value"] for row in rows], float)
    apart = live_rows_apart(leaderboard, rows)
    for row, standing in zip(rows, rank_systems(metric.scale, values, apart & apart.T, apart), strict=True):
        row.take_range(standing)


def live_rows_apart(leaderboard: Leaderboard, rows: Sequence[Row]) -> Bools:
    """`live_told_apart` for a leaderboard's ranked rows."""
    metric = leaderboard.gold.load_ranking_metric()
    ids = [row.submission_id for row in rows]
    hash_of: dict[int | None, str] = dict(
        leaderboard.submissions.filter(pk__in=ids).values_list("pk", "file__sha256")
    )
    scores = [row.metrics[metric.key] for row in rows]
    kept = leaderboard.fit.told_apart if leaderboard.fit else {}
    return live_told_apart(metric, scores, [hash_of[each] for each in ids], kept)


def live_told_apart(
    metric: Metric, scores: Sequence[Score], hashes: Sequence[str], kept: Mapping[str, str]
) -> Bools:
    """For each row, the rows that bound its range. `kept` is the present fit's `told_apart`."""
    places = {file: place for place, file in enumerate(sorted(kept))}
    fitted_rows = [row for row, file in enumerate(hashes) if file in kept]
    apart = np.zeros((len(hashes), len(hashes)), bool)
    if len(fitted_rows) < len(hashes):
        # A rank range asks only who is better, which no tolerance bears on.
        apart |= compare_shown(metric, scores, tolerance=0.0).told_apart
    if fitted_rows:
        fitted = [hashes[row] for row in fitted_rows]
        rows = (np.frombuffer(bytes.fromhex(kept[file]), np.uint8) for file in fitted)
        verdicts = np.array([np.unpackbits(row, count=len(kept)) for row in rows])
        apart[np.ix_(fitted_rows, fitted_rows)] = verdicts[:, [places[file] for file in fitted]]
    return apart
