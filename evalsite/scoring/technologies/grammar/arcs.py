"""Finds the arcs of an edit lattice that make a gold edit."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from evalsite.scoring.technologies.grammar.lattice import Lattice, columns_in, has_column


class GoldEdit(NamedTuple):
    start: int
    end: int
    # The tokens of each correction that is accepted.
    corrections: tuple[tuple[str, ...], ...]


class Arcs(NamedTuple):
    """Arcs from each of the `columns` of row `start` to row `end`, `width` columns further on."""

    start: int
    end: int
    width: int
    columns: int


def gold_arcs(lattice: Lattice, gold: Sequence[GoldEdit], max_unchanged: int) -> tuple[Arcs, ...]:
    rows = lattice.rows
    arcs: list[Arcs] = []
    insertions = defaultdict(list)
    for edit in gold:
        start, end, corrections = edit
        if start == end:
            if rows[start].inserted:
                insertions[start].append(edit)
            continue
        for tokens in corrections:
            spanning = rows[start].nodes & (rows[end].nodes >> len(tokens))
            columns = lattice.starts_of(tokens, spanning)
            if columns:
                columns = _joined(lattice, start, end, len(tokens), columns, max_unchanged)
            if columns:
                arcs.append(Arcs(start, end, len(tokens), columns))
    for row, edits in insertions.items():
        arcs += sorted(_insertion_arcs(lattice, row, edits), key=lambda arc: arc.columns)
    return tuple(arcs)


def _joined(lattice: Lattice, start: int, end: int, width: int, columns: int, max_unchanged: int) -> int:
    """Those `columns` from which one edit leads to row `end`, keeping few enough words on its way."""
    # For each node, counted from the start: the columns that reach it, by steps taken and words kept.
    reached: dict[tuple[int, int], dict[tuple[int, int], int]] = {(0, 0): {(0, 0): columns}}
    for down, row in enumerate(lattice.rows[start : end + 1]):
        first_right = 0 if down else 1
        for right in range(first_right, width + 1):
            entries = (
                ((down - 1, right - 1), row.kept, 1),
                ((down - 1, right - 1), row.replaced, 0),
                ((down - 1, right), row.deleted, 0),
                ((down, right - 1), row.inserted, 0),
            )
            ways = []
            for node, entered, keeps in entries:
                if entered and node in reached:
                    for (steps, kept), starts in reached[node].items():
                        if kept + keeps <= max_unchanged:
                            ways.append((steps + 1, kept + keeps, starts & (entered >> right)))
            settled = 0
            for steps, kept, starts in sorted(ways, key=lambda way: way[0]):
                if starts := starts & ~settled:
                    settled |= starts
                    here = reached.setdefault((down, right), {})
                    here[steps, kept] = here.get((steps, kept), 0) | starts
    # Two or more kept words with no change among them are not an edit.
    ends = reached.get((end - start, width), {})
    return sum(starts for (steps, kept), starts in ends.items() if steps == 1 or kept < steps)


class _Place(NamedTuple):
    """Where a gold insertion could lie, and its rank among all the insertions that the row allows."""

    rank: int
    column: int
    width: int
    edit: int


def _insertion_arcs(lattice: Lattice, row: int, edits: Sequence[GoldEdit]) -> Iterator[Arcs]:
    """One arc at most for each gold insertion, or an output that repeats it would be paid for each time.

    The paper leaves open which. To give m2scorer's figures, the row's insertions are ranked by where they
    start and end, and looked at from the two ends of that ranking in turn.
    """
    first_ranks, places = _ranked_places(lattice, row, edits)
    low = 0
    high = first_ranks[-1] - 1
    from_low = True
    while places := [place for place in places if low <= place.rank <= high]:
        lowest = places[0]
        highest = places[-1]
        low_turn = 2 * (lowest.rank - low) + (not from_low)
        high_turn = 2 * (high - highest.rank) + from_low
        if low_turn < high_turn or min(low_turn, high_turn) == high - low:
            chosen = lowest if low_turn < high_turn else next(p for p in places if p.rank == highest.rank)
            high -= chosen.rank - low + (not from_low)
            low = first_ranks[chosen.column + chosen.width]
            from_low = True
            if not has_column(lattice.rows[row].inserted, chosen.column + chosen.width + 1):
                low = high + 1
            places = [place for place in places if place.edit > chosen.edit]
        else:
            chosen = highest
            low += high - chosen.rank + from_low
            high = first_ranks[chosen.column] - 1
            from_low = False
            if not has_column(lattice.rows[row].inserted, chosen.column):
                high = low - 1
            places = [place for place in places if place.edit < chosen.edit]
        yield Arcs(row, row, chosen.width, 1 << chosen.column)


def _ranked_places(lattice: Lattice, row: int, edits: Sequence[GoldEdit]) -> tuple[list[int], list[_Place]]:
    """The rank of the first insertion from each column, and the places that fit the gold's."""
    inserted = lattice.rows[row].inserted >> 1
    twice = lattice.rows[row].inserted_at_both >> 1
    fits = []
    for index, edit in enumerate(edits):
        for tokens in filter(None, edit.corrections):
            if columns := lattice.starts_of(tokens, inserted):
                fits.append((index, len(tokens), columns))
    if not fits:
        return [0], []
    # How far one can insert from each column. A one-word insertion of both alignments is ranked twice.
    reach = [0] * (inserted.bit_length() + 2)
    for column in reversed(list(columns_in(inserted))):
        reach[column] = reach[column + 1] + 1
    doubled = set(columns_in(twice))
    first_ranks = [0, *accumulate(words + (column in doubled) for column, words in enumerate(reach))]
    places = []
    for index, width, columns in fits:
        for column in columns_in(columns):
            if width > reach[column]:
                continue
            rank = first_ranks[column] + width - 1
            if column in doubled:
                places.append(_Place(rank + 1, column, width, index))
            if column not in doubled or width == 1:
                places.append(_Place(rank, column, width, index))
    return first_ranks, sorted(set(places))
