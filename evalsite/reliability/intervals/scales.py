"""A metric's scale, for the study's report."""

from evalsite.common import scales
from evalsite.scoring.metrics import Metric


class Scale:
    @staticmethod
    def of(metric: Metric) -> scales.Scale:
        return metric.scale
