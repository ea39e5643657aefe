"""Tells a system that was fitted to the public part of a gold."""

from collections.abc import Mapping
from typing import Any

from evalsite.reliability.comparison.unshared.logits import newcombe
from evalsite.reports.scores import Bounded


def public_exceeds_hidden(
    public: Mapping[str, Any], hidden: Mapping[str, Any], *, higher_is_better: bool
) -> bool:
    """Whether the public score is the better one by more than chance, from each one's `Score`.

    The parts share no document, so the two arms that face each other add up as independent errors do (MOVER).
    With 95% intervals, that marks one honest system in forty.
    """
    if public["low"] is None or hidden["low"] is None:
        return False
    lead = newcombe(Bounded.read(public), Bounded.read(hidden))
    return bool(lead.low > 0 if higher_is_better else lead.high < 0)
