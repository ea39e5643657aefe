"""A score as results, the database and the REST API hold it, and as people read it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from evalsite.common.scales import Scale

SCORE_HEADER = ("Score", "95% interval", "Reliability")


class Score(TypedDict):
    """A value with its 95% interval."""

    # Null where the score is undefined, as a constant's correlation is.
    value: float | None
    # Null where it has no interval.
    low: float | None
    high: float | None
    reliable: bool
    method: str
    # The size of a corpus that would make the score reliable, where it is not.
    tokens_needed: NotRequired[int]
    # Why it has no value or no interval.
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
    def reliability(self) -> str:
        flag = "reliable" if self.reliable else "not reliable"
        if self.reason:
            return f"{flag}: {self.reason}"
        if self.size_needed:
            return f"{flag}: needs about {self.size_needed}"
        return flag

    @property
    def cells(self) -> tuple[str, str, str]:
        """The cells under `SCORE_HEADER`."""
        return self.value, self.interval, self.reliability
