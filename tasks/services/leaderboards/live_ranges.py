"""Rank ranges for rows that teams can still vary. They tell nothing of the gold that quota has not paid for.

Only a submission or a ruling makes a new fit, and the fit keeps which of its rows were told apart. Those
verdicts stand whatever teams then choose or withdraw. Any other pair is judged by its shown scores.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from evalsite.common.arrays import Bools
from evalsite.reliability.comparison.paired import PairedComparison
from evalsite.reliability.comparison.standings import Standing, rank_systems
from evalsite.reports.scores import Score
from evalsite.scoring.metrics import Metric
from tasks.models import Fit
from tasks.services.comparisons.shown_scores import compare_shown


def told_apart(compared: PairedComparison, hashes: Sequence[str]) -> dict[str, str]:
    """A fit's `told_apart`, from the comparison of the system files with these hashes."""
    files, first_rows = np.unique(hashes, return_index=True)
    apart = compared.told_apart[np.ix_(first_rows, first_rows)]
    return {str(file): np.packbits(row).tobytes().hex() for file, row in zip(files, apart, strict=True)}


def live_ranges(
    metric: Metric, scores: Sequence[Score], hashes: Sequence[str], fit: Fit | None
) -> list[Standing]:
    """For each of the ranked rows, given by their shown scores and the hashes of their files."""
    values = np.array([score["value"] for score in scores], float)
    apart = live_told_apart(metric, scores, hashes, fit.told_apart if fit else {})
    return rank_systems(metric.scale, values, apart & apart.T, apart)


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
