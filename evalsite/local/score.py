"""`evalsite.score`: scores, each with its predicted interval and reliability flag."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Unpack

from evalsite.common.errors import InputError
from evalsite.common.user_values import Typed
from evalsite.local.inputs import Data, Inputs, Purpose, Reading, Systems, read_inputs, to_source
from evalsite.local.result import Result
from evalsite.reliability.test_set import Sampling
from evalsite.scoring.metrics import Metric
from evalsite.scoring.scorers.description import TECHNOLOGY as OWN_SCORER
from evalsite.scoring.technology import Mistake

if TYPE_CHECKING:
    from evalsite.reliability.diagnosis import Diagnosis


@dataclass(frozen=True, repr=False)
class Scores(Result):
    inputs: Inputs
    metrics: Sequence[Metric]
    # By system, then by metric: a `Score`, or without intervals only its `value`.
    values: dict[str, dict[str, Mapping[str, Any]]]
    has_intervals: bool
    breakdown: bool = False

    @property
    def notes(self) -> list[str]:
        """What a reader of these scores should know about the gold."""
        return self.inputs.test_set.notes(self.inputs.counts.values(), on_intervals=self.has_intervals)

    @cached_property
    def diagnoses(self) -> "dict[str, Diagnosis]":
        """For each system: scores by domain and by label, and the confusion table."""
        from evalsite.reliability.diagnosis import diagnose

        test_set = self.inputs.test_set
        return {name: diagnose(test_set, counts, self.metrics) for name, counts in self.inputs.counts.items()}

    def mistakes(self, system: str) -> Iterator[Mistake]:
        """Each place where the named system differs from the gold."""
        test_set = self.inputs.test_set
        if test_set.technology.key == OWN_SCORER:
            raise InputError("Your own scorer gives scores, and lists no errors.", "Leave out --errors.")
        source = to_source(test_set.technology, self.inputs.sources[system], system)
        return test_set.technology.mistakes(test_set.gold, source)

    def _described(self) -> object:
        systems = []
        for name, counts in self.inputs.counts.items():
            system = {"name": name, "metrics": self.values[name], "warnings": list(counts.warnings)}
            if counts.reading:
                system["reading"] = counts.reading
            if self.breakdown:
                system |= self.diagnoses[name].to_dict(intervals=self.has_intervals)
            systems.append(system)
        signatures = {metric.key: self.inputs.test_set.signature(metric) for metric in self.metrics}
        return {"systems": systems, "signatures": signatures, "notes": self.notes}

    def records(self) -> list[dict[str, Any]]:
        records = []
        for name, scores in self.values.items():
            records += [{"system": name, "metric": key, **score} for key, score in scores.items()]
        return records


def score(
    gold: Data,
    systems: Systems,
    *,
    technology: str | None = None,
    metrics: Sequence[str] | None = None,
    interval: bool = True,
    breakdown: bool = False,
    tolerance: Typed | None = None,
    independent: bool = False,
    validation: Literal["rotate", "holdout"] = "rotate",
    seed: int = 0,
    **reading: Unpack[Reading],
) -> Scores:
    """Score systems against a gold. Each is a path, or labels in memory; a mapping names the systems.

    `scorer` takes the place of `technology`: a command, or a function of a gold and an output.
    `breakdown` adds scores by domain and by label to `to_dict`. With `validation="holdout"` the model is
    fitted on four fifths of the documents, and the scores come from the rest.
    """
    if isinstance(metrics, str):
        metrics = [metrics]
    sampling = Sampling(seed, validation, independent)
    purpose: Purpose = "intervals" if interval else "values"
    if breakdown:
        purpose = "domains"
    inputs = read_inputs(gold, systems, technology, sampling, metrics or (), purpose, **reading)
    chosen = inputs.test_set.technology.metrics
    if metrics:
        chosen = [inputs.test_set.technology.metric(key) for key in dict.fromkeys(metrics)]
    values: dict[str, dict[str, Mapping[str, Any]]] = {name: {} for name in inputs.counts}
    if not interval and validation == "rotate":
        for name, counts in inputs.counts.items():
            for metric in chosen:
                values[name][metric.key] = _bare(metric, metric.score(counts.total(metric.columns)))
        return Scores(inputs, chosen, values, False, breakdown)

    for done, metric in enumerate(chosen):
        if progress := reading.get("progress"):
            progress("Fitting the reliability model", done, len(chosen))
        # The tolerance is in the first metric's units, and means nothing on another scale.
        scored = inputs.under(metric.key, tolerance if metric.scale.is_like(chosen[0].scale) else None)
        for name, found in zip(scored.names, scored.estimates, strict=True):
            values[name][metric.key] = found.to_dict() if interval else _bare(metric, found.value)
    return Scores(inputs, chosen, values, True, breakdown)


def _bare(metric: Metric, value: float) -> dict[str, Any]:
    if math.isnan(value):
        return {"value": None, "reason": metric.undefined}
    return {"value": value}
