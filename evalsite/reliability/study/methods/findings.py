"""What a study finds, in one form for the default and the classic method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from evalsite.common.arrays import Bools, Floats, Ints
from evalsite.reliability.fitting.stepwise import Step
from evalsite.reliability.portable.saved import AnyModel


@dataclass(frozen=True)
class UnitScores:
    """Each array has an item for each unit and system. Scores are in the metric's own units."""

    unit: Ints
    system: Ints
    tokens: Floats
    score: Floats
    # The score that the unit's is held against, and how near to it the model says 95% of units come.
    reference: Floats
    half_width: Floats

    @property
    def error(self) -> Floats:
        return self.score - self.reference

    @property
    def held(self) -> Bools:
        return abs(self.error) <= self.half_width

    def reference_of(self, system: int) -> float:
        """On the largest units, where references differ by size."""
        return float(self.reference[self.system == system][-1])


@dataclass(frozen=True)
class Findings:
    """Steps 5 and 7 to 9, in one form for both methods."""

    saved_model: AnyModel
    # In plain sentences: how units were cut, how variables were chosen, and the model's formula.
    about_units: str
    about_selection: str
    about_model: str
    # What the candidate variables mean, and the values on the modelling units of those that this corpus has.
    meanings: Mapping[str, str]
    variables: Mapping[str, Floats]
    modelling: UnitScores
    # For each item of `modelling`: its set of units of one size, and its residual in standard errors.
    unit_set: Ints
    residual: Floats
    steps: Sequence[Step]
    # Each term's name, coefficient and standard error.
    terms: Sequence[tuple[str, float, float | None]]
    validation: UnitScores | None
    verdict: str
    mspr: float | None
    mse: float | None
    # For a system and some sizes in tokens: where 95% of units should score, as (low, high).
    band: Callable[[int, Floats], tuple[Floats, Floats]]

    @property
    def selected(self) -> tuple[str, ...]:
        return self.steps[-1].selected
