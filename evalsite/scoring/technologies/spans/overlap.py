"""What two sets of spans have in common: whole spans, overlapping spans and characters."""

import heapq
from dataclasses import dataclass

import numpy as np

from evalsite.common.arrays import Bools, Ints


@dataclass(frozen=True)
class LabelledSpans:
    """Spans in order of record. `end` is exclusive, and `label` is a place among some labels."""

    record: Ints
    start: Ints
    end: Ints
    label: Ints

    def __len__(self) -> int:
        return len(self.record)

    def rows(self) -> list[tuple[int, int, int, int]]:
        columns = (self.record, self.start, self.end, self.label)
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def found_in(self, other: "LabelledSpans") -> Bools:
        """Which spans the other set has too, with the same offsets and label."""
        others = set(other.rows())
        return np.array([row in others for row in self.rows()], bool)


class Overlap:
    """A gold's and a system's spans on one axis, where each label has its own copy of all the texts."""

    def __init__(self, gold: LabelledSpans, system: LabelledSpans, text_lengths: Ints) -> None:
        text_starts = np.cumsum(text_lengths) - text_lengths
        self._records = len(text_lengths)
        self._record = np.concatenate([gold.record, system.record])
        label = np.concatenate([gold.label, system.label]).astype(np.int64)
        origin = label * text_lengths.sum() + text_starts[self._record]
        self._start = origin + np.concatenate([gold.start, system.start])
        self._end = origin + np.concatenate([gold.end, system.end])
        self._is_gold = np.arange(len(label)) < len(gold)

    def characters(self) -> dict[str, Ints]:
        """For each record, the pairs of a character and a label that each side marks, and that both do."""
        edges = np.concatenate([self._start, self._end])
        order = np.argsort(edges, kind="stable")
        steps = np.repeat([1, -1], len(self._start))[order]
        is_gold = np.tile(self._is_gold, 2)[order]
        in_gold = np.cumsum(steps * is_gold) > 0
        in_system = np.cumsum(steps * ~is_gold) > 0
        lengths = np.diff(edges[order], append=edges.max(initial=0))
        # Where one text ends and the next starts, both edges share a position. The start names the record.
        is_start = steps > 0
        last_start = np.maximum.accumulate(np.where(is_start, np.arange(len(order)), 0))
        record = np.tile(self._record, 2)[order][last_start]

        def summed(marked: Bools) -> Ints:
            return np.bincount(record, lengths * marked, self._records).astype(np.int64)

        return {
            "gold_characters": summed(in_gold),
            "predicted_characters": summed(in_system),
            "correct_characters": summed(in_gold & in_system),
        }

    def pairs(self) -> Ints:
        """For each record, the most pairs of overlapping spans that can be made with no span used twice.

        The span that ends first takes the partner that ends first, which never costs a later span its pair.
        """
        start = self._start.tolist()
        end = self._end.tolist()
        side = self._is_gold.tolist()
        unopened = np.argsort(-self._start, kind="stable").tolist()
        open_spans: dict[bool, list[tuple[int, int]]] = {True: [], False: []}
        is_done = [False] * len(start)
        paired = []
        for span in np.argsort(self._end, kind="stable").tolist():
            if is_done[span]:
                continue
            is_done[span] = True
            while unopened and start[unopened[-1]] < end[span]:
                opened = unopened.pop()
                heapq.heappush(open_spans[side[opened]], (end[opened], opened))
            partners = open_spans[not side[span]]
            while partners:
                _, partner = heapq.heappop(partners)
                if not is_done[partner]:
                    is_done[partner] = True
                    paired.append(span)
                    break
        return np.bincount(self._record[paired], minlength=self._records)
