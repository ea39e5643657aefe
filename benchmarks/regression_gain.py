"""Counts how often the regression decides an interval, and how often that changes a flag."""

from statistics import median

from benchmarks.corpora import corpus_names, load
from evalsite.reliability.fitting.model import fit_model
from evalsite.reliability.intervals.estimates import estimate
from evalsite.reliability.sampling.design import Design


def pairs_of_estimates(name: str) -> list[tuple]:
    """Each system's ranking score, with the model and by the jackknife alone."""
    data = load(name)
    metric = data.technology.metric(None)
    design = Design.cut(data.corpus)
    systems = [design.sum_documents(counts, metric.columns) for counts in data.counts.values()]
    model = fit_model(design, metric, systems)
    return [(estimate(design, metric, sums, model), estimate(design, metric, sums)) for sums in systems]


def print_row(title: str, pairs: list[tuple]) -> None:
    modelled = [(ours, alone) for ours, alone in pairs if ours.method == "model"]
    changed = sum(ours.reliable != alone.reliable for ours, alone in pairs)
    ratios = [ours.half_width / alone.half_width for ours, alone in modelled]
    width = f"{median(ratios):.2f}" if ratios else ""
    print(f"| {title} | {len(pairs)} | {len(modelled)} | {width} | {changed} |")


def main() -> None:
    print("| Corpus | Intervals | From the model | Their width over the jackknife's | Flags that differ |")
    print("|---|--:|--:|--:|--:|")
    every_pair = []
    for name in corpus_names():
        pairs = pairs_of_estimates(name)
        print_row(f"`{name}`", pairs)
        every_pair += pairs
    print_row("All", every_pair)


if __name__ == "__main__":
    main()
