"""The published scores of the CoNLL 2017 shared task (Zeman et al. 2017), as tables without gaps."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.corpora import DATA
from evalsite.reliability.comparison.league.ranking import FAILED_SHARE

# Treebanks in alphabetical order. Shipped spreads come from the first half, and are tried on the second.
MEASURED_HALF = slice(0, None, 2)
OTHER_HALF = slice(1, None, 2)
MOST_FAILED_RUNS = 20


@cache
def complete_table(metric: str) -> np.ndarray:
    """Systems by treebanks. Systems that mostly failed are left out, then treebanks on which any failed."""
    rows = pd.read_csv(DATA.parent / "tasks" / "scores-conll17" / "scores.csv", keep_default_na=False)
    table = rows[rows["metric"] == metric].pivot(index="system", columns="corpus", values="score")
    scores = table.fillna(0).to_numpy() / 100
    scores = scores[(scores <= FAILED_SHARE).sum(axis=1) <= MOST_FAILED_RUNS]
    return scores[:, (scores > FAILED_SHARE).all(axis=0)]
