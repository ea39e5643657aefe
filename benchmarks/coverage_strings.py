"""How often intervals hold for text, spans and ranking, from the counts that these technologies make.

The method is that of `coverage_scales`. Run as `python -m benchmarks.coverage_strings`.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks.coverage_scales import Population, coverage
from evalsite.local.inputs import read_inputs
from tests.scoring.technologies.entity_offsets import span_records
from tests.shared_data import gold_file, shared, system_files

RANKING = ("ndcg", "map", "mrr", "precision", "recall", "success")


def task(name, technology):
    folder = shared(f"tasks/{name}")
    return read_inputs(next(folder.glob("gold.*")), sorted((folder / "systems").iterdir()), technology)


def translations():
    name = "mt-wmt22-de-en"
    return read_inputs(gold_file(name), system_files(name), "text", documents=shared(f"data/{name}/docs.tsv"))


def entities():
    gold = gold_file("ner-wnut17")
    systems = {path.stem: span_records(gold, path) for path in system_files("ner-wnut17")}
    return read_inputs(span_records(gold, gold), systems, "spans")


CASES = [
    ("ranking-robust03", lambda: task("ranking-robust03", "ranking"), RANKING, (25, 100)),
    ("text-sigmorphon22", lambda: task("text-sigmorphon22", "text"), ("exact_match", "wer"), (100, 500)),
    ("mt-wmt22-de-en", translations, ("wer",), (25, 100)),
    ("ner-wnut17, as offsets", entities, ("f1",), (100, 500)),
]


def population_of(inputs, metric):
    corpus = inputs.test_set.gold.corpus
    document = np.arange(corpus.sentences) if corpus.marks.document is None else corpus.marks.document
    # A population takes `gold` and `predicted` for single items, so these sums get other names.
    renamed = replace(metric, columns=tuple(f"sum_of_{name}" for name in metric.columns))
    systems = []
    for counts in inputs.counts.values():
        systems.append({f"sum_of_{name}": counts.columns[name] for name in metric.columns})
    return Population(document, corpus.tokens, systems), renamed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=300)
    parser.add_argument("--metrics", nargs="+")
    asked = parser.parse_args()
    print("| Corpus | Metric | Documents | Scores held | Differences held |\n|---|---|--:|--:|--:|")
    for name, load, keys, sizes in CASES:
        inputs = load()
        for key in keys:
            if asked.metrics and key not in asked.metrics:
                continue
            population, metric = population_of(inputs, inputs.test_set.technology.metric(key))
            for documents in sizes:
                scores, differences = coverage(population, metric, documents, asked.draws)
                print(f"| {name} | {key} | {documents} | {scores:.1%} | {differences:.1%} |", flush=True)


if __name__ == "__main__":
    main()
