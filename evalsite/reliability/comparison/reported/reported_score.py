"""A score from a paper, with its corpus's size, and the interval that it borrows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.reported.borrowing import borrow_interval
from evalsite.reliability.comparison.unshared.constants import constants_for
from evalsite.reliability.comparison.unshared.contenders import Contender, CorpusFacts, Name, read_signature
from evalsite.reliability.portable.prediction import Query
from evalsite.reliability.portable.saved import AnyModel, SavedModel
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import Technology

FORMAT_VERSION = 1
# Finds a saved, library or published model by the name that the user gave.
FindModel = Callable[[str], AnyModel]


@dataclass(frozen=True)
class Measure:
    """What a reported score is a score of."""

    technology: Technology[Any]
    metric: Metric
    signature: str


@lru_cache(256)
def _measure(key: str, metric_key: str, options: tuple[tuple[str, str], ...]) -> Measure:
    technology = load_technology(key, dict(options))
    metric = technology.metric(metric_key)
    return Measure(technology, metric, technology.signature(metric))


class Reported(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    system: Name
    technology: str
    metric: str
    options: dict[str, str] = {}
    # What a signature says of the gold, such as the number of references.
    gold_settings: dict[str, str] = {}
    value: float
    targets: float | None = None
    tokens: float | None = None
    documents: float | None = None
    corpus: Name = ""
    language: Name = ""
    # The model to borrow from. Without one, the measured constants serve.
    model: Name = ""
    # What a published equation needs beside the score and the size.
    variables: dict[str, float] = {}

    @property
    def measure(self) -> Measure:
        return _measure(self.technology, self.metric, tuple(self.options.items()))

    def contender(self, find_model: FindModel, source: str = "") -> Contender:
        measure = self.measure
        interval: tuple[float, float] | None
        if self.model:
            interval, basis = self._from_model(find_model(self.model))
        else:
            interval, basis = self._from_constants()
        sizes = {"tokens": self.tokens, "targets": self.targets, "documents": self.documents}
        facts = CorpusFacts(self.corpus, self.language, variables={k: v for k, v in sizes.items() if v})
        stated = (f"{name}:{value}" for name, value in self.gold_settings.items())
        return Contender(
            system=self.system,
            origin="reported",
            technology=measure.technology,
            metric=measure.metric,
            signature="|".join([*stated, measure.signature]),
            value=self.value,
            interval=interval,
            method="borrowed" if interval else "none",
            corpus=facts,
            basis=basis,
            source=source,
        )

    def _from_constants(self) -> tuple[tuple[float, float] | None, str]:
        metric = self.measure.metric
        known = constants_for(self.measure.technology.key, metric.key)
        if self.targets is None:
            return None, ""
        if known.design_effect is None:
            return None, f"No design effect is known for {metric.title} in {self.technology}."
        score, effect = borrow_interval(metric, known, self.value, self.targets, self.tokens, self.documents)
        if self.documents and known.clustering:
            basis = f"Its {self.documents:,.0f} documents predict a design effect of {effect:.3g}."
            return score.interval, basis
        basis = f"Borrows a cautious design effect for {metric.title} in {self.technology}: {effect:.3g}."
        if known.clustering:
            basis += " The number of documents would give a closer one."
        return score.interval, basis

    def _from_model(self, model: AnyModel) -> tuple[tuple[float, float], str]:
        metric = self.measure.metric
        _require_fitting(model, self.model, self.measure.technology, metric)
        query = Query(self.value, self.tokens, self.targets, self.documents, variables=self.variables)
        found = model.predict(query)
        if isinstance(model, SavedModel):
            basis = f"Borrows the design effect of the model {self.model}."
            return (found.low, found.high), " ".join([basis, *found.warnings])
        # These equations ignore documents, and their intervals often hold only half of the time.
        known, basis = self._from_constants()
        if known and known[1] - known[0] > found.high - found.low:
            width = metric.scale.display(found.half_width)
            return known, f"{basis} The equation of {self.model} ignores documents, and gives only ±{width}."
        return (found.low, found.high), " ".join([f"Borrows the equation of {self.model}.", *found.warnings])


def _require_fitting(model: AnyModel, name: str, technology: Technology[Any], metric: Metric) -> None:
    if (model.technology, model.metric) != (technology.key, metric.key):
        cause = f"The model {quote(name)} is for {model.metric} in {model.technology}."
        raise InputError(cause, f"Name one for {metric.key} in {technology.key}, or none.")
    theirs = read_signature(model.signature or "")
    for option, value in read_signature(technology.signature(metric)).items():
        if theirs.get(option, value) != value:
            cause = f"The model {quote(name)} has {option}={theirs[option]}, and the score {option}={value}."
            raise InputError(cause, "Name another model, or none.")
