"""Picks out the searches that a piece of a file could matter to, however many searches there are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from evalsite.overlap.hashes import Hashes, run_hashes
from evalsite.overlap.readings import Piece
from evalsite.overlap.searches import Search


class SearchIndex:
    """A search finds nothing in a file that has none of its signs, so leaving it out changes no result."""

    def __init__(self, searches: Iterable[Search[Any]]) -> None:
        self.searches = list(searches)
        by_form = defaultdict(list)
        for position, search in enumerate(self.searches):
            for signs in search.signs():
                by_form[signs.among, signs.width].append((signs.hashes, np.full(len(signs.hashes), position)))
        # For each form of sign: the sorted hashes, and the position of the search that each belongs to.
        self.hashes_by_form = {}
        for form, parts in by_form.items():
            hashes, owners = map(np.concatenate, zip(*parts, strict=True))
            order = np.argsort(hashes)
            self.hashes_by_form[form] = hashes[order], owners[order]

    def searches_met(self, piece: Piece) -> list[Search[Any]]:
        is_met = np.zeros(len(self.searches), np.bool_)
        for (among, width), (hashes, owners) in self.hashes_by_form.items():
            for cells in _hashes_of(piece, among):
                runs = np.unique(run_hashes(cells, width))
                starts = np.searchsorted(hashes, runs, "left")
                times = np.searchsorted(hashes, runs, "right") - starts
                rows = np.repeat(starts - (np.cumsum(times) - times), times) + np.arange(times.sum())
                is_met[owners[rows]] = True
        return [self.searches[position] for position in np.flatnonzero(is_met)]


def _hashes_of(piece: Piece, among: str) -> Iterator[Hashes]:
    if among == "words":
        yield piece.words
        return
    for reading in piece.readings:
        for column in reading:
            if among == "lengths":
                yield np.array([len(column.cells)], np.uint64)
            else:
                yield column.keys if among == "keys" else column.answers
