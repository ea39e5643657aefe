"""Ranks, rank ranges and groups, from which systems beat which."""

import msgspec
import numpy as np

from evalsite.common.arrays import Bools, Floats
from evalsite.common.scales import Scale, none_if_nan


class Standing(msgspec.Struct, frozen=True):
    """Ranks and groups count from 1."""

    # None where the score is undefined.
    value: float | None
    rank: int
    best_rank: int
    worst_rank: int
    # Every system of a group beats every system of the later groups.
    group: int


def rank_systems(scale: Scale, values: Floats, beats: Bools, told_apart: Bools) -> list[Standing]:
    """`beats` gives the groups, and is read only from the better system to the worse.

    A row of `told_apart` has the systems that bound that system's range.
    """
    merit = np.array([scale.merit(value) for value in values])
    is_behind = merit > merit[:, None]
    ranks = 1 + is_behind.sum(axis=1)
    best_ranks = 1 + (told_apart & is_behind).sum(axis=1)
    worst_ranks = len(merit) - (told_apart & is_behind.T).sum(axis=1)
    places = np.column_stack([ranks, best_ranks, worst_ranks, _groups(merit, beats & is_behind.T)]).tolist()
    shown = map(none_if_nan, values.tolist())
    return [Standing(value, *place) for value, place in zip(shown, places, strict=True)]


def told_apart_by_row(p_values: Floats, level: float) -> Bools:
    """Holm's steps over each row's own pairs (Mogstad et al. 2024). NaN marks a pair without a test."""
    in_order = np.sort(p_values, axis=1)
    remaining = np.isfinite(p_values).sum(axis=1, keepdims=True) - np.arange(p_values.shape[1])
    passed = np.logical_and.accumulate(in_order * remaining < level, axis=1)
    largest = np.where(passed, in_order, -1).max(axis=1, keepdims=True, initial=-1)
    return p_values <= largest


def _groups(merit: Floats, beats: Bools) -> np.ndarray:
    order = np.argsort(-merit, kind="stable")
    group = np.zeros(len(merit), int)
    number = 0
    # The last place that some system so far does not beat.
    reach = -1
    for place, system in enumerate(order.tolist()):
        if place > reach:
            number += 1
        group[system] = number
        reach = max(reach, int(np.flatnonzero(~beats[system, order])[-1]))
    return group
