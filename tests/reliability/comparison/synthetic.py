"""Synthetic NER corpora whose true scores are known, and their cards."""

import numpy as np

import evalsite
from evalsite.scoring.files.sources import Source


def files(recalls, documents=60, seed=0, labels=("PER", "LOC"), length=6):
    """A gold and one output. `recalls` maps each domain to the system's recall, or to (recall, documents)."""
    random = np.random.default_rng(seed)
    gold, output = [], []
    for domain, recall in recalls.items():
        recall, count = recall if isinstance(recall, tuple) else (recall, documents)
        for document in range(count):
            gold.append(f"# newdoc id = secretdoc{seed}{domain}{document}\n# domain = {domain}\n")
            for _ in range(10):
                label, filler = random.choice(labels), random.integers(length - 2, length + 3)
                gold.append(
                    f"Secretname{random.integers(999)}\tB-{label}\n" + "secretword\tO\n" * filler + "\n"
                )
                output.append(
                    f"{'B-' + label if random.random() < recall else 'O'}\n" + "O\n" * filler + "\n"
                )
    return Source("gold.conll", "".join(gold).encode()), Source("output.conll", "".join(output).encode())


def card(name, recalls, *, language="", corpus="", **corpus_settings):
    gold, output = files(recalls, **corpus_settings)
    return evalsite.card(gold, output, technology="ner", name=name, language=language, corpus=corpus)


def first_pair(*items, **settings):
    return evalsite.compare(list(items), **{"metric": "recall", **settings}).to_dict()["pairs"][0]
