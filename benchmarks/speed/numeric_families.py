"""Regression, probabilities and sets of labels beside their peers, on synthetic rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import evalsite
from benchmarks.speed.against_peers import HEADER, _row
from benchmarks.speed.inputs import Files
from benchmarks.speed.peers import RESAMPLES
from benchmarks.speed.timing import print_table, time_function

LABELS = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]


def run(folder: Path) -> None:
    print_table(HEADER, _rows(folder))


def _rows(folder: Path) -> Iterator[tuple[str, ...]]:
    libraries = "pandas with scikit-learn"
    bootstrap = "`scipy.stats.bootstrap`, 1,000 resamples"
    for work, peer, technology, rows, theirs, ours, target in (
        ("Multi-label, 1M rows", libraries, "multilabel", 10**6, multilabel_peer, every_score, 2),
        (
            "Regression, 1M rows",
            f"{libraries} and SciPy",
            "regression",
            10**6,
            regression_peer,
            every_score,
            2,
        ),
        (
            "Spearman with its interval, 100k rows",
            bootstrap,
            "regression",
            10**5,
            spearman_peer,
            interval,
            20,
        ),
        ("AUC with its interval, 100k rows", bootstrap, "probabilities", 10**5, auc_peer, interval, 20),
    ):
        files = write_files(folder, technology, rows), write_files(folder, technology, 1_500)
        yield _row(work, peer, time_function(theirs, *files), time_function(ours, *files), target)


def write_files(folder: Path, technology: str, rows: int) -> Files:
    """With text for ids, and the system's rows in another order."""
    import pandas as pd

    random = np.random.default_rng(0)
    truth = random.normal(size=(rows, len(LABELS) if technology == "multilabel" else 1))
    guess = truth + random.normal(size=truth.shape)
    gold, system, headings = {
        "multilabel": ((truth > 1) * 1, (guess > 1.4) * 1, LABELS),
        "regression": (truth.round(2), guess.round(4), ["score"]),
        "probabilities": ((truth > 0.5) * 1, (1 / (1 + np.exp(-guess))).round(6), ["label"]),
    }[technology]
    ids = pd.Index([f"row-{number}" for number in range(rows)], name="id")
    paths = [str(folder / f"{technology}-{rows}-{name}.csv") for name in ("gold", "system")]
    pd.DataFrame(gold, ids, headings).to_csv(paths[0])
    pd.DataFrame(system, ids, headings).sample(frac=1, random_state=0).to_csv(paths[1])
    return Files(technology, paths[0], paths[1:], None)


def every_score(files: Files) -> list[float]:
    result = evalsite.score(files.gold, files.systems, technology=files.technology, interval=False)
    return [record["value"] for record in result.records()]


def interval(files: Files) -> list[float]:
    metric = "spearman" if files.technology == "regression" else "auc"
    result = evalsite.score(files.gold, files.systems, technology=files.technology, metrics=[metric])
    return [record["value"] for record in result.records()]


def multilabel_peer(files: Files) -> list[float]:
    from sklearn.metrics import accuracy_score, f1_score, jaccard_score

    both = _matched(files)
    scores = [f1_score(*both, average=average, zero_division=0) for average in ("macro", "micro", "samples")]
    return [*scores, jaccard_score(*both, average="samples", zero_division=0), accuracy_score(*both)]


def regression_peer(files: Files) -> list[float]:
    from scipy.stats import kendalltau, pearsonr, spearmanr
    from sklearn.metrics import mean_absolute_error, root_mean_squared_error

    both = _matched(files)
    scores = [correlation(*both).statistic for correlation in (pearsonr, spearmanr, kendalltau)]
    return [*scores, mean_absolute_error(*both), root_mean_squared_error(*both)]


def spearman_peer(files: Files) -> list[float]:
    from scipy.stats import spearmanr

    return _bootstrapped(files, lambda gold, system: spearmanr(gold, system).statistic)


def auc_peer(files: Files) -> list[float]:
    from sklearn.metrics import roc_auc_score

    return _bootstrapped(files, roc_auc_score)


def _bootstrapped(files: Files, statistic) -> list[float]:
    from scipy.stats import bootstrap

    both = _matched(files)
    bootstrap(both, statistic, paired=True, n_resamples=RESAMPLES, batch=50, method="percentile", rng=0)
    return [statistic(*both)]


def _matched(files: Files) -> tuple[np.ndarray, np.ndarray]:
    import pandas as pd

    gold = pd.read_csv(files.gold, index_col="id")
    system = pd.read_csv(files.systems[0], index_col="id").reindex(gold.index)
    return gold.to_numpy().squeeze(), system.to_numpy().squeeze()
