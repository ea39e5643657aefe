"""The thesis's kind of model: half-width = constant + SEE + Σβx. Published and classic models are such."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.reliability.portable.prediction import (
    Figure,
    ModelFile,
    Name,
    Prediction,
    Query,
    Size,
    require_within,
)
from evalsite.reports.scores import Bounded

SIZE = "size"
QUALITY = "quality"
DENSITY = "target_density"
DESCRIPTIONS = {
    SIZE: "Unit size: as a share of the largest unit",
    QUALITY: "Quality: the score on the unit",
    DENSITY: "Target density: targets for each token, or row",
    "ttr": "Type-token ratio: distinct words over all words",
    "heterogeneity": "Heterogeneity: the number of domains",
    "tags": "Tag-set size: the number of distinct labels",
    "error_ttr": "Error type-token ratio: distinct errors over errors",
}
CAUTION = (
    "An equation of this kind knows nothing of your documents. On real test sets its "
    "intervals are often far too narrow, above all near the top of its size range. A default study is safer."
)


def describe(variable: str, meanings: Mapping[str, str] = DESCRIPTIONS) -> str:
    return meanings.get(variable) or variable.replace("_", " ").capitalize()


class LinearModel(ModelFile, frozen=True, kw_only=True, tag="classic"):
    constant: Figure
    # The standard error of estimate.
    see: Annotated[float, msgspec.Meta(ge=0, le=1e12)]
    coefficients: dict[Name, Figure]
    # Size is tokens over this. With None, the user gives size itself, from 0 to 1.
    size_divisor: Size | None
    token_range: tuple[Size, Size] | None
    # The values that each variable is known to have taken.
    ranges: dict[Name, tuple[Figure, Figure]]
    method: Literal["classic", "published"] = "classic"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coefficients.keys() - self.ranges.keys():
            raise ValueError("A variable has no range")
        if (self.size_divisor is None) != (self.token_range is None):
            raise ValueError("`size_divisor` and `token_range` go together")

    @property
    def inputs(self) -> list[str]:
        """The variables to give beside the score and the tokens."""
        implied = (QUALITY, SIZE) if self.size_divisor else (QUALITY,)
        return [name for name in self.coefficients if name not in implied]

    def equation(self, variables: Mapping[str, Any]) -> Any:
        """The half-width as the equation gives it, which may be negative. It takes numbers or arrays."""
        return self.constant + self.see + sum(b * variables[name] for name, b in self.coefficients.items())

    def variables(self, query: Query) -> dict[str, float]:
        """The equation's variables. Refuses a size out of range, and any impossible value."""
        self.require_score(query.score)
        found = {**query.variables, QUALITY: query.score}
        if self.token_range and self.size_divisor:
            low, high = self.token_range
            if query.tokens is None:
                raise InputError(
                    f"This model needs the number of {self.size_noun}.", f"Give {low:,.0f} to {high:,.0f}."
                )
            fix = "The equation does not hold there. Fit a default model with `evalsite study`."
            require_within(f"The number of {self.size_noun}", query.tokens, low, high, fix)
            found[SIZE] = query.tokens / self.size_divisor
            if query.targets:
                found.setdefault(DENSITY, query.targets / query.tokens)
        elif SIZE not in found and SIZE in self.coefficients:
            raise InputError(
                "This model takes a size from 0 to 1 in place of tokens.", "Give it as size=0.3."
            )
        for name in self.inputs:
            # What is not known takes the value that gives the widest interval.
            lowest, highest = self.ranges[name]
            found.setdefault(name, highest if self.coefficients[name] > 0 else lowest)
            is_ratio = name == SIZE or name.endswith(("ttr", "share"))
            least = 1 if name == "tags" else 0
            require_within(f"The variable {name}", found[name], least, 1 if is_ratio else 1e6)
        return found

    def predict(self, query: Query) -> Prediction:
        variables = self.variables(query)
        half_width = self.equation(variables)
        if half_width <= 0:
            raise InputError(
                "These values lie outside the model's range: its equation gives no width above zero.",
                f"It was checked on {self.describe_range()}.",
            )
        score = Bounded.on_scale(self.scale, query.score, query.score - half_width, query.score + half_width)
        return Prediction(
            **msgspec.structs.asdict(score),
            half_width=half_width,
            reliable=half_width <= self.tolerance_of(query),
            method=self.method,
            warnings=self.warnings(query),
        )

    def warnings(self, query: Query) -> tuple[str, ...]:
        variables = self.variables(query)
        found = []
        for name in self.inputs:
            if name not in query.variables and not (name == DENSITY and query.targets):
                found.append(
                    f"The variable {name} ({describe(name)}) is missing, so {variables[name]:.4g} is "
                    f"assumed: of the {self._range(name)} that the model knows, it gives the widest interval."
                )
        for name in self._checked:
            lowest, highest = self.ranges[name]
            if not lowest <= variables[name] <= highest:
                stated = f"The {_spoken(name)} is {variables[name]:g}"
                found.append(f"{stated}, but the model was checked on {self._range(name)}.")
        for name in query.variables:
            if name not in self.inputs:
                found.append(f"The model does not use {quote(name)}.")
        return (*found, CAUTION)

    def describe_range(self) -> str:
        ranges = [f"{_spoken(name)} {self._range(name)}" for name in self._checked]
        if self.token_range:
            fewest, most = self.token_range
            ranges.insert(0, f"{fewest:,.0f} to {most:,.0f} {self.size_noun}")
        return ", ".join(ranges)

    @property
    def _checked(self) -> list[str]:
        return [name for name in self.coefficients if name == QUALITY or name in self.inputs]

    def _range(self, name: str) -> str:
        return "{:.4g} to {:.4g}".format(*self.ranges[name])


def _spoken(variable: str) -> str:
    return "score" if variable == QUALITY else variable
