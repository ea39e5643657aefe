"""How often intervals hold for the metrics of each further family, as its technology counts them.

The method is that of `coverage_scales`. Run as `python -m benchmarks.coverage_families`.
"""

import argparse
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks.coverage_scales import coverage
from evalsite.local.inputs import read_inputs
from evalsite.scoring.counts import Amounts, Counts, Tally
from evalsite.scoring.items import Items
from tests.scoring.technologies.entity_offsets import span_records
from tests.shared_data import gold_file, shared, system_files

# Strong, middling and weak.
PARSERS = ("HIT-SCIR-18", "UDPipe-Future", "conll18-baseline", "HUJI")
RANKING = ("ndcg", "map", "mrr", "precision", "recall", "success")


def shared_task(name):
    folder = shared(f"tasks/{name}")
    systems = sorted((folder / "systems").iterdir())
    return read_inputs(next(folder.glob("gold.*")), systems, name.partition("-")[0])


def translations(name):
    return read_inputs(gold_file(name), system_files(name), "text", documents=shared(f"data/{name}/docs.tsv"))


def entities(name):
    gold = gold_file(name)
    systems = {path.stem: span_records(gold, path) for path in system_files(name)}
    return read_inputs(span_records(gold, gold), systems, "spans")


def treebank(name):
    folder = shared("tasks/parsing-conll18")
    systems = {team: folder / f"systems/{team}/{name}.conllu.gz" for team in PARSERS}
    return read_inputs(folder / f"gold/{name}.conllu.gz", systems, "parsing")


# Each has a corpus, its reader, its metrics, and the documents of a test set.
# Where a corpus marks no documents, each row, query or sentence is one.
CASES = [
    ("multilabel-emotions", shared_task, ("macro_f1",), 300),
    ("regression-semrel", shared_task, ("pearson", "spearman", "rmse"), 300),
    ("regression-emotions", shared_task, ("pearson", "spearman", "rmse"), 300),
    ("probabilities-anger", shared_task, ("auc",), 300),
    ("text-sigmorphon22", shared_task, ("exact_match", "wer"), 500),
    ("mt-wmt22-de-en", translations, ("wer",), 100),
    ("ner-wnut17", entities, ("f1",), 500),
    ("ranking-robust03", shared_task, RANKING, 50),
    ("en_ewt", treebank, ("las",), 100),
    ("pt_bosque", treebank, ("las",), 400),
    ("vi_vtb", treebank, ("las",), 400),
]


@dataclass(frozen=True)
class CountedTask:
    """Each sentence's document and tokens, and each system's columns for one metric."""

    document: np.ndarray
    tokens: np.ndarray
    systems: list[dict[str, object]]

    @classmethod
    def of(cls, inputs, metric):
        corpus = inputs.test_set.gold.corpus
        document = np.arange(corpus.sentences) if corpus.marks.document is None else corpus.marks.document
        systems = [{name: each.columns[name] for name in metric.columns} for each in inputs.counts.values()]
        return cls(document, corpus.tokens, systems)

    def counts(self, sentences):
        for columns in self.systems:
            yield Counts(len(sentences), {name: _drawn(each, sentences) for name, each in columns.items()})


def _drawn(column, sentences):
    if isinstance(column, Amounts | Items):
        return replace(column, values=column.values[sentences])
    if isinstance(column, Tally):
        order = np.argsort(column.sentence, kind="stable")
        find = partial(np.searchsorted, column.sentence[order], sentences)
        sizes = find(side="right") - find()
        entries = np.repeat(find() - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        return Tally(np.repeat(np.arange(len(sentences)), sizes), column.label[order[entries]], column.labels)
    return column[sentences]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=200)
    parser.add_argument("--task", action="append", help="Only this corpus. Repeatable.")
    parser.add_argument("--metric", action="append", help="Only this metric. Repeatable.")
    parser.add_argument(
        "--documents", type=int, help="The size of a test set, in place of each corpus's own."
    )
    asked = parser.parse_args()
    print("| Corpus | Metric | Documents | Scores held | Differences held |\n|---|---|--:|--:|--:|")
    for name, read, keys, own_size in CASES:
        chosen = [key for key in keys if not asked.metric or key in asked.metric]
        if not chosen or (asked.task and name not in asked.task):
            continue
        inputs = read(name)
        size = asked.documents or own_size
        for key in chosen:
            metric = inputs.test_set.metric(key)
            scores, differences = coverage(CountedTask.of(inputs, metric), metric, size, asked.draws)
            print(f"| {name} | `{key}` | {size} | {scores:.1%} | {differences:.1%} |", flush=True)


if __name__ == "__main__":
    main()
