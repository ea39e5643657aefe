"""Intervals and ranks on golds without document marks, beside what marks or `--independent` would give.

Run `python -m benchmarks.coverage_unmarked --help`. It exits with 1 if a cell misses a target.

A test set is a subset of a corpus's documents or rows, without replacement and in the file's order unless
its situation says otherwise. Its error is therefore scaled up by the finite-population correction.
"""

import argparse
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from benchmarks.corpora import DATA, Dataset, load
from evalsite.common.arrays import Ints, strings
from evalsite.local.inputs import read_inputs
from evalsite.reliability.comparison.paired import compare_paired
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Counts, Tally
from evalsite.scoring.metrics import Metric

AFRISENTI = DATA.parent / "tasks" / "classification-afrisenti"
# The constants were chosen on the first half alone.
TEXTS = {
    "tuning": {"ner-uner-en": "f1", "gec-conll14": "f05", "mt-wmt22-de-en": "chrf"},
    "held-out": {"pos-en-ewt": "accuracy", "pos-pt-bosque": "accuracy", "spell-en-ewt": "error_f1"},
}
ROWS = {
    "tuning": ("cls-tweeteval-emotion", "am", "dz", "ha", "ig", "kr", "ma"),
    "held-out": ("cls-tweeteval-sentiment", "pcm", "pt", "sw", "ts", "twi", "yo"),
}
SHARES = (0.15, 0.5)
Draw = Callable[[Dataset, np.random.Generator, float], Dataset]


@dataclass(frozen=True)
class Targets:
    """Widths and pairs are beside those of the reference: the marked file, or `--independent`."""

    coverage: tuple[float, float]
    width: tuple[float, float] = (0, np.inf)
    pairs: float = 0
    from_reference: float = 1


TEXT = Targets((0.90, 1), (0.9, 1.25), 0.9, from_reference=0.02)
INDEPENDENT = Targets((0.93, 0.97), (0, 1.1), 0.95)
CLUSTERED = Targets((0.92, 1))
RANKS_HELD = 0.95


@dataclass(frozen=True)
class Case:
    corpus: str
    metric: str
    situation: str
    share: float
    targets: Targets
    # Gives a test set whose marks are the true documents.
    draw: Draw
    # Turns its corpus into what the gold's owner has.
    as_given: Callable[[Corpus], Corpus] = lambda corpus: corpus
    population: Callable[[Dataset], Dataset] = lambda data: data


@dataclass(frozen=True)
class Outcome:
    coverage: float
    half_width: float
    # The share of pairs of systems that are told apart.
    pairs: float
    # How often the rank range held, for the system whose range held least often.
    ranks_held: float


def cases(half: str) -> Iterator[Case]:
    for corpus, metric in TEXTS[half].items():
        for share in SHARES:
            yield Case(corpus, metric, "text in order", share, TEXT, _in_order)
            yield Case(corpus, metric, "text, documents shuffled", share, TEXT, _shuffled)
            yield Case(corpus, metric, "clustered rows", share, CLUSTERED, _shuffled, _without_text)
        yield Case(corpus, metric, "clustered rows in order", SHARES[1], CLUSTERED, _in_order, _without_text)
        yield Case(corpus, metric, "text without spaces", SHARES[0], TEXT, _in_order, _without_spaces)
        yield Case(
            corpus, metric, "shuffled sentences", SHARES[0], INDEPENDENT, _shuffled, population=_single
        )
    for corpus in ROWS[half]:
        yield Case(corpus, "weighted_f1", "rows shuffled", SHARES[1], INDEPENDENT, _shuffled)
        yield Case(corpus, "weighted_f1", "rows sorted by label", SHARES[1], INDEPENDENT, _sorted_by_label)


def measure(case: Case, test_sets: int, *, with_model: bool = False) -> tuple[Outcome, Outcome]:
    """Without marks, and with the true ones. Both see the same test sets."""
    data = case.population(_load(case.corpus, case.metric))
    metric = data.technology.metric(case.metric)
    truth = data.scores(metric)
    random = np.random.default_rng(zlib.crc32(f"{case.corpus}{case.situation}{case.share}".encode()))
    results = []
    for seed in range(test_sets):
        test_set = case.draw(data, random, case.share)
        marked = test_set.corpus
        unmarked = case.as_given(_with_marks(marked, Marks()))
        designs = [Design.cut(corpus, seed=seed) for corpus in (unmarked, marked)]
        results.append([_judge(each, metric, test_set, truth, case.share, with_model) for each in designs])
    found, reference = np.mean(results, axis=0).tolist()
    return _outcome(*found), _outcome(*reference)


def misses(targets: Targets, found: Outcome, reference: Outcome) -> list[str]:
    width = found.half_width / reference.half_width
    missed = {
        "coverage": not targets.coverage[0] <= found.coverage <= targets.coverage[1],
        "beside the reference": abs(found.coverage - reference.coverage) > targets.from_reference,
        "width": not targets.width[0] <= width <= targets.width[1],
        "pairs": found.pairs < targets.pairs * reference.pairs,
        "ranks": found.ranks_held < RANKS_HELD,
    }
    return [name for name, is_missed in missed.items() if is_missed]


