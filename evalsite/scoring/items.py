"""Columns that keep each item's value, for metrics that are not functions of sums.

Where a count adds up to a number, items add up to a set of items. So a unit, a domain or a jackknife sample
is made by the same steps for every metric.
"""

import hashlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from evalsite.common.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Items:
    """A number, or an array of numbers, for each item. By default, each sentence is one item."""

    values: np.ndarray
    # Each item's sentence, where a sentence may have several items or none.
    sentence: Ints | None = None
    # Scores that were worked out elsewhere, by `subset_key`. The values are then the sentences' numbers.
    known_scores: Mapping[str, float] | None = None
    # Why those that an interval needs are not among them.
    reason: str | None = None

    @classmethod
    def scored_elsewhere(
        cls, sentences: int, subsets: Sequence[Ints], scores: Sequence[float], reason: str | None = None
    ) -> "Items":
        """The column of a scorer that gave these scores on these subsets of the sentences."""
        known = {
            subset_key(subset): float(score)
            for subset, score in zip(subsets, scores, strict=True)
            if math.isfinite(score)
        }
        return cls(np.arange(sentences), known_scores=known, reason=reason)

    def part(self, kept: Bools) -> "Items":
        """The items of the kept sentences, which are numbered anew."""
        if self.sentence is None:
            return replace(self, values=self.values[kept])
        inside = kept[self.sentence]
        new_number = np.cumsum(kept) - 1
        return replace(self, values=self.values[inside], sentence=new_number[self.sentence[inside]])

    def sum_by(self, group: Ints, groups: int) -> "ItemSets":
        """The set of items of each group of sentences. Group -1 is left out."""
        group_of_item = group if self.sentence is None else group[self.sentence]
        return _SingleGroups(GroupedItems(self, group_of_item, groups), np.arange(groups))

    def total(self, sentences: int) -> "ItemSets":
        return self.sum_by(np.zeros(sentences, np.intp), 1)[0]


@dataclass(frozen=True, eq=False)
class GroupedItems:
    """Items with the group of each, shared by all the sets that are made of these groups."""

    items: Items
    group: Ints
    groups: int
    # By metric and set. An interval, the model and a comparison ask for the same sets.
    remembered_scores: dict[tuple[object, bytes], float] = field(default_factory=dict)

    def sum(self, amounts: Floats | None = None) -> Floats:
        """Of each group: the sum of an amount for each item, or else the number of items."""
        return np.bincount(self.group + 1, amounts, minlength=self.groups + 1)[1:].astype(np.float64)

    @cached_property
    def sizes(self) -> Floats:
        return self.sum()

    def members(self, weights: Floats) -> Ints:
        """The positions of a set's items. A resample may hold an item several times."""
        # The last place is that of group -1.
        copies = np.append(np.rint(weights), [0]).astype(np.intp)
        if copies.max() <= 1:
            return np.flatnonzero((copies != 0).take(self.group))
        return np.repeat(np.arange(len(self.group)), copies[self.group])


class ItemSets:
    """An array of sets of items, which can be indexed, added and subtracted as an array of sums can."""

    # NumPy then leaves `matrix @ sets` to `__rmatmul__`.
    __array_ufunc__ = None

    def __init__(self, grouped: GroupedItems, weights: Floats) -> None:
        self.grouped = grouped
        # The last axis says how often a set holds each group.
        self.weights = weights

    @property
    def shape(self) -> tuple[int, ...]:
        return self.weights.shape[:-1]

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> "ItemSets":
        return ItemSets(self.grouped, self.weights[index])

    def __add__(self, other: "ItemSets") -> "ItemSets":
        return ItemSets(self.grouped, self.weights + other.weights)

    def __sub__(self, other: "ItemSets") -> "ItemSets":
        return ItemSets(self.grouped, self.weights - other.weights)

    def __rmatmul__(self, weights: Floats) -> "ItemSets":
        return ItemSets(self.grouped, weights @ self.weights)

    def sum(self, axis: int) -> "ItemSets":
        return ItemSets(self.grouped, self.weights.sum(axis=axis))

    def sum_runs(self, size: int) -> "ItemSets":
        """The sum of each `size` sets in turn. The last may be of fewer."""
        sums = [self.weights[start : start + size].sum(axis=0) for start in range(0, len(self), size)]
        return ItemSets(self.grouped, np.stack(sums))

    def each(self) -> Iterator[Floats]:
        """The weights of each set in turn."""
        return iter(self.weights.reshape(-1, self.grouped.groups))

    def names(self) -> list[bytes]:
        """A short name for each set in turn, under which its scores are remembered."""
        rows = self.weights.reshape(-1, self.grouped.groups)
        is_held = rows == 1
        if (is_held | (rows == 0)).all():
            return [row.tobytes() for row in np.packbits(is_held, axis=1)]
        return [hashlib.sha256(row.astype(np.float32).tobytes()).digest() for row in rows]

    def item_counts(self) -> Floats:
        return self._sum_of(self.grouped.sizes)

    def digests(self) -> Floats:
        """A number for each set, which two systems share only if their items in it have the same values."""
        known = self.grouped.items.known_scores
        if known is not None:
            # Such systems count as alike only if all their scores are.
            return self.item_counts() * sum(known.values())
        values = self.grouped.items.values
        noise = np.random.default_rng(0).random(values.shape)
        by_item = (values * noise).sum(axis=tuple(range(1, values.ndim)))
        return self._sum_of(self.grouped.sum(by_item))

    def _sum_of(self, by_group: Floats) -> Floats:
        return self.weights @ by_group


class _SingleGroups(ItemSets):
    """Sets of one group each, such as documents. Their weights, a million for 1,000, are seldom needed."""

    def __init__(self, grouped: GroupedItems, group: Ints) -> None:
        self.grouped = grouped
        self._group = group

    @property
    def weights(self) -> Floats:  # type: ignore[override]
        return self.sum_runs(1).weights

    @property
    def shape(self) -> tuple[int, ...]:
        return self._group.shape

    def __getitem__(self, index: Any) -> ItemSets:
        chosen = self._group[index]
        if chosen.ndim == 1:
            return _SingleGroups(self.grouped, chosen)
        return super().__getitem__(index)

    def __rmatmul__(self, weights: Floats) -> ItemSets:
        if np.array_equal(self._group, np.arange(self.grouped.groups)):
            return ItemSets(self.grouped, np.asarray(weights, np.float64))
        return super().__rmatmul__(weights)

    def sum(self, axis: int) -> ItemSets:
        return self.sum_runs(max(len(self), 1)).sum(axis)

    def sum_runs(self, size: int) -> ItemSets:
        # Half the bytes to copy, and sums of ones stay exact.
        weights: Any = np.zeros((-(-len(self) // size), self.grouped.groups), np.float32)
        np.add.at(weights, (np.arange(len(self)) // size, self._group), 1)
        return ItemSets(self.grouped, weights)

    def _sum_of(self, by_group: Floats) -> Floats:
        return by_group[self._group]


def subset_key(sentences: Ints) -> str:
    return hashlib.sha256(np.sort(sentences).astype("<i8").tobytes()).hexdigest()[:16]
