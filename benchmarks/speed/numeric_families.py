"""Classification, regression, probabilities and sets of labels beside their peers, on synthetic rows."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import evalsite
from benchmarks.speed.against_peers import HEADER, _row
from benchmarks.speed.inputs import Files
from benchmarks.speed.peers import RESAMPLES
from benchmarks.speed.timing import print_table, time_function

LABELS = ["anger", "disgust", "fear", "joy", "sadness", "surprise"]
# The files' suffix, its name, and whether the system's rows are shuffled.
LAYOUTS = (("csv", "CSV", False), ("csv", "CSV", True), ("tsv", "TSV", True), ("jsonl", "JSON Lines", False))
SEPARATORS = {".csv": ",", ".tsv": "\t"}
WARM_UP_ROWS = 1_500


def run_tables(folder: Path) -> None:
    print_table(HEADER, _table_rows(folder))


def run(folder: Path) -> None:
    print_table(HEADER, _interval_rows(folder))


def _table_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    libraries = "pandas with scikit-learn"
    for work, peer, technology, theirs, ours in (
        ("Macro F1 with integer ids", libraries, "classification", classification_peer, macro_f1),
        ("Multi-label", libraries, "multilabel", multilabel_peer, every_score),
        ("Regression", f"{libraries} and SciPy", "regression", regression_peer, every_score),
    ):
        for suffix, name, shuffled in LAYOUTS:
            files = [
                write_files(folder, technology, rows, suffix, shuffled) for rows in (10**6, WARM_UP_ROWS)
            ]
            order = "shuffled" if shuffled else "in order"
            timings = (time_function(call, *files) for call in (theirs, ours))
            yield _row(f"{work}, 1M rows of {name}, {order}", peer, *timings, 2)


def _interval_rows(folder: Path) -> Iterator[tuple[str, ...]]:
    peer = "`scipy.stats.bootstrap`, 1,000 resamples"
    for metric, technology, theirs in (
        ("Spearman", "regression", spearman_peer),
        ("AUC", "probabilities", auc_peer),
    ):
        files = [write_files(folder, technology, rows) for rows in (10**5, WARM_UP_ROWS)]
        timings = (time_function(call, *files) for call in (theirs, interval))
        yield _row(f"{metric} with its interval, 100k rows", peer, *timings, 20)


def write_files(
    folder: Path, technology: str, rows: int, suffix: str = "csv", shuffled: bool = True
) -> Files:
    """With integers for the ids of classification, and text for the others."""
    import pandas as pd

    random = np.random.default_rng(0)
    truth = random.normal(size=(rows, len(LABELS) if technology == "multilabel" else 1))
    guess = truth + random.normal(size=truth.shape)
    gold, system, headings = {
        "classification": (np.digitize(truth, range(-2, 2)), np.digitize(guess, range(-2, 2)), ["label"]),
        "multilabel": ((truth > 1) * 1, (guess > 1.4) * 1, LABELS),
        "regression": (truth.round(2), guess.round(4), ["score"]),
        "probabilities": ((truth > 0.5) * 1, (1 / (1 + np.exp(-guess))).round(6), ["label"]),
    }[technology]
    ids = pd.RangeIndex(rows, name="id")
    if technology != "classification":
        ids = "row-" + ids.astype(str)
    tables = [pd.DataFrame(answers, ids, headings) for answers in (gold, system)]
    if shuffled:
        tables[1] = tables[1].sample(frac=1, random_state=0)
    paths = [folder / f"{technology}-{rows}-{name}.{suffix}" for name in ("gold", "system")]
    for path, table in zip(paths, tables, strict=True):
        if path.suffix in SEPARATORS:
            table.to_csv(path, sep=SEPARATORS[path.suffix])
        else:
            table.reset_index().to_json(path, orient="records", lines=True)
    return Files(technology, str(paths[0]), [str(paths[1])], None)


def macro_f1(files: Files) -> list[float]:
    result = evalsite.score(
        files.gold, files.systems, technology=files.technology, metrics=["macro_f1"], interval=False
    )
    return [record["value"] for record in result.records()]


def every_score(files: Files) -> list[float]:
    result = evalsite.score(files.gold, files.systems, technology=files.technology, interval=False)
    return [record["value"] for record in result.records()]


def interval(files: Files) -> list[float]:
    metric = "spearman" if files.technology == "regression" else "auc"
    result = evalsite.score(files.gold, files.systems, technology=files.technology, metrics=[metric])
    return [record["value"] for record in result.records()]


def classification_peer(files: Files) -> list[float]:
    from sklearn.metrics import f1_score

    return [f1_score(*_matched(files), average="macro")]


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
    gold = _read_table(Path(files.gold))
    system = _read_table(Path(files.systems[0])).reindex(gold.index)
    return gold.to_numpy().squeeze(), system.to_numpy().squeeze()


def _read_table(path: Path):
    import pandas as pd

    if path.suffix in SEPARATORS:
        return pd.read_csv(path, sep=SEPARATORS[path.suffix], index_col="id")
    return pd.read_json(path, lines=True).set_index("id")
