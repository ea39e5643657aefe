"""The scales that scores lie on. Each owns its range, direction, unit, display, tolerance and interval.

A scale is a few plain values, so it travels in JSON, and showing a score needs no NumPy. In the formulas,
q is a score as `scaled` gives it.
"""

import math
from typing import Annotated, Any, ClassVar, Literal

import msgspec

ONE_POINT = 0.01
# As one point is of a proportion's largest standard deviation, which is a half.
RELATIVE_TOLERANCE = 0.02
UNDEFINED = "undefined"
_NEAR_ZERO = 1e-12
# Keeps a bound finite however wide its interval is.
_LARGEST_LOG = 50.0
_SIGNIFICANT_DIGITS = 4
HOSTED_DECIMALS = 4


class _Scale(msgspec.Struct, frozen=True, kw_only=True, tag_field="kind"):
    """What all scales share. Its formulas are those of a number without bounds."""

    higher_is_better: bool = True
    # Whether 0.083 shows as 8.30.
    percent: bool = False
    # What follows a figure in a sentence, such as "a page".
    unit: Annotated[str, msgspec.Meta(max_length=50)] = ""
    # The largest half-width of a reliable score. None leaves it to `default_tolerance`.
    tolerance: Annotated[float, msgspec.Meta(gt=0)] | None = None
    # What a relative tolerance is a share of. A metric that states the gold's spread sets this.
    relative_to: Literal["the score", "the gold's spread"] = "the score"

    # None shows as many as four significant digits take.
    decimals: ClassVar[int | None] = 2

    @property
    def kind(self) -> str:
        return str(self.__struct_config__.tag)

    def is_like(self, other: "Scale") -> bool:
        """Whether one tolerance, or a mean, makes sense for scores on both."""
        return (self.kind, self.percent, self.unit) == (other.kind, other.percent, other.unit)

    # Range and direction

    @property
    def bounds(self) -> tuple[float, float]:
        return -math.inf, math.inf

    @property
    def largest_difference(self) -> float:
        lowest, highest = self.bounds
        return highest - lowest

    @property
    def is_bounded(self) -> bool:
        return math.isfinite(self.largest_difference)

    def merit(self, value: float | None) -> float:
        """Larger for a better score. An undefined score comes after all others."""
        if value is None or math.isnan(value):
            return -math.inf
        return value if self.higher_is_better else -value

    # Display

    @property
    def factor(self) -> int:
        return 100 if self.percent else 1

    @property
    def difference_unit(self) -> str:
        return self.unit or ("points" if self.percent else "")

    def display(self, value: float | None) -> str:
        """A score, a bound or a difference, without its unit."""
        if value is None or math.isnan(value):
            return UNDEFINED
        shown = value * self.factor
        return f"{shown:.{self._decimals_for(shown)}f}"

    def display_score(self, value: float | None) -> str:
        """A score beside its metric's title, which tells the unit of most."""
        return self.display(value)

    def display_with_unit(self, value: float | None) -> str:
        text = self.display(value)
        if text == UNDEFINED:
            return text
        if self.percent:
            text += "%"
        return f"{text} {self.unit}".strip()

    def display_width(self, width: float) -> str:
        """A width or a difference, with more decimals where the usual ones would hide it."""
        shown = width * self.factor
        if 0 < shown < 10 ** (1 - self._decimals_for(shown)):
            return f"{shown:.2g}"
        return self.display(width)

    def display_width_with_unit(self, width: float) -> str:
        return f"{self.display_width(width)} {self.difference_unit}".strip()

    def axis_title(self, measure: str) -> str:
        """For an axis of widths or differences."""
        return f"{measure} ({self.difference_unit})" if self.difference_unit else measure

    def rounded(self, value: float) -> float:
        """As a hosted task gives a figure out. More digits would give away the counts behind it."""
        return round(value, HOSTED_DECIMALS if self.decimals else _significant_decimals(value))

    def _decimals_for(self, shown: float) -> int:
        return self.decimals or _significant_decimals(shown)

    # Tolerance

    @property
    def default_tolerance(self) -> float | None:
        """None where it is relative, so that rescaling the data changes no flag."""
        if self.tolerance is None and self.percent:
            return ONE_POINT
        return self.tolerance

    @property
    def tolerance_range(self) -> tuple[float, float]:
        """What a user may ask for. Whoever asks for a percentage to within 1 means one point."""
        return (1e-6, 0.4) if self.percent else (1e-12, 1e12)

    def tolerance_at(self, size: float) -> float:
        """The default tolerance. `size` is the score or the gold's spread, as `relative_to` says."""
        return self.default_tolerance or RELATIVE_TOLERANCE * abs(size)

    def display_tolerance(self, tolerance: float | None) -> str:
        if tolerance is None:
            return f"{RELATIVE_TOLERANCE:.0%} of {self.relative_to}"
        return self.display(tolerance)

    # Intervals

    @property
    def counts_events(self) -> bool:
        """Whether a score is whole events over targets, so that a few of them say little of its variance."""
        return False

    @property
    def has_own_variance(self) -> bool:
        """Whether a score by itself says how much independent targets would make it vary."""
        return self.is_bounded or self.counts_events

    @property
    def span(self) -> float:
        """The step in a score that is one in q."""
        return self.largest_difference if self.is_bounded else 1.0

    @property
    def _origin(self) -> float:
        lowest = self.bounds[0]
        return lowest if math.isfinite(lowest) else 0.0

    def scaled(self, value: Any) -> Any:
        return (value - self._origin) / self.span

    def unscaled(self, q: Any) -> Any:
        return self._origin + q * self.span

    def clamped(self, q: float) -> float:
        lowest, highest = map(self.scaled, self.bounds)
        return min(max(q, lowest), highest)

    def rarer_outcome(self, q: float, parts: Any) -> Any:
        """The share of hits in some parts of the data, or of misses where `q` makes these the rarer."""
        return 1 - parts if self.is_bounded and q >= 0.5 else parts

    @property
    def quality_name(self) -> str:
        return "metric's own"

    def quality(self, q: Any) -> Any:
        """q on the scale on which corpora differ by about a constant."""
        return q

    def from_quality(self, quality: Any) -> Any:
        return quality

    def unit_variance(self, q: Any) -> Any:
        """The variance of q on one independent target, or else what that is proportional to."""
        return q * 0 + 1.0

    def describe_variance(self, target_noun: str) -> str:
        return f"1 / {target_noun}"

    def interval(self, q: float, doubt: float) -> tuple[float, float]:
        """The bounds of q. `doubt` is the squared t quantile over the effective number of targets."""
        arm = math.sqrt(doubt)
        return q - arm, q + arm

    def precision_for(self, q: float, half_width: float) -> float:
        """One over the `doubt` at which `interval` has this half-width."""
        return 1 / half_width**2

    def reach(self, q: float, bounds: Any) -> Any:
        """The root of the `doubt` at which `interval` would end at each of these bounds."""
        import numpy as np

        # Wilson's bound lies t standard errors from q, with the standard error taken at the bound.
        variances = np.maximum(self.unit_variance(bounds), self.unit_variance(q) / 100)
        return np.abs(bounds - q) / np.sqrt(variances)


