"""How often intervals hold for LAS, on the outputs of the CoNLL 2018 shared task.

The method is that of `coverage_scales`. Run as `python -m benchmarks.coverage_parsing`.
"""

import argparse

import numpy as np

from benchmarks.coverage_scales import Population, coverage
from evalsite.local.inputs import read_inputs
from tests.shared_data import shared

# Documents in each test set. Only en_ewt marks them; elsewhere single sentences are drawn.
CELLS = {"en_ewt": (100, 300), "pt_bosque": (400,), "vi_vtb": (400,)}
# Strong, middling and weak.
TEAMS = ("HIT-SCIR-18", "UDPipe-Future", "conll18-baseline", "HUJI")


def population(treebank):
    folder = shared("tasks/parsing-conll18")
    systems = {team: folder / f"systems/{team}/{treebank}.conllu.gz" for team in TEAMS}
    inputs = read_inputs(folder / f"gold/{treebank}.conllu.gz", systems, "parsing")
    las = inputs.test_set.metric("las")
    corpus = inputs.test_set.gold.corpus
    document = np.arange(corpus.sentences) if corpus.marks.document is None else corpus.marks.document
    columns = [{name: counts.columns[name] for name in las.columns} for counts in inputs.counts.values()]
    return Population(document, corpus.tokens, columns), las


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=300)
    draws = parser.parse_args().draws
    print("| Treebank | Documents | Scores held | Differences held |\n|---|--:|--:|--:|")
    for treebank, sizes in CELLS.items():
        drawn_from, las = population(treebank)
        for documents in sizes:
            scores, differences = coverage(drawn_from, las, documents, draws)
            print(f"| {treebank} | {documents} | {scores:.1%} | {differences:.1%} |", flush=True)


if __name__ == "__main__":
    main()
