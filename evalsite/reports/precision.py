"""Says once, for a whole table of scores, how precise the test set is and what it would take."""

import statistics
from collections.abc import Iterable, Mapping
from typing import Any

from evalsite.common.scales import Scale


def describe_precision(
    scores: Iterable[Mapping[str, Any]], scale: Scale, size_noun: str, tolerance: float | None
) -> str:
    """Empty where no score has an interval."""
    measured = [score for score in scores if score["low"] is not None]
    if not measured:
        return ""
    typical = statistics.median((score["high"] - score["low"]) / 2 for score in measured)
    precision = f"This test set measures a typical score to ±{scale.display(typical)}."
    limit = f"±{scale.display_tolerance(tolerance)}"
    reliable = sum(score["reliable"] for score in measured)
    if reliable == len(measured):
        return f"{precision} Every score is reliable: known to within {limit}."
    verdict = f"A reliable score is one known to within {limit}"
    if reliable:
        verdict += f", as {reliable} of these {len(measured)} {'is' if reliable == 1 else 'are'}"
    needed = max(score.get("tokens_needed") or 0 for score in measured)
    if needed:
        verdict += f". For all to be, the gold would need about {needed:,} {size_noun}"
    return f"{precision} {verdict}. That is a limit of the test set, and no fault of the systems."
