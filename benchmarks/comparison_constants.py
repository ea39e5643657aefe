"""Measures the design effects and the spreads between corpora that comparisons borrow.

`python -m benchmarks.comparison_constants --write` stores them in the package.
"""

import math
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import msgspec
import numpy as np
from scipy.special import logit

from benchmarks.conll17 import MEASURED_HALF, complete_table
from benchmarks.corpora import TECHNOLOGIES, Dataset, corpus_names, load
from evalsite.reliability.comparison.cards.groups import ANSWERS, TOKENS, gold_sizes
from evalsite.reliability.comparison.reported.borrowing import clustered_effect
from evalsite.reliability.comparison.unshared.adjustments import at_density
from evalsite.reliability.comparison.unshared.constants import FILE, Constants, ConstantsFile, Spreads
from evalsite.reliability.intervals.evidence import weigh_evidence
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.metrics import Metric

FEWEST_DOCUMENTS = 30
# These count within running text, and have too few corpora each to show how much documents can cluster.
POOLED = ("ner", "pos", "spelling")
METHOD = {
    "command": "python -m benchmarks.comparison_constants --write",
    "design_effect": "The largest ratio of a system's jackknife variance over documents to the binomial (for "
    "rates, the Poisson) variance, on any corpus or any of its domains with 30 documents. At least 1. For "
    "ner, pos and spelling, at least what the clustering gives for the longest documents of their corpora.",
    "clustering": "The largest, over corpora, of the middle system's design effect less 1, over the root of "
    "a document's mean tokens less 1. For ner, pos and spelling, at least that of their ranking metrics.",
    "tokens_per_target": "The largest over the corpora.",
    "broad_spreads": "The mean over LAS and UPOS at CoNLL 2017, in logits, on every second treebank that has "
    "no failed run. That of systems comes from their mean distance to the median.",
    "spread": "The largest standard deviation of a system's logit score (for rates, the log) between the "
    "domains of a corpus.",
    "spread_at_one_density": "The same, with every domain brought to its corpus's error density.",
    "linked_spread": "The largest standard deviation, between domains, of the difference of two systems' "
    "logits, over the square root of 2. At least as large a share of the lower of "
    "the two spreads above as the interaction has in the broad spreads.",
    "linked_spread_if_unlike": "The same between corpora that have systems of the same names, and no less "
    "than the other spreads.",
    "left_out": "Systems with fewer than 10 hits or misses are left out.",
}


@dataclass(frozen=True)
class Measured:
    """One metric on one corpus. Logits are by system, and lack systems whose events are rare."""

    design_effect: float
    # None where each document is one token or row.
    clustering: float | None
    document_length: float
    tokens_per_target: float
    whole: dict[str, float]
    by_domain: dict[str, list[float]]
    at_one_density: dict[str, list[float]]


def domain_documents(dataset: Dataset) -> list[np.ndarray]:
    domain = dataset.corpus.marks.domain
    return [] if domain is None else [np.unique(dataset.document[domain == d]) for d in np.unique(domain)]


def document_rows(dataset: Dataset, metric: Metric) -> dict[str, Sums]:
    return {
        name: counts.sum_by(dataset.document, len(dataset.document_tokens), metric.columns)
        for name, counts in dataset.counts.items()
    }


@cache
def measure(name: str, key: str) -> Measured:
    dataset = load(name)
    metric = dataset.technology.metric(key)
    scale, domains = metric.scale, domain_documents(dataset)
    sizes = Counts(dataset.corpus.sentences, gold_sizes(dataset.corpus))
    gold = sizes.sum_by(dataset.document, len(dataset.document_tokens), sizes.columns)
    error_columns = set(dataset.technology.error_columns) & set(metric.columns)
    statistic = at_density(metric, list(error_columns), gold[ANSWERS].sum() / gold[TOKENS].sum())
    effects, whole, by_domain, at_one_density = [1.0], {}, {}, {}
    own_effects = []
    targets = []
    for system, rows in document_rows(dataset, metric).items():
        own, *parts = (weigh_evidence(metric, part) for part in (rows, *map(rows.take, domains)))
        effects += [
            e.variance / e.independent_variance
            for e in (own, *parts)
            if not e.rare and e.documents >= FEWEST_DOCUMENTS
        ]
        targets.append(float(metric.targets(rows.total())))
        if not own.rare:
            own_effects.append(own.variance / own.independent_variance)
            whole[system] = float(scale.quality(own.q))
        if not own.rare and len(parts) > 1 and all(scale.unit_variance(part.q) > 0 for part in parts):
            by_domain[system] = [float(scale.quality(part.q)) for part in parts]
            both = Sums({**rows.columns, **gold.columns})
            if error_columns:
                moved = [scale.quality(scale.scaled(statistic(both.take(d).total()))) for d in domains]
                if not np.allclose(moved, by_domain[system]):
                    at_one_density[system] = moved
    length = float(dataset.document_tokens.mean())
    clustering = None
    if own_effects and length > 1:
        clustering = max(float(np.median(own_effects)) - 1, 0) / math.sqrt(length - 1)
    per_target = dataset.tokens / max(float(np.median(targets)), 1)
    return Measured(max(effects), clustering, length, per_target, whole, by_domain, at_one_density)


