"""How often the intervals of a scorer that gives only totals hold, and how wide they are beside our own.

The scorer is seqeval's F1 on `ner-uner-en`, which stands for unlimited data. Test sets of its documents are
drawn with replacement. To save a million runs, seqeval finds each sentence's entities once, and the F1 of a
cut is summed from those; a test holds that real runs give the same.
Run as `python -m benchmarks.coverage_scorer`.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from seqeval.metrics.sequence_labeling import get_entities

from evalsite.reliability.intervals.subsets import subsets_to_score
from evalsite.reliability.test_set import Sampling, ScoredSystems, TestSet
from evalsite.scoring.files.sources import Source
from evalsite.scoring.scorers.figures import MetricFigures, Scored, counts_of
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles
from tests.scorers.entities import tags
from tests.shared_data import gold_file, system_files

CORPUS = "ner-uner-en"
# The built-in technology is slower, and widths vary less than coverage does.
DRAWS_FOR_EACH_WIDTH = 10


@dataclass(frozen=True)
class Population:
    # The numbers of each document's sentences.
    documents: list[np.ndarray]
    # The lines of each sentence, in the gold and then in each system.
    texts: list[list[str]]
    # By system and sentence: twice the hits, and the entities of both.
    counts: np.ndarray


def load_population():
    paths = [gold_file(CORPUS), *system_files(CORPUS)]
    blocks = [path.read_text(encoding="utf-8").strip().split("\n\n") for path in paths]
    starts = [at for at, block in enumerate(blocks[0]) if "# newdoc" in block]
    texts = [[_without_comments(block) for block in file] for file in blocks]
    gold, *systems = ([set(get_entities(sentence)) for sentence in tags(path)] for path in paths)
    counts = [
        [(2 * len(a & b), len(a) + len(b)) for a, b in zip(gold, each, strict=True)] for each in systems
    ]
    return Population(np.split(np.arange(len(gold)), starts[1:]), texts, np.array(counts))


def f1(counts):
    return float(counts[:, 0].sum() / max(counts[:, 1].sum(), 1))


def file_of(population, which, drawn):
    texts = population.texts[which]
    documents = ["# newdoc\n" + "".join(texts[at] for at in population.documents[each]) for each in drawn]
    return Source(f"{which}.conll", "".join(documents).encode())


def by_scorer(population, drawn):
    technology = load_technology("scorer", {"metrics": [{"key": "f1"}]})
    test_set = TestSet(technology, file_of(population, 0, drawn), SideFiles(), Sampling())
    subsets = subsets_to_score([test_set.design])
    sentences = np.concatenate([population.documents[each] for each in drawn])
    counts = {}
    for system, own in enumerate(population.counts[:, sentences]):
        figures = MetricFigures(f1(own), cuts=[f1(own[subsets.mask(cut)]) for cut in subsets.cuts])
        counts[str(system)] = counts_of(Scored({"f1": figures}), subsets, technology.metrics)
    return ScoredSystems(test_set, technology.metric(), counts, None)


def built_in(population, drawn):
    test_set = TestSet(load_technology("ner"), file_of(population, 0, drawn), SideFiles(), Sampling())
    systems = range(1, len(population.texts))
    counts = {str(each): test_set.count(file_of(population, each, drawn), ()) for each in systems}
    return ScoredSystems(test_set, test_set.technology.metric("f1"), counts, None)


def bounds(scored, *, with_model):
    """Of each score, and of each pair's difference."""
    model = scored.model if with_model else None
    estimates = [scored.test_set.estimate(scored.metric, sums, model) for sums in scored.sums]
    pairs = [scored.comparison.pair(a, b) for a, b in zip(*np.triu_indices(len(estimates), 1), strict=True)]
    return [np.array([(each.low, each.high) for each in found]) for found in (estimates, pairs)]


def measure(population, documents, draws):
    """For scores and then differences: the share that held, and the mean width over the built-in's."""
    values = np.array([f1(counts) for counts in population.counts])
    truths = [values, np.subtract.outer(values, values)[np.triu_indices(len(values), 1)]]
    random = np.random.default_rng(documents)
    held = np.zeros(2)
    widths = np.zeros((2, 2))
    for draw in range(draws):
        drawn = random.integers(len(population.documents), size=documents)
        # No model fits a scorer that was run only on the jackknife's cuts.
        found = bounds(by_scorer(population, drawn), with_model=False)
        for kind, truth in enumerate(truths):
            held[kind] += np.mean((found[kind][:, 0] <= truth) & (truth <= found[kind][:, 1]))
        if draw % DRAWS_FOR_EACH_WIDTH == 0:
            for side, each in enumerate([found, bounds(built_in(population, drawn), with_model=True)]):
                widths[side] += [np.diff(kind).mean() for kind in each]
    return held / draws, widths[0] / widths[1]


def _without_comments(block):
    return "".join(f"{line}\n" for line in block.split("\n") if not line.startswith("# ")) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=600)
    parser.add_argument("--documents", type=int, nargs="+", default=[100, 300])
    arguments = parser.parse_args()
    population = load_population()
    print("| Documents | Scores held | Differences held | Width of scores | Width of differences |")
    for documents in arguments.documents:
        held, ratios = measure(population, documents, arguments.draws)
        print(
            f"| {documents} | {held[0]:.1%} | {held[1]:.1%} | {ratios[0]:.2f} | {ratios[1]:.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
