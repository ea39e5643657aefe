"""How often intervals hold for rates, correlations and real numbers, among them metrics that are no sum.

A real corpus stands for unlimited data. Test sets of its documents are drawn with replacement, and each gets
the whole path: documents, model, verification and interval. Run as `python -m benchmarks.coverage_scales`.
"""

import argparse
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein
from scipy.stats import rankdata

from evalsite.common.scales import Correlation, Loss, Proportion, Rate, RealNumber
from evalsite.reliability.comparison.paired import compare_paired
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts
from evalsite.scoring.formulas.moments import PEARSON, RMSE, moment_columns
from evalsite.scoring.items import Items
from evalsite.scoring.metrics import ItemMetric, share
from tests.shared_data import shared


def spearman(gold, predicted):
    return np.corrcoef(rankdata(gold), rankdata(predicted))[0, 1]


def auc(gold, predicted):
    positives = gold.sum()
    ranks = rankdata(predicted)[gold == 1].sum() - positives * (positives + 1) / 2
    return ranks / (positives * (len(gold) - positives))


ITEMS = ("gold", "predicted")
METRICS = {
    "rmse": RMSE,
    "pearson": PEARSON,
    "spearman": ItemMetric("spearman", "Spearman", ITEMS, spearman, scale=Correlation()),
    "auc": ItemMetric("auc", "AUC", ITEMS, auc, scale=Proportion(counted=False)),
    "log_loss": share("log_loss", "Log loss", "loss", "items", "items", scale=Loss()),
    "mean_error": share("mean_error", "Mean error", "error", "items", "items", scale=RealNumber()),
    "mcc": replace(PEARSON, key="mcc"),
    "precision_at_10": share("p10", "P@10", "found", "items", "queries", scale=Proportion(counted=False)),
    "edit_distance": share("edits", "Edit distance", "edits", "items", "items", scale=Rate(percent=False)),
    "wer": share("wer", "WER", "edits", "words", "words", scale=Rate()),
}


@dataclass(frozen=True)
class Population:
    """Each sentence's document and tokens, and each system's columns."""

    document: np.ndarray
    tokens: np.ndarray
    systems: list[dict[str, np.ndarray]]

    def counts(self, sentences):
        for columns in self.systems:
            chosen = {name: values[sentences] for name, values in columns.items()}
            items = {name: Items(chosen[name]) for name in ITEMS if name in chosen}
            yield Counts(len(sentences), chosen | items)


def numbers(task, column):
    """A task with a number for each row, in this column of its files."""
    gold = pd.read_csv(shared(f"tasks/{task}/gold.csv")).iloc[:, column].to_numpy(float)
    systems = []
    for path in sorted(shared(f"tasks/{task}/systems").iterdir()):
        predicted = pd.read_csv(path).iloc[:, column].to_numpy(float)
        columns = moment_columns(gold, predicted)
        columns |= {"gold": gold, "predicted": predicted, "error": predicted - gold}
        if task.startswith("probabilities"):
            columns["loss"] = -np.log(np.where(gold == 1, predicted, 1 - predicted).clip(1e-15))
        systems.append(columns)
    return Population(np.arange(len(gold)), np.ones(len(gold), int), systems)


def decisions():
    """Yes or no for each row, on which Pearson's r is Matthews' correlation."""
    population = numbers("probabilities-anger", 1)
    systems = [moment_columns(each["gold"], each["predicted"].round()) for each in population.systems]
    return replace(population, systems=systems)


def queries():
    folder = shared("tasks/ranking-robust03")
    judged = pd.read_csv(folder / "gold.qrels.gz", sep=r"\s+", names=["query", "_", "document", "grade"])
    every_query = judged["query"].unique()
    ones = np.ones(len(every_query), int)
    systems = []
    for path in sorted((folder / "systems").iterdir()):
        run = pd.read_csv(path, sep=r"\s+", names=["query", "_", "document", "rank", "score", "name"])
        top = run.sort_values("score", ascending=False).groupby("query").head(10)
        found = top.merge(judged[judged["grade"] > 0], on=["query", "document"]).groupby("query").size()
        systems.append({"found": found.reindex(every_query, fill_value=0).to_numpy() / 10, "items": ones})
    return Population(np.arange(len(ones)), ones, systems)


