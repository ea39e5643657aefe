"""Seeded simulations of comparisons, on test sets drawn from the real corpora as whole documents.

The truth is always the score on the whole corpus. `python -m benchmarks.comparison [TABLE...]`
"""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np

from benchmarks import league
from benchmarks.comparison_constants import constants, document_rows, domain_documents
from benchmarks.corpora import Dataset, corpus_names, load
from evalsite.reliability.comparison.cards.card import make_card
from evalsite.reliability.comparison.paired import compare_paired
from evalsite.reliability.comparison.reported.borrowing import borrow_interval
from evalsite.reliability.comparison.unshared.constants import constants_for
from evalsite.reliability.comparison.unshared.contenders import Contender
from evalsite.reliability.comparison.unshared.pairs import Judgement, UnsharedComparison, UnsharedPair
from evalsite.reliability.sampling.design import Design
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric

TOKENS = {"spelling": 50_000, "classification": 2_000}
USUAL_TOKENS = 20_000
RESAMPLES = 200
# Cards are the slow part, so they are made for this many systems, spread over the ranking.
CARD_SYSTEMS = 4
MORE_METRICS = {"spelling": ("lexical_recall", "error_recall", "error_precision"), "translation": ("bleu",)}
SAME_TEXT = ("ner-uner-en", "pos-en-ewt", "spell-en-ewt")
Shares = dict[str, float]


class Tallies(defaultdict):
    def __init__(self) -> None:
        super().__init__(list)

    def shares(self) -> Shares:
        return {name: float(np.mean(outcomes)) for name, outcomes in self.items()}


def sample_size(dataset: Dataset) -> int:
    return min(TOKENS.get(dataset.technology.key, USUAL_TOKENS), dataset.tokens)


def paired(dataset: Dataset, metric: Metric, trials: int) -> Shares:
    random, truth, seen = np.random.default_rng(1), dataset.scores(metric), Tallies()
    for _ in range(trials):
        sample = dataset.draw(random, sample_size(dataset))
        design, sentences = Design.cut(sample.corpus), sample.corpus.sentences
        compared = compare_paired(
            design, metric, [design.sum_documents(c, metric.columns) for c in sample.counts.values()]
        )
        draws = (
            random.integers(sentences, size=(RESAMPLES, sentences))
            + sentences * np.arange(RESAMPLES)[:, None]
        )
        weights = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
        rows = (c.sum_by(np.arange(sentences), sentences, metric.columns) for c in sample.counts.values())
        resampled = np.array([metric.value(each.weighted(weights)) for each in rows])
        a, b = np.triu_indices(len(truth), 1)
        low, high = np.quantile(resampled[a] - resampled[b], [0.025, 0.975], axis=1, method="weibull")
        difference = truth[a] - truth[b]
        pairs = [pair for *_, pair in compared.pairs()]
        seen["Paired interval holds"] += [
            p.low <= d <= p.high for p, d in zip(pairs, difference, strict=True)
        ]
        seen["Sentence bootstrap holds"] += list((low <= difference) & (difference <= high))
        ranks = 1 + (truth > truth[:, None] if metric.higher_is_better else truth < truth[:, None]).sum(
            axis=1
        )
        ranges = zip(compared.standings, ranks, strict=True)
        seen["Rank range holds"] += [s.best_rank <= rank <= s.worst_rank for s, rank in ranges]
        joint = zip(compared.joint_standings, ranks, strict=True)
        seen["All rank ranges hold"].append(all(s.best_rank <= rank <= s.worst_rank for s, rank in joint))
    return seen.shares()


