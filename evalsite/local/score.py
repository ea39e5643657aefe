"""`evalsite.score`: scores, each with its predicted interval and reliability flag."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

from evalsite.local.inputs import Data, Inputs, Reading, Systems, read_inputs, to_source
from evalsite.local.result import Result
from evalsite.reliability.notes import gold_notes
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technology import Mistake

if TYPE_CHECKING:
    from evalsite.reliability.diagnosis import Diagnosis
    from evalsite.reliability.sampling.design import Design


@dataclass(frozen=True, repr=False)
class Scores(Result):
    inputs: Inputs
    metrics: Sequence[Metric]
    # By system, then by metric: `value` and, with intervals, `low`, `high`, `reliable` and `method`.
    values: dict[str, dict[str, dict[str, Any]]]
    # None for bare scores.
    design: "Design | None"
    breakdown: bool = False

    @property
    def notes(self) -> list[str]:
        """What a reader of these scores should know about the gold."""
        return gold_notes(self.inputs.technology, self.inputs.gold.corpus, self.design)

    @cached_property
    def diagnoses(self) -> "dict[str, Diagnosis]":
        """For each system: scores by domain and by label, and the confusion table."""
        from evalsite.reliability.diagnosis import diagnose
        from evalsite.reliability.sampling.design import Design

        design = self.design or Design.cut(self.inputs.gold.corpus)
        technology = self.inputs.technology
        return {
            name: diagnose(technology, design, counts, self.metrics)
            for name, counts in self.inputs.counts.items()
        }

    def mistakes(self, system: str) -> Iterator[Mistake]:
        """Each place where the named system differs from the gold."""
        technology = self.inputs.technology
        return technology.mistakes(
            self.inputs.gold, to_source(technology, self.inputs.sources[system], system)
        )

    def to_dict(self) -> dict[str, Any]:
        technology, gold = self.inputs.technology, self.inputs.gold
        systems = [
            {"name": name, "metrics": self.values[name], "warnings": list(counts.warnings)}
            | (self.diagnoses[name].to_dict(intervals=self.design is not None) if self.breakdown else {})
            for name, counts in self.inputs.counts.items()
        ]
        signatures = {metric.key: technology.signature(metric, gold) for metric in self.metrics}
        return {"systems": systems, "signatures": signatures, "notes": self.notes}

    def records(self) -> list[dict[str, Any]]:
        return [
            {"system": name, "metric": key, **score}
            for name, scores in self.values.items()
            for key, score in scores.items()
        ]


def score(
    gold: Data,
    systems: Systems,
    *,
    technology: str,
    metrics: Sequence[str] | None = None,
    interval: bool = True,
    breakdown: bool = False,
    tolerance: float | None = None,
    independent: bool = False,
    validation: Literal["rotate", "holdout"] = "rotate",
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Scores:
    """Score systems against a gold. Each is a path, or labels in memory; a mapping names the systems.

    `breakdown` adds scores by domain and by label to `to_dict`. With `validation="holdout"` the model is
    fitted on four fifths of the documents, and the scores come from the rest.
    """
    inputs = read_inputs(gold, systems, technology, **reading)
    keys = [metrics] if isinstance(metrics, str) else metrics
    chosen = (
        [inputs.technology.metric(key) for key in dict.fromkeys(keys)] if keys else inputs.technology.metrics
    )
    if not interval and validation == "rotate":
        values: dict[str, dict[str, dict[str, Any]]] = {
            name: {
                metric.key: {"value": float(metric.value(counts.total(metric.columns)))} for metric in chosen
            }
            for name, counts in inputs.counts.items()
        }
        return Scores(inputs, chosen, values, None, breakdown)

    from evalsite.reliability.fitting.model import fit_model
    from evalsite.reliability.intervals.estimates import estimate
    from evalsite.reliability.portable.prediction import usable_tolerance
    from evalsite.reliability.sampling.design import Design

    # A share and a rate are on different scales, so it is for the metrics of the first one's kind.
    tolerances = {} if tolerance is None else {chosen[0].kind: usable_tolerance(tolerance, chosen[0].kind)}
    design = Design.cut(inputs.gold.corpus, seed=seed, validation=validation, independent=independent)
    values = {name: {} for name in inputs.counts}
    for done, metric in enumerate(chosen):
        if progress := reading.get("progress"):
            progress("Fitting the reliability model", done, len(chosen))
        sums = [design.sum_documents(counts, metric.columns) for counts in inputs.counts.values()]
        model = fit_model(design, metric, sums)
        for scores, system in zip(values.values(), sums, strict=True):
            found = estimate(design, metric, system, model, tolerances.get(metric.kind))
            scores[metric.key] = found.to_dict() if interval else {"value": found.value}
    return Scores(inputs, chosen, values, design, breakdown)
