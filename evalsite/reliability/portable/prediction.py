"""What every model that travels has in common: what one asks of it, and what it answers."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.common.user_values import read_variables
from evalsite.scoring.metrics import Metric

FORMAT_VERSION = 1
# Far past any corpus, and small enough that no formula overflows.
LARGEST = 1e12
Figure = Annotated[float, msgspec.Meta(ge=-LARGEST, le=LARGEST)]
Size = Annotated[float, msgspec.Meta(ge=1, le=LARGEST)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]


@dataclass(frozen=True)
class Query:
    """An evaluation, described by its figures alone."""

    score: float
    tokens: float | None = None
    targets: float | None = None
    documents: float | None = None
    # Further variables by name, such as `ttr`.
    variables: Mapping[str, float] = field(default_factory=dict)
    tolerance: float | None = None

    @classmethod
    def of(
        cls,
        score: float,
        tokens: float | None = None,
        targets: float | None = None,
        documents: float | None = None,
        variables: Mapping[str, float] | None = None,
        tolerance: float | None = None,
    ) -> "Query":
        """From a caller's numbers. NumPy's would reach the results, which JSON could then not hold."""
        tokens, targets, documents = (None if n is None else float(n) for n in (tokens, targets, documents))
        plain = {name: float(value) for name, value in (variables or {}).items()}
        return cls(float(score), tokens, targets, documents, plain, tolerance)

    def __post_init__(self) -> None:
        for name in ("tokens", "targets", "documents"):
            if (size := getattr(self, name)) is not None:
                require_within(f"The number of {name}", size, 1, LARGEST)
        for name, value in self.variables.items():
            require_within(f"The variable {quote(name)}", value, -LARGEST, LARGEST)


class Prediction(msgspec.Struct, frozen=True):
    value: float
    low: float
    high: float
    half_width: float
    reliable: bool
    method: str
    warnings: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return {**msgspec.structs.asdict(self), "warnings": list(self.warnings)}


class ModelFile(msgspec.Struct, frozen=True, kw_only=True, tag_field="type"):
    """It holds figures and the names of a technology, a metric and variables: no text of any corpus."""

    format: int
    technology: Name
    metric: Name
    metric_title: Name
    # None where the options behind the scores are not known.
    signature: Annotated[str, msgspec.Meta(max_length=2_000)] | None = None
    kind: Literal["share", "rate"] = "share"
    # Of a score. Only the lower one holds for a rate.
    score_bounds: tuple[Figure, Figure] = (0.0, 1.0)
    # The metric's usual one.
    tolerance: Annotated[float, msgspec.Meta(gt=0, le=LARGEST)] = 0.01

    @property
    def bounds(self) -> tuple[float, float]:
        return (0.0, math.inf) if self.kind == "rate" else self.score_bounds

    def require_score(self, score: float) -> None:
        low, high = self.bounds
        fix = f"Write it as a fraction: {score / 100:g}." if high == 1 and 1 < score <= 100 else ""
        require_within("The score", score, low, min(high, LARGEST), fix)

    def tolerance_of(self, query: Query) -> float:
        return usable_tolerance(self.tolerance if query.tolerance is None else query.tolerance, self.kind)

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def require_within(what: str, value: float, low: float, high: float, fix: str = "") -> None:
    if not low <= value <= high:
        cause = f"{what} is {value:,.13g}, outside the range {low:,.13g} to {high:,.13g}."
        raise InputError(cause, fix or "Give a value in that range.")


def usable_tolerance(tolerance: float, kind: str) -> float:
    """Whoever asks for a share to within 1 means one point."""
    is_rate = kind == "rate"
    fix = "" if is_rate else "Write it as a fraction: one point is 0.01."
    require_within("The tolerance", tolerance, 1e-6, 1e6 if is_rate else 0.4, fix)
    return float(tolerance)


def tolerance_for(metric: Metric, asked: float | None) -> float:
    return metric.tolerance if asked is None else usable_tolerance(asked, metric.kind)


def parse_variables(pairs: Iterable[str]) -> dict[str, float]:
    """From texts such as `tags=4`."""
    return read_variables(" ".join(pairs))


def model_header(technology: str, metric: Metric, signature: str | None) -> dict[str, Any]:
    """The fields of `ModelFile`."""
    return {
        "format": FORMAT_VERSION,
        "technology": technology,
        "metric": metric.key,
        "metric_title": metric.title,
        "signature": signature,
        "kind": metric.kind,
        "score_bounds": (0.0, 1.0) if metric.kind == "rate" else metric.bounds,
        "tolerance": metric.tolerance,
    }
