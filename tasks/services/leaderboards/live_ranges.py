"""Rank ranges for rows that teams can still vary. They tell nothing of the gold that quota has not paid for.

Only a submission or a ruling makes a new fit, and the fit keeps which of its rows were told apart. Those
verdicts stand whatever teams then choose or withdraw. Any other pair is judged by its shown scores.
"""

from collections.abc import Sequence

import numpy as np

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
    # A rank range asks only who is better, which no tolerance bears on.
    compared = compare_shown(metric, scores, tolerance=0.0)
    kept = fit.told_apart if fit else {}
    places = {file: place for place, file in enumerate(sorted(kept))}
    fitted_rows = [row for row, file in enumerate(hashes) if file in kept]
    fitted_places = [places[hashes[row]] for row in fitted_rows]
    apart = compared.told_apart.copy()
    for row in fitted_rows:
        packed = np.frombuffer(bytes.fromhex(kept[hashes[row]]), np.uint8)
        apart[row, fitted_rows] = np.unpackbits(packed, count=len(kept))[fitted_places]
    return rank_systems(metric.scale, compared.values, apart & apart.T, apart)
