"""What every model that travels has in common: what one asks of it, and what it answers."""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec.structs import force_setattr

from evalsite.common.errors import InputError, quote
from evalsite.common.scales import RATE_PER_PAGE, Scale, scale_of_kind
from evalsite.common.user_values import Typed, read_count, read_on_scale, read_score
from evalsite.reports.scores import Estimate
from evalsite.scoring.metrics import Metric

FORMAT_VERSION = 1
# Far past any corpus, and small enough that no formula overflows.
LARGEST = 1e12
Figure = Annotated[float, msgspec.Meta(ge=-LARGEST, le=LARGEST)]
Size = Annotated[float, msgspec.Meta(ge=1, le=LARGEST)]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_SIZES = {"tokens": "The size", "targets": "The number of targets", "documents": "The number of documents"}


class Query(msgspec.Struct, frozen=True):
    """An evaluation, described by its figures alone."""

    score: float
    tokens: float | None = None
    targets: float | None = None
    documents: float | None = None
    # Further variables by name, such as `ttr`.
    variables: Mapping[str, float] = {}
    tolerance: float | None = None

    def __post_init__(self) -> None:
        # A caller's NumPy numbers would reach the results, which JSON could then not hold.
        force_setattr(self, "score", float(self.score))
        force_setattr(self, "variables", {name: float(value) for name, value in self.variables.items()})
        for name, what in _SIZES.items():
            if (size := getattr(self, name)) is not None:
                force_setattr(self, name, float(size))
                require_within(what, float(size), 1, LARGEST)
        for name, value in self.variables.items():
            require_within(f"The variable {quote(name)}", value, -LARGEST, LARGEST)


class Prediction(Estimate, frozen=True, kw_only=True):
    """The estimate that a model gives for a bare score."""

    # An equation's own stays whole where the scale's range cuts the interval short.
    half_width: float
    warnings: tuple[str, ...]


class ModelFile(msgspec.Struct, frozen=True, kw_only=True, tag_field="type"):
    """It holds figures and the names of a technology, a metric and variables: no text of any corpus."""

    format: int
    technology: Name
    metric: Name
    metric_title: Name
    # What its `tokens` count.
    size_noun: Name = "tokens"
    # None where the options behind the scores are not known.
    signature: Annotated[str, msgspec.Meta(max_length=2_000)] | None = None
    # A file that states no scale is a proportion's, between these bounds, or that of a rate for each page.
    stated_scale: Scale | None = msgspec.field(default=None, name="scale")
    kind: Name = "share"
    score_bounds: tuple[Figure, Figure] = (0.0, 1.0)
    # The metric's usual one. None where that is relative to the score.
    tolerance: Annotated[float, msgspec.Meta(gt=0, le=LARGEST)] | None = 0.01

    def __post_init__(self) -> None:
        if not self.score_bounds[1] - self.score_bounds[0] >= 1 / LARGEST:
            raise ValueError("`score_bounds` must rise")
        if self.stated_scale is None and self.kind not in ("share", "rate"):
            raise ValueError("`scale` is missing")

    @property
    def scale(self) -> Scale:
        return self.stated_scale or scale_of_kind(self.kind, self.score_bounds)

    def read_query(
        self,
        score: Typed,
        *,
        tokens: Typed | None = None,
        targets: Typed | None = None,
        documents: Typed | None = None,
        tolerance: Typed | None = None,
        variables: Mapping[str, float] | None = None,
    ) -> Query:
        """From figures that may still be text, as a person typed them."""
        if isinstance(score, str):
            score = read_score(score, self.metric_title, self.scale)
        if isinstance(tokens, str):
            tokens = read_count(tokens, self.size_noun)
        if isinstance(targets, str):
            targets = read_count(targets, "targets", whole=not self.scale.is_like(RATE_PER_PAGE))
        if isinstance(documents, str):
            documents = read_count(documents, "documents")
        if isinstance(tolerance, str):
            tolerance = usable_tolerance(tolerance, self.scale)
        return Query(score, tokens, targets, documents, variables or {}, tolerance)

    def require_score(self, score: float) -> None:
        low, high = self.scale.bounds
        fix = f"Write it as a fraction: {score / 100:g}." if high == 1 and 1 < score <= 100 else ""
        require_within("The score", score, max(low, -LARGEST), min(high, LARGEST), fix)
        if score == low and not self.scale.has_own_variance:
            raise InputError("A score of zero says nothing of its own spread.", "Give another score.")

    def tolerance_of(self, query: Query) -> float:
        if query.tolerance is not None:
            return usable_tolerance(query.tolerance, self.scale)
        return self.tolerance or self.scale.tolerance_at(query.score)

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def require_within(what: str, value: float, low: float, high: float, fix: str = "") -> None:
    if not low <= value <= high:
        cause = f"{what} is {value:,.13g}, outside the range {low:,.13g} to {high:,.13g}."
        raise InputError(cause, fix or "Give a value in that range.")


def usable_tolerance(tolerance: Typed, scale: Scale) -> float:
    if isinstance(tolerance, str):
        tolerance = read_on_scale(tolerance, "tolerance", scale)
    fix = "Write it as a fraction: one point is 0.01." if scale.percent else ""
    require_within("The tolerance", tolerance, *scale.tolerance_range, fix)
    return float(tolerance)


def tolerance_for(metric: Metric, asked: Typed | None) -> float | None:
    """None where the metric's relative tolerance holds."""
    return metric.tolerance if asked is None else usable_tolerance(asked, metric.scale)


def model_header(technology: str, metric: Metric, signature: str | None) -> dict[str, Any]:
    """The fields of `ModelFile`."""
    return {
        "format": FORMAT_VERSION,
        "technology": technology,
        "metric": metric.key,
        "metric_title": metric.title,
        "signature": signature,
        "stated_scale": metric.scale,
        "kind": metric.scale.kind,
        "score_bounds": metric.scale.bounds if metric.scale.is_bounded else (0.0, 1.0),
        "tolerance": metric.tolerance,
    }
