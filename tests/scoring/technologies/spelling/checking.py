"""Scores small spelling files held as text."""

from evalsite.scoring.files.sources import Source
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import SideFiles


class Checked:
    def __init__(self, gold, system, **options):
        self.technology = load_technology("spelling", options)
        self.gold = self.technology.read_gold(as_source("gold", gold), SideFiles())
        self.system = as_source("system", system)
        self.counts = self.technology.count(self.gold, self.system)

    def __getitem__(self, key):
        """A column's total, or a metric's value."""
        if key in self.counts.columns:
            return float(self.counts.total([key])[key])
        metric = self.technology.metric(key)
        return float(metric.value(self.counts.total(metric.columns)))

    @property
    def outcomes(self):
        return [self[column] for column in ("tp", "fn", "tn", "fp")]

    @property
    def scores(self):
        return {metric.key: self[metric.key] for metric in self.technology.metrics}

    def tally(self, column):
        totals = self.counts.total([column])[column]
        return {label: n for label, n in zip(self.counts.labels(column), totals.tolist(), strict=True) if n}


def as_source(name, data):
    if isinstance(data, str | bytes):
        return Source(name, data.encode() if isinstance(data, str) else data)
    return data if isinstance(data, Source) else Source.open(data)