def same_population(dataset: Dataset, metric: Metric, trials: int) -> Shares:
    dataset = _few_systems(dataset, metric)
    random, truth, seen = np.random.default_rng(2), dataset.scores(metric), Tallies()
    samples = (_cards(dataset.draw(random, sample_size(dataset)), metric, random) for _ in range(trials))
    earlier: list[list[Contender]] = []
    for cards in samples:
        # Each sample meets the five before it, which costs less than fresh ones and biases nothing.
        for others, (a, b) in product(earlier[-5:], product(range(len(truth)), repeat=2)):
            found = _pair([cards[a], others[b]], same_population=True).judgement
            seen["Interval holds"].append(_holds(found, truth[a] - truth[b]))
            if a != b:
                _count_verdict(seen, metric, found, cards[a], others[b], truth[a] - truth[b])
        earlier.append(cards)
    return seen.shares()


def across_domains(dataset: Dataset, metric: Metric, trials: int, links: int = 0) -> Shares:
    """Each system on a sample of another domain. `links` other systems are scored on both."""
    dataset = _few_systems(dataset, metric)
    random, truth, seen = np.random.default_rng(3), dataset.scores(metric), Tallies()
    for _ in range(trials):
        samples = [
            _draw(dataset, random, documents, sample_size(dataset)) for documents in domain_documents(dataset)
        ]
        cards = [_cards(dataset.select(documents), metric, random) for documents in samples]
        for (first, second), (a, b) in product(combinations(cards, 2), product(range(len(truth)), repeat=2)):
            others = random.permutation([s for s in range(len(truth)) if s not in (a, b)])[:links]
            pair = _pair([first[a], second[b], *(side[s] for s in others for side in (first, second))])
            if a == b:
                seen["Differs from itself"].append(pair.judgement.verdict in ("better", "worse"))
                seen["The same, if taken as alike"].append(pair.if_alike.verdict in ("better", "worse"))
            else:
                _count_verdict(seen, metric, pair.judgement, first[a], second[b], truth[a] - truth[b])
    return seen.shares()


def linked(dataset: Dataset, metric: Metric, trials: int) -> Shares:
    return across_domains(dataset, metric, trials, links=1)


def different_mixes(dataset: Dataset, metric: Metric, trials: int) -> Shares:
    """Two samples with the same domains, one weighted 1 to 4 from the first to the last, one 4 to 1."""
    dataset = _few_systems(dataset, metric)
    random, truth, seen = np.random.default_rng(4), dataset.scores(metric), Tallies()
    domains = domain_documents(dataset)
    for _ in range(trials):
        weights = random.permutation(np.linspace(1, 4, len(domains)))
        sides = []
        for shares in (weights, 5 - weights):
            sizes = sample_size(dataset) * shares / shares.sum()
            documents = [_draw(dataset, random, *each) for each in zip(domains, sizes, strict=True)]
            sides.append(_cards(dataset.select(np.concatenate(documents)), metric, random))
        for a, b in product(range(len(truth)), repeat=2):
            pair = _pair([sides[0][a], sides[1][b]])
            seen["Reweighted"].append(pair.grounds.rule == "common domains")
            if a == b:
                seen["Differs from itself"].append(pair.judgement.verdict in ("better", "worse"))
                seen["The same, if taken as alike"].append(pair.if_alike.verdict in ("better", "worse"))
            else:
                _count_verdict(seen, metric, pair.judgement, sides[0][a], sides[1][b], truth[a] - truth[b])
    return seen.shares()


def borrowed(dataset: Dataset, metric: Metric, trials: int) -> Shares:
    """With constants from the other corpora. Corpora of one text are left out together."""
    technology = dataset.technology.key
    known = constants(technology, metric.key, SAME_TEXT if dataset.name in SAME_TEXT else [dataset.name])
    shipped = constants_for(technology, metric.key)
    random = np.random.default_rng(5)
    seen = Tallies()
    widths = defaultdict(list)
    draws = [dataset.draw_documents(random, sample_size(dataset)) for _ in range(trials)]
    weights = np.array([np.bincount(drawn, minlength=len(dataset.document_tokens)) for drawn in draws], float)
    documents = len(draws[0])
    tokens = (weights @ dataset.document_tokens).tolist()
    for rows, truth in zip(document_rows(dataset, metric).values(), dataset.scores(metric), strict=True):
        sums: Sums = rows.weighted(weights)
        values = metric.value(sums)
        own_width = np.ptp(np.quantile(values, [0.025, 0.975]))
        for value, targets, size in zip(values.tolist(), metric.targets(sums).tolist(), tokens, strict=True):
            cases = {
                "Shipped, with documents": (shipped, size, documents),
                "Left out, with documents": (known, size, documents),
                "Left out, without": (known, None, None),
            }
            for name, (source, *sizes) in cases.items():
                if targets and own_width and source.design_effect:
                    score, _ = borrow_interval(metric, source, value, targets, *sizes)
                    seen[name].append(score.low <= truth <= score.high)
                    widths[f"{name}: width"].append((score.high - score.low) / own_width)
    return seen.shares() | {name: float(np.median(ratios)) for name, ratios in widths.items()}