class _Bounded(_Scale, frozen=True, kw_only=True):
    """Scaled to lie from 0 to 1, with Wilson's interval."""

    @property
    def default_tolerance(self) -> float:
        return self.tolerance or ONE_POINT * max(self.bounds[1], 1)

    @property
    def tolerance_range(self) -> tuple[float, float]:
        return 1e-6, 0.4 * max(self.bounds[1], 1)

    @property
    def quality_name(self) -> str:
        return "logit"

    def quality(self, q: Any) -> Any:
        import numpy as np

        return np.log(np.maximum(q, _NEAR_ZERO) / np.maximum(1 - q, _NEAR_ZERO))

    def from_quality(self, quality: Any) -> Any:
        import numpy as np

        return 1 / (1 + np.exp(np.minimum(-quality, _LARGEST_LOG)))

    def unit_variance(self, q: Any) -> Any:
        return q * (1 - q)

    def describe_variance(self, target_noun: str) -> str:
        return f"q(1 − q) / {target_noun}"

    def interval(self, q: float, doubt: float) -> tuple[float, float]:
        centre = q + doubt / 2
        arm = math.sqrt(doubt * self.unit_variance(q) + doubt * doubt / 4)
        return max((centre - arm) / (1 + doubt), 0.0), min((centre + arm) / (1 + doubt), 1.0)

    def precision_for(self, q: float, half_width: float) -> float:
        squared = half_width * half_width
        linear = self.unit_variance(q) - 2 * squared
        root = math.sqrt(max(linear**2 + 4 * (0.25 - squared) * squared, 0))
        return (linear + root) / (2 * squared)


