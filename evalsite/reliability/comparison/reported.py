"""A score from a paper, with its corpus's size, and the interval that it borrows."""

from collections.abc import Callable
from typing import Any

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.constants import Constants, constants_for
from evalsite.reliability.comparison.contenders import Contender, CorpusFacts, Name, read_signature
from evalsite.reliability.intervals.widths import score_interval
from evalsite.reliability.portable.prediction import Query
from evalsite.reliability.portable.saved import AnyModel, SavedModel
from evalsite.scoring.metrics import Metric
from evalsite.scoring.registry import load_technology
from evalsite.scoring.technology import Technology

FORMAT_VERSION = 1
# A paper rarely says how many documents it had. This is about as few as test sets have.
BORROWED_DF = 30.0
# Finds a saved, library or published model by the name that the user gave.
FindModel = Callable[[str], AnyModel]


class Reported(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT_VERSION
    system: Name
    technology: str
    metric: str
    options: dict[str, str] = {}
    # What a signature says of the gold, such as the number of references.
    gold_settings: dict[str, str] = {}
    value: float
    targets: float
    tokens: float | None = None
    corpus: Name = ""
    language: Name = ""
    # The model to borrow from. Without one, the largest known design effect serves.
    model: Name = ""
    # What a published equation needs beside the score and the size.
    variables: dict[str, float] = {}

    def contender(self, find_model: FindModel, source: str = "") -> Contender:
        technology = load_technology(self.technology, self.options)
        metric = technology.metric(self.metric)
        interval: tuple[float, float] | None
        if self.model:
            interval, basis = self._from_model(find_model(self.model), technology, metric)
        else:
            interval, basis = self._from_constants(constants_for(technology.key, metric.key), metric)
        sizes = {"tokens": self.tokens, "targets": self.targets}
        facts = CorpusFacts(self.corpus, self.language, variables={k: v for k, v in sizes.items() if v})
        stated = (f"{name}:{value}" for name, value in self.gold_settings.items())
        return Contender(
            system=self.system,
            origin="reported",
            technology=technology,
            metric=metric,
            signature="|".join([*stated, technology.signature(metric)]),
            value=self.value,
            interval=interval,
            method="borrowed" if interval else "none",
            corpus=facts,
            basis=basis,
            source=source,
        )

    def _from_constants(self, known: Constants, metric: Metric) -> tuple[tuple[float, float] | None, str]:
        if known.design_effect is None:
            return None, f"No design effect is known for {metric.title} in {self.technology}."
        return (
            borrowed_interval(metric, self.value, self.targets, known.design_effect),
            f"Borrows the largest design effect known for {metric.title} in {self.technology}: "
            f"{known.design_effect:.3g}.",
        )

    def _from_model(
        self, model: AnyModel, technology: Technology[Any], metric: Metric
    ) -> tuple[tuple[float, float], str]:
        _require_fitting(model, self.model, technology, metric)
        found = model.predict(Query(self.value, self.tokens, self.targets, variables=self.variables))
        if isinstance(model, SavedModel):
            basis = f"Borrows the design effect of the model {self.model}."
            return (found.low, found.high), " ".join([basis, *found.warnings])
        # These equations ignore documents, and their intervals often hold only half of the time.
        known, basis = self._from_constants(constants_for(technology.key, metric.key), metric)
        if known and known[1] - known[0] > found.high - found.low:
            width = metric.scale.display(found.half_width)
            return known, f"{basis} The equation of {self.model} ignores documents, and gives only ±{width}."
        return (found.low, found.high), " ".join([f"Borrows the equation of {self.model}.", *found.warnings])


def borrowed_interval(
    metric: Metric, value: float, targets: float, design_effect: float
) -> tuple[float, float]:
    return score_interval(metric.scale, value, targets / design_effect, BORROWED_DF)


def _require_fitting(model: AnyModel, name: str, technology: Technology[Any], metric: Metric) -> None:
    if (model.technology, model.metric) != (technology.key, metric.key):
        cause = f"The model {quote(name)} is for {model.metric} in {model.technology}."
        raise InputError(cause, f"Name one for {metric.key} in {technology.key}, or none.")
    theirs = read_signature(model.signature or "")
    for option, value in read_signature(technology.signature(metric)).items():
        if theirs.get(option, value) != value:
            cause = f"The model {quote(name)} has {option}={theirs[option]}, and the score {option}={value}."
            raise InputError(cause, "Name another model, or none.")
