"""Forward stepwise regression with the drop step, for any kind of fit."""

from collections.abc import Callable, Mapping, Sequence
from typing import Literal

import msgspec

Selection = tuple[str, ...]
# Fits one model for each set of variables, all in one call so that they can share work. For each it gives
# the partial F of every variable, or None where the fit fails.
Fit = Callable[[Sequence[Selection]], Sequence[Mapping[str, float] | None]]


class Step(msgspec.Struct, frozen=True):
    action: Literal["enter", "drop", "stop"]
    variable: str | None
    # The F that a variable needed to enter or to stay.
    threshold: float
    # F to enter of each candidate, None where its fit failed; in a drop step, each F to stay.
    f_values: dict[str, float | None]
    # The variables after this step.
    selected: Selection


def stepwise(
    candidates: Sequence[str], fit: Fit, f_to_enter: float, f_to_stay: float | None = None
) -> tuple[Step, ...]:
    """The steps taken. The last is a stop, and its `selected` is the result."""
    f_to_stay = f_to_enter if f_to_stay is None else f_to_stay
    steps: list[Step] = []
    selected: Selection = ()
    visited = set()
    while True:
        outside = [name for name in candidates if name not in selected]
        enlarged = [(*selected, name) for name in outside]
        fits = dict(zip(outside, fit(enlarged), strict=True)) if outside else {}
        to_enter = {name: found[name] if found else None for name, found in fits.items()}
        best = max(outside, key=lambda name: to_enter[name] or 0.0, default=None)
        inside = fits[best] if best else None
        # Coming back to a selection would start a cycle.
        if best is None or not inside or inside[best] < f_to_enter or frozenset(selected) in visited:
            return (*steps, Step("stop", None, f_to_enter, to_enter, selected))
        visited.add(frozenset(selected))
        selected = (*selected, best)
        steps.append(Step("enter", best, f_to_enter, to_enter, selected))
        while inside and min(inside.values()) < f_to_stay:
            weakest = min(inside, key=inside.__getitem__)
            selected = tuple(name for name in selected if name != weakest)
            steps.append(Step("drop", weakest, f_to_stay, dict(inside), selected))
            inside = fit([selected])[0] if selected else None