def word_edits(gold_lines, system_lines, document):
    gold = [line.split() for line in gold_lines]
    words = np.array([len(line) for line in gold])
    systems = []
    for lines in system_lines:
        edits = [Levenshtein.distance(wanted, line.split()) for wanted, line in zip(gold, lines, strict=True)]
        systems.append({"edits": np.array(edits), "words": words, "items": np.ones(len(words))})
    return Population(document, words, systems)


def translations():
    folder = shared("data/mt-wmt22-de-en")
    document = pd.factorize(np.array(_lines(folder / "docs.tsv")))[0]
    systems = [_lines(path) for path in sorted((folder / "systems").iterdir())]
    return word_edits(_lines(folder / "gold.txt"), systems, document)


def morphemes():
    folder = shared("tasks/text-sigmorphon22")
    files = [folder / "gold.tsv", *sorted((folder / "systems").iterdir())]
    gold, *systems = ([line.partition("\t")[2] for line in _lines(path)] for path in files)
    return word_edits(gold, systems, np.arange(len(gold)))


def _lines(path):
    return path.read_text().removesuffix("\n").split("\n")


def coverage(population, metric, documents, draws, *, with_model=True):
    """The shares of the systems' intervals, and of the paired differences' intervals, that hold."""
    random = np.random.default_rng(0)
    everything = population.counts(np.arange(len(population.tokens)))
    truth = [metric.score(counts.total(metric.columns)) for counts in everything]
    members = list(pd.Series(population.document).groupby(population.document).indices.values())
    held = []
    differences_held = []
    for _ in range(draws):
        drawn = [members[at] for at in random.integers(len(members), size=documents)]
        sentences = np.concatenate(drawn)
        marks = Marks(np.repeat(np.arange(documents), [len(each) for each in drawn]))
        design = Design.cut(Corpus(population.tokens[sentences], marks))
        systems = [design.sum_documents(counts, metric.columns) for counts in population.counts(sentences)]
        model = fit_model(design, metric, systems) if with_model else None
        for sums, true_score in zip(systems, truth, strict=True):
            found = estimate(design, metric, sums, model)
            held.append(found.low <= true_score <= found.high)
        for a, b, pair in compare_paired(design, metric, systems).pairs():
            differences_held.append(pair.low <= truth[a] - truth[b] <= pair.high)
    return float(np.mean(held)), float(np.mean(differences_held))


CASES = [
    (
        "regression-semrel",
        lambda: numbers("regression-semrel", 1),
        ("rmse", "pearson", "spearman", "mean_error"),
    ),
    (
        "regression-emotions, anger",
        lambda: numbers("regression-emotions", 1),
        ("rmse", "pearson", "spearman"),
    ),
    ("probabilities-anger", lambda: numbers("probabilities-anger", 1), ("auc", "log_loss")),
    ("mt-wmt22-de-en", translations, ("wer",)),
    ("text-sigmorphon22", morphemes, ("wer", "edit_distance")),
    ("probabilities-anger", decisions, ("mcc",)),
    ("ranking-robust03", queries, ("precision_at_10",)),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=300)
    parser.add_argument("--documents", type=int, nargs="+", default=[100, 500])
    parser.add_argument("--metrics", nargs="+", default=list(METRICS))
    asked = parser.parse_args()
    print("| Corpus | Metric | Documents | Scores held | Differences held |\n|---|---|--:|--:|--:|")
    for name, load, keys in CASES:
        population = load()
        for key in keys:
            if key not in asked.metrics:
                continue
            for documents in asked.documents:
                scores, differences = coverage(population, METRICS[key], documents, asked.draws)
                print(f"| {name} | {key} | {documents} | {scores:.1%} | {differences:.1%} |", flush=True)


if __name__ == "__main__":
    main()