def _few_systems(dataset: Dataset, metric: Metric) -> Dataset:
    ranked = [list(dataset.counts)[system] for system in np.argsort(-dataset.scores(metric))]
    chosen = dict.fromkeys(ranked[round(place)] for place in np.linspace(0, len(ranked) - 1, CARD_SYSTEMS))
    return replace(dataset, counts={name: dataset.counts[name] for name in chosen})


def _draw(dataset: Dataset, random: np.random.Generator, documents: np.ndarray, tokens: float) -> np.ndarray:
    return random.choice(documents, max(round(tokens / dataset.document_tokens[documents].mean()), 1))


def _cards(sample: Dataset, metric: Metric, random: np.random.Generator) -> list[Contender]:
    design, key, technology = Design.cut(sample.corpus), random.bytes(24), sample.technology
    signatures = {metric.key: technology.signature(metric)}
    cards = (make_card(name, technology, signatures, design, c, key) for name, c in sample.counts.items())
    return [card.contender(metric.key) for card in cards]


def _pair(contenders: Sequence[Contender], same_population: bool = False) -> UnsharedPair:
    return UnsharedComparison(contenders, same_population=same_population).pair(0, 1)


def _holds(found: Judgement, truth: float) -> bool:
    return found.bounded and found.low <= truth <= found.high


def _count_verdict(
    seen: Tallies, metric: Metric, found: Judgement, a: Contender, b: Contender, truth: float
) -> None:
    wrong = "worse" if (truth > 0) == metric.higher_is_better else "better"
    seen["Wrong way"].append(found.verdict == wrong)
    seen["Verdict reached"].append(found.verdict != "cannot tell")
    seen["Bare scores wrong"].append((a.value - b.value) * truth < 0)


def cases(*, with_domains: bool) -> Iterator[tuple[Dataset, Metric]]:
    for dataset in map(load, corpus_names()):
        if not with_domains or len(domain_documents(dataset)) > 1:
            technology = dataset.technology
            yield from (
                (dataset, technology.metric(key)) for key in (None, *MORE_METRICS.get(technology.key, ()))
            )


# Each table's simulation, its trials, and whether it needs domains.
TABLES = {
    "paired": (paired, 600, False),
    "same-population": (same_population, 600, False),
    "domains": (across_domains, 20, True),
    "linked": (linked, 8, True),
    "mixes": (different_mixes, 60, True),
    "borrowed": (borrowed, 600, False),
}


def main() -> None:
    for name in sys.argv[1:] or [*TABLES, "league"]:
        if name == "league":
            league.main()
            continue
        simulate, trials, with_domains = TABLES[name]
        rows = [
            (d.name, metric.key, simulate(d, metric, trials))
            for d, metric in cases(with_domains=with_domains)
        ]
        columns = list(dict.fromkeys(column for *_, shares in rows for column in shares))
        print(f"\n{name}: {trials} trials\n\n| Corpus | Metric | {' | '.join(columns)} |")
        print("|---|---|" + "--:|" * len(columns))
        for corpus, key, shares in rows:
            cells = (f"{shares[column]:.1%}" if column in shares else "" for column in columns)
            print(f"| {corpus} | `{key}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
