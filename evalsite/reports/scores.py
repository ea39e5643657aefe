"""A score with its interval: as it is worked out, as JSON holds it, and as people read it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NotRequired, Self, TypedDict

import msgspec

from evalsite.common.json_form import json_form
from evalsite.common.scales import Scale

if TYPE_CHECKING:
    _FloatOrNull = float
else:
    # Null is accepted in JSON, and becomes NaN at once.
    _FloatOrNull = float | None


class Bounded(msgspec.Struct, frozen=True, omit_defaults=True):
    """A score with the ends of its 95% interval. What it lacks is NaN here, and null in JSON."""

    value: _FloatOrNull
    low: _FloatOrNull
    high: _FloatOrNull
    # Of the t quantile within the arms, where that is known.
    df: float | None = None

    def __post_init__(self) -> None:
        for name in ("value", "low", "high"):
            if getattr(self, name) is None:
                msgspec.structs.force_setattr(self, name, math.nan)

    @staticmethod
    def on_scale(scale: Scale, value: float, low: float, high: float) -> "Bounded":
        """Every score's interval is finished here: it stays in the scale's range, and holds the score."""
        lowest, highest = scale.bounds
        return Bounded(value, min(max(low, lowest), value), max(min(high, highest), value))

    @classmethod
    def read(cls, score: Mapping[str, Any]) -> Self:
        """From its JSON."""
        return msgspec.convert(score, cls)

    @property
    def interval(self) -> tuple[float, float] | None:
        if math.isnan(self.half_width):
            return None
        return self.low, self.high

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


class Estimate(Bounded, frozen=True, kw_only=True):
    """A score as users get it: with its interval, its reliability flag, and where these came from."""

    reliable: bool
    method: str
    # The size of a whole gold that would make the score reliable. None if it is, or if it has no targets.
    tokens_needed: int | None = None
    # Why it has no value or no interval.
    reason: str | None = None

    def to_dict(self) -> "Score":
        """Only the fields of `Score`: a subclass's own could give away the counts behind it."""
        return msgspec.convert(json_form(self), Score)


class Score(TypedDict):
    """The JSON of an `Estimate`, as results, the database and the REST API hold it."""

    value: float | None
    low: float | None
    high: float | None
    reliable: bool
    method: str
    tokens_needed: NotRequired[int]
    reason: NotRequired[str]


@dataclass(frozen=True)
class ShownScore:
    """A score in words, for the command, the pages and LaTeX alike."""

    value: str
    low: str
    high: str
    half_width: str
    reliable: bool
    size_needed: str
    # Why it has no interval, or no value.
    reason: str = ""

    @classmethod
    def of(
        cls, score: Mapping[str, Any], scale: Scale, size_noun: str = "tokens", tolerance: float | None = None
    ) -> "ShownScore":
        value = scale.display_score(score["value"])
        if score["low"] is None:
            return cls(value, "", "", "", False, "", score["reason"])
        half_width = scale.display((score["high"] - score["low"]) / 2)
        if not score["reliable"] and half_width == scale.display_tolerance(tolerance):
            # Rounded up, or it would seem to lie within the tolerance.
            decimals = len(half_width.partition(".")[2])
            half_width = f"{float(half_width) + 10**-decimals:.{decimals}f}"
        needed = score.get("tokens_needed")
        return cls(
            value=value,
            low=scale.display(score["low"]),
            high=scale.display(score["high"]),
            half_width=half_width,
            reliable=score["reliable"],
            size_needed=f"{needed:,} {size_noun}" if needed else "",
        )

    @property
    def interval(self) -> str:
        return f"{self.low} to {self.high}" if self.low else "none"

    @property
    def bounds(self) -> str:
        """The interval where there is little room."""
        if self.reason:
            return "no interval"
        # A dash would run into a minus sign.
        return self.interval if self.low.startswith("-") else f"{self.low}–{self.high}"

    @property
    def bracketed(self) -> str:
        """The interval as papers write it."""
        return f"[{self.low}, {self.high}]" if self.low else ""

    @property
    def reliability(self) -> str:
        flag = "reliable" if self.reliable else "not reliable"
        if self.reason:
            return f"{flag}: {self.reason}"
        if self.size_needed:
            return f"{flag}: needs about {self.size_needed}"
        return flag

    @property
    def cells(self) -> tuple[str, str, str]:
        """The cells under `tables.SCORE_COLUMNS`."""
        return self.value, self.interval, self.reliability
