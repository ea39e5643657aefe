"""Turns a real corpus of entity tags into records of spans."""

import numpy as np
from seqeval.metrics.sequence_labeling import get_entities


def span_records(gold, tagged):
    """The entities of one column file, as offsets into the gold's tokens with spaces between them."""
    records = []
    for sentence, rows in zip(_sentences(gold), _sentences(tagged), strict=True):
        starts = np.cumsum([0, *(len(row[0]) + 1 for row in sentence)]).tolist()
        entities = get_entities([row[-1] for row in rows])
        spans = [[starts[first], starts[last + 1] - 1, label] for label, first, last in entities]
        records.append({"text": " ".join(row[0] for row in sentence), "spans": spans})
    return records


def _sentences(path):
    sentences = [[]]
    for line in path.read_text().split("\n"):
        if row := line.split():
            sentences[-1].append(row)
        elif sentences[-1]:
            sentences.append([])
    return [sentence for sentence in sentences if sentence]