class _FromZero(_Scale, frozen=True, kw_only=True):
    """Zero or more. Corpora differ by a factor."""

    higher_is_better: bool = False

    @property
    def bounds(self) -> tuple[float, float]:
        return 0.0, math.inf

    @property
    def quality_name(self) -> str:
        return "log"

    def quality(self, q: Any) -> Any:
        import numpy as np

        return np.log(np.maximum(q, _NEAR_ZERO))

    def from_quality(self, quality: Any) -> Any:
        import numpy as np

        return np.exp(np.minimum(quality, _LARGEST_LOG))


class Proportion(_Bounded, frozen=True, kw_only=True, tag="share"):
    """A part of a whole, such as accuracy or F1."""

    percent: bool = True
    lowest: float = 0.0
    highest: float = 1.0
    # False for a score that is not a count of hits: AUC, or a mean of fractions such as nDCG.
    counted: bool = True

    def __post_init__(self) -> None:
        if not _NEAR_ZERO <= self.highest - self.lowest < math.inf:
            raise ValueError("`highest` must lie above `lowest`")

    @property
    def bounds(self) -> tuple[float, float]:
        return self.lowest, self.highest

    @property
    def counts_events(self) -> bool:
        return self.counted


class Correlation(_Bounded, frozen=True, kw_only=True, tag="correlation"):
    """From -1 to 1, such as Pearson's r, MCC or kappa. Wilson's interval is symmetric in Fisher's z here."""

    decimals = 3

    @property
    def bounds(self) -> tuple[float, float]:
        return -1.0, 1.0


class Rate(_FromZero, frozen=True, kw_only=True, tag="rate"):
    """Events for each target, with no upper bound, such as WER or false flags for each page."""

    percent: bool = True

    def display_score(self, value: float | None) -> str:
        """With its sign, since a rate of 8.3 could as well be so many events for each target."""
        return self.display_with_unit(value) if self.percent else self.display(value)

    @property
    def counts_events(self) -> bool:
        return True

    def unit_variance(self, q: Any) -> Any:
        return q

    def describe_variance(self, target_noun: str) -> str:
        return f"rate / {target_noun}"

    def interval(self, q: float, doubt: float) -> tuple[float, float]:
        """The Poisson form of Wilson's interval."""
        centre = q + doubt / 2
        arm = math.sqrt(doubt * q + doubt * doubt / 4)
        return max(centre - arm, 0.0), centre + arm

    def precision_for(self, q: float, half_width: float) -> float:
        squared = half_width * half_width
        return (q + math.sqrt(q * q + squared)) / (2 * squared)


class Loss(_FromZero, frozen=True, kw_only=True, tag="loss"):
    """A real number that is never negative, such as RMSE or log loss. Its interval is on the log scale."""

    decimals = None

    def unit_variance(self, q: Any) -> Any:
        return q * q

    def describe_variance(self, target_noun: str) -> str:
        return f"score² / {target_noun}"

    def interval(self, q: float, doubt: float) -> tuple[float, float]:
        factor = math.exp(min(math.sqrt(doubt), _LARGEST_LOG))
        return q / factor, q * factor

    def precision_for(self, q: float, half_width: float) -> float:
        return 1 / math.asinh(half_width / q) ** 2

    def reach(self, q: float, bounds: Any) -> Any:
        import numpy as np

        return np.abs(np.log(bounds / q))


class RealNumber(_Scale, frozen=True, kw_only=True, tag="real"):
    """Any number, in any unit."""

    decimals = None


Scale = Proportion | Rate | Correlation | Loss | RealNumber
PROPORTION = Proportion()
# With the tolerance of Eiselen (2013).
RATE_PER_PAGE = Rate(percent=False, unit="a page", tolerance=0.5)


def read_scale(description: object) -> Scale:
    """A scale from its JSON."""
    return msgspec.convert(description, Scale)


def scale_of_kind(kind: str | None, bounds: tuple[float, float] = (0.0, 1.0)) -> Scale:
    """The scale of a stored model or study that names only its kind."""
    if kind == "rate":
        return RATE_PER_PAGE
    return Proportion(lowest=bounds[0], highest=bounds[1])


def none_if_nan(value: float | None) -> float | None:
    """An undefined figure is NaN in sums and arrays, and null in JSON."""
    return None if value is None or math.isnan(value) else value


def _significant_decimals(shown: float) -> int:
    if not shown or not math.isfinite(shown):
        return 0
    whole_digits = math.floor(math.log10(abs(shown))) + 1
    return max(_SIGNIFICANT_DIGITS - whole_digits, 0)