def constants(technology: str, key: str, without: Collection[str] = ()) -> Constants:
    """From all corpora but those named."""
    corpora = corpora_by_technology(without)
    measured = [measure(name, key) for name in corpora[technology]]
    pool = []
    if technology in POOLED:
        pool = [
            measure(name, load(name).technology.metric().key) for each in POOLED for name in corpora[each]
        ]
    clustering = _largest(*(m.clustering for m in (*measured, *pool)))
    effects = [m.design_effect for m in measured]
    effects += [clustered_effect(clustering, m.document_length) for m in pool]
    spread = _largest(*(_sd(v) for m in measured for v in m.by_domain.values()))
    one_density = _largest(*(_sd(v) for m in measured for v in m.at_one_density.values()))
    # The systems at hand are often of one family, and respond to a corpus more alike than rival teams' do.
    broad = measure_broad_spreads()
    left_by_links = broad.interaction / math.hypot(broad.interaction, broad.corpus)
    least = left_by_links * min(filter(None, [spread, one_density]), default=0)
    linked = _largest(least, *(sd for m in measured for sd in _interactions(m.by_domain)))
    across = [
        sd
        for a, b in combinations(measured, 2)
        for sd in _interactions(
            {system: [a.whole[system], b.whole[system]] for system in a.whole.keys() & b.whole}
        )
    ]
    return Constants(
        design_effect=_largest(*effects),
        spread=spread,
        spread_at_one_density=one_density,
        linked_spread=linked or _largest(*across),
        linked_spread_if_unlike=_largest(spread, linked, *across),
        clustering=clustering,
        tokens_per_target=clustering and _largest(*(m.tokens_per_target for m in measured)),
    )


def measure_broad_spreads() -> Spreads:
    found = []
    for metric in ("las", "upos"):
        logits = logit(complete_table(metric)[:, MEASURED_HALF])
        systems = logits.mean(axis=1, keepdims=True)
        corpora = logits.mean(axis=0)
        interaction = logits - systems - corpora + logits.mean()
        # A few systems fail badly, and would swell a standard deviation. This is one for normal values.
        between_systems = np.abs(systems - np.median(systems)).mean() * math.sqrt(math.pi / 2)
        found.append([between_systems, _sd(corpora), _sd(interaction)])
    return Spreads(*np.mean(found, axis=0).round(2).tolist())


def corpora_by_technology(without: Collection[str] = ()) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in corpus_names():
        if name not in without:
            found[TECHNOLOGIES[name.split("-")[0]]].append(name)
    return found


def _interactions(logits: dict[str, list[float]]) -> Iterator[float]:
    return (_sd(np.subtract(a, b)) / math.sqrt(2) for a, b in combinations(logits.values(), 2))


def _sd(values) -> float:
    return float(np.std(values, ddof=1))


def _largest(*values: float | None) -> float | None:
    """Rounded up to two significant digits."""
    largest = max(filter(None, values), default=None)
    if largest is None:
        return None
    digits = 1 - math.floor(math.log10(largest))
    return round(math.ceil(largest * 10**digits - 1e-9) / 10**digits, max(digits, 0))


def main() -> None:
    found = {
        technology: {m.key: constants(technology, m.key) for m in load(names[0]).technology.metrics}
        for technology, names in corpora_by_technology().items()
    }
    print(
        "| Technology | Metric | Design effect | Spread | At one density | Linked | Linked, unlike "
        "| Clustering | Tokens for each target |"
    )
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for technology, metrics in found.items():
        for key, each in metrics.items():
            cells = ("" if value is None else f"{value:g}" for value in msgspec.structs.astuple(each))
            print(f"| {technology} | `{key}` | {' | '.join(cells)} |")
    if "--write" in sys.argv:
        FILE.write_bytes(
            msgspec.json.format(msgspec.json.encode(ConstantsFile(1, METHOD, found, measure_broad_spreads())))
            + b"\n"
        )


if __name__ == "__main__":
    main()
