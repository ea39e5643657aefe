"""Tells a system that was fitted to the public part of a gold."""

import math
from collections.abc import Mapping
from typing import Any


def public_exceeds_hidden(
    public: Mapping[str, Any], hidden: Mapping[str, Any], *, higher_is_better: bool
) -> bool:
    """Whether the public score is the better one by more than chance, from each `Estimate.to_dict()`.

    The parts share no document, so the two arms that face each other add up as independent errors do (MOVER).
    With 95% intervals, that marks one honest system in forty.
    """
    if public["value"] is None or hidden["value"] is None:
        return False
    upper, lower = (public, hidden) if higher_is_better else (hidden, public)
    chance = math.hypot(upper["value"] - upper["low"], lower["high"] - lower["value"])
    return bool(upper["value"] - lower["value"] > chance)
