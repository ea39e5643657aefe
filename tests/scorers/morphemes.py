"""A scorer as an organiser would write it: the morpheme F1 of SIGMORPHON 2022, from its description."""

import json
import sys
from pathlib import Path

from rapidfuzz.distance import LCSseq


def segmentations(path):
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    return [line.split("\t")[1].replace(" @@", " ").split(" ") for line in lines]


def morpheme_f1(gold_path, system_path):
    gold = segmentations(gold_path)
    system = segmentations(system_path)
    if len(gold) != len(system):
        return {"invalid": f"It has {len(system)} words, and the test set has {len(gold)}."}
    hits = sum(map(LCSseq.similarity, gold, system))
    return {"f1": 2 * hits / (sum(map(len, gold)) + sum(map(len, system)))}


if __name__ == "__main__":
    print(json.dumps(morpheme_f1(*sys.argv[1:])))