def _outcome(coverage: float, half_width: float, pairs: float, *ranks_held: float) -> Outcome:
    return Outcome(coverage, half_width, pairs, min(ranks_held))


def _judge(
    design: Design, metric: Metric, test_set: Dataset, truth: np.ndarray, share: float, with_model: bool
) -> list[float]:
    """The arguments of `_outcome`, for one test set."""
    systems = [design.sum_documents(counts, metric.columns) for counts in test_set.counts.values()]
    model = fit_model(design, metric, systems) if with_model else None
    # No tolerance, which spares working out the data needed.
    found = [estimate(design, metric, sums, model, np.inf) for sums in systems]
    value, low, high = np.array([(one.value, one.low, one.high) for one in found]).T
    far_truth = value + (truth - value) / np.sqrt(1 - share)
    held = (low <= far_truth) & (far_truth <= high)
    compared = compare_paired(design, metric, systems, 0.0)
    told_apart = [pair.verdict in ("better", "worse") for _, _, pair in compared.pairs()]
    true_ranks = 1 + (far_truth > far_truth[:, None]).sum(axis=1)
    ranks_held = [
        standing.best_rank <= rank <= standing.worst_rank
        for standing, rank in zip(compared.standings, true_ranks, strict=True)
    ]
    return [held.mean(), (high - low).mean() / 2, np.mean(told_apart), *ranks_held]


@cache
def _load(name: str, metric: str) -> Dataset:
    """With only the counts that the metric reads, and none of what the model alone would."""
    if "-" in name:
        data = load(name)
    else:
        systems = sorted(AFRISENTI.glob(f"systems/*/pred_{name}.tsv"))
        inputs = read_inputs(AFRISENTI / "gold" / f"{name}.tsv", systems, "classification")
        data = Dataset(name, inputs.test_set.technology, inputs.test_set.gold.corpus, inputs.counts)
    columns = data.technology.metric(metric).columns
    counts = {
        system: Counts(each.sentences, {column: each.columns[column] for column in columns})
        for system, each in data.counts.items()
    }
    corpus = data.corpus
    if words := corpus.read_words and corpus.read_words():
        corpus = replace(corpus, read_words=lambda: words)
    return replace(data, corpus=corpus, counts=counts)


def _subset(data: Dataset, random: np.random.Generator, share: float) -> Ints:
    documents = len(data.document_tokens)
    return random.permutation(documents)[: round(share * documents)]


def _shuffled(data: Dataset, random: np.random.Generator, share: float) -> Dataset:
    return data.select(_subset(data, random, share), marks=True)


def _in_order(data: Dataset, random: np.random.Generator, share: float) -> Dataset:
    documents = _subset(data, random, share)
    first_sentence = np.unique(data.document, return_index=True)[1]
    return data.select(documents[np.argsort(first_sentence[documents])], marks=True)


def _sorted_by_label(data: Dataset, random: np.random.Generator, share: float) -> Dataset:
    rows = _subset(data, random, share)
    answers: Tally = data.corpus.answers
    return data.select(rows[np.argsort(answers.label[rows], kind="stable")], marks=True)


def _single(data: Dataset) -> Dataset:
    """Each sentence is drawn by itself."""
    return replace(data, corpus=_with_marks(data.corpus, Marks(np.arange(data.corpus.sentences))))


def _with_marks(corpus: Corpus, marks: Marks) -> Corpus:
    other = replace(corpus, marks=marks)
    vars(other)["word_types"] = corpus.word_types
    return other


def _without_text(corpus: Corpus) -> Corpus:
    return Corpus(corpus.tokens)


def _without_spaces(corpus: Corpus) -> Corpus:
    words = corpus.read_words().to_pylist()
    stops = np.cumsum(corpus.tokens).tolist()
    text = strings(["".join(words[start:stop]) for start, stop in zip([0, *stops], stops, strict=False)])
    return Corpus(corpus.tokens, Marks(read_text=lambda: text))


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.coverage_unmarked", description=__doc__.split("\n")[0]
    )
    parser.add_argument("--half", nargs="+", choices=list(TEXTS), default=list(TEXTS))
    parser.add_argument("--situation", default="", help="only situations whose names hold this")
    parser.add_argument("--test-sets", type=int, default=400, help="for every cell")
    parser.add_argument("--model", action="store_true", help="fit the model too, which is far slower")
    options = parser.parse_args()
    names = (
        "Corpus",
        "Situation",
        "Share",
        "Held",
        "Reference held",
        "Width",
        "Pairs",
        "Ranks held",
        "Misses",
    )
    missed = 0
    for half in options.half:
        print(f"\nThe {half} half:\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}")
        for case in cases(half):
            if options.situation not in case.situation:
                continue
            found, reference = measure(case, options.test_sets, with_model=options.model)
            failed = misses(case.targets, found, reference)
            missed += bool(failed)
            pairs = f"{found.pairs / reference.pairs:.0%}" if reference.pairs else ""
            print(
                f"| {case.corpus} | {case.situation} | {case.share:.0%} | {100 * found.coverage:.1f} | "
                f"{100 * reference.coverage:.1f} | {found.half_width / reference.half_width:.2f} | "
                f"{pairs} | {100 * found.ranks_held:.1f} | {', '.join(failed)} |",
                flush=True,
            )
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
