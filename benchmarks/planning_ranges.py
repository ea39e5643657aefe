"""How often a plan's likely range holds the right size: `python -m benchmarks.planning_ranges`.

It fits no model and draws no test sets of the size named, so it is far quicker than `benchmarks.planning`.
"""

import numpy as np

from benchmarks.corpora import corpus_names, load
from benchmarks.planning import PILOT_TOKENS, Population, tolerance_for
from evalsite.reliability.planning.from_pilot import plan_from_pilot

PILOTS = 60
# The range's two constants were chosen on these alone.
TUNING = ("ner-uner-en", "gec-conll14", "mt-wmt22-de-en", "cls-tweeteval-emotion")


def share_held(population: Population) -> float:
    random = np.random.default_rng(0)
    tolerance = tolerance_for(population, random)
    right = population.right_sizes(tolerance)
    held = []
    for _ in range(PILOTS):
        design, sums = population.sample(random, PILOT_TOKENS)
        plan = plan_from_pilot(design, population.metric, sums, None, tolerance)
        for system, size in zip(plan.systems, right, strict=True):
            held.append(system.tokens_needed_low <= size <= system.tokens_needed_high)
    return float(np.mean(held))


def main() -> None:
    print("| Corpus, metric | Half | Likely range held |\n|---|---|--:|")
    for name in sorted(corpus_names(), key=lambda name: name in TUNING):
        dataset = load(name)
        metrics = dataset.technology.metrics
        rates = [metric for metric in metrics if not metric.scale.is_bounded]
        for metric in [metrics[0], *rates[:1]]:
            population = Population(dataset, metric, marks=dataset.corpus.marks.document is not None)
            half = "tuning" if name in TUNING else "held out"
            print(f"| `{name}` {metric.key} | {half} | {share_held(population):.0%} |", flush=True)


if __name__ == "__main__":
    main()
