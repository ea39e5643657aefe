"""A scorer as an organiser would write it: a wrapper around seqeval."""

from pathlib import Path

from seqeval.metrics import f1_score


def tags(path):
    blocks = Path(path).read_text(encoding="utf-8").strip().split("\n\n")
    return [[line.split()[-1] for line in block.split("\n") if not line.startswith("# ")] for block in blocks]


def entity_f1(gold_path, system_path):
    return {"f1": f1_score(tags(gold_path), tags(system_path), zero_division=0)}
