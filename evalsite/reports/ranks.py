"""Where a ranking gets a line, and which of its rows share a band. For the command, pages and LaTeX alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Protocol

# Where more bands than this would overlap, only a chain of them is shown.
MOST_LANES = 4
LEGEND = (
    "Every system above a line beats every system below it. "
    "Systems that share a band could each have any rank in that band."
)


class Ranged(Protocol):
    """A row of a ranking. Its figures are None while they are being worked out."""

    @property
    def best_rank(self) -> int | None: ...
    @property
    def worst_rank(self) -> int | None: ...
    @property
    def group(self) -> int | None: ...


@dataclass(frozen=True)
class Band:
    """Rows from `first` to `last`, counted from 0, whose rank ranges each take in all of them."""

    name: str
    first: int
    last: int
    # Bands of one lane do not overlap.
    lane: int


@dataclass(frozen=True)
class Place:
    line_above: bool
    bands: tuple[Band, ...]

    @property
    def band_names(self) -> str:
        return " ".join(band.name for band in self.bands)


UNPLACED = Place(line_above=False, bands=())


def is_certain(row: Ranged) -> bool:
    return row.best_rank is not None and row.best_rank == row.worst_rank


def rank_range(best: int | None, worst: int | None, joiner: str) -> str:
    """A certain rank stands alone, and a range that is not yet known is empty."""
    return joiner.join(dict.fromkeys(str(rank) for rank in (best, worst) if rank))


def lines_before(places: Sequence[Place]) -> list[int]:
    """The positions of the rows that have a line above them."""
    return [at for at, place in enumerate(places) if place.line_above]


def lay_out(rows: Sequence[Ranged], *, by_rank: bool = True) -> list[Place]:
    """Lines and bands hold only for rows that are sorted by rank."""
    ranges = [(row.best_rank, row.worst_rank) for row in rows if row.best_rank and row.worst_rank]
    if not by_rank or len(ranges) < len(rows):
        return [UNPLACED] * len(rows)
    best = [each - 1 for each, _ in ranges]
    worst = [each - 1 for _, each in ranges]
    bands = _named(_stretches(best, worst))
    places = []
    for at, row in enumerate(rows):
        # The ranges must agree, since a group that release 0.1.0 stored may end between close neighbours.
        line = at > 0 and row.group != rows[at - 1].group and max(worst[:at]) < at <= min(best[at:])
        places.append(Place(line, tuple(band for band in bands if band.first <= at <= band.last)))
    return places


def _stretches(best: list[int], worst: list[int]) -> list[tuple[int, int]]:
    """The first and last row of each band that lies within no other."""
    found: list[tuple[int, int]] = []
    for first in range(len(best)):
        last = first
        limit = min(worst[first], len(best) - 1)
        while last < limit and best[last + 1] <= first and worst[last + 1] > last:
            last += 1
            limit = min(limit, worst[last])
        if last > first and (not found or last > found[-1][1]):
            found.append((first, last))
    return found if _lanes(found) <= MOST_LANES else _chain(found)


def _lanes(stretches: list[tuple[int, int]]) -> int:
    """The most that overlap at one row."""
    depths = [sum(first <= row <= last for first, last in stretches) for row, _ in stretches]
    return max(depths, default=1)


def _chain(stretches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The fewest that still link the same rows."""
    chain = [stretches[0]]
    for stretch, following in zip(stretches[1:], [*stretches[2:], None], strict=True):
        if following is None or following[0] > chain[-1][1]:
            chain.append(stretch)
    return chain


def _named(stretches: list[tuple[int, int]]) -> list[Band]:
    lanes = _lanes(stretches)
    bands = []
    for number, (first, last) in enumerate(stretches):
        rounds, letter = divmod(number, len(ascii_lowercase))
        bands.append(Band(ascii_lowercase[letter] * (rounds + 1), first, last, number % lanes))
    return bands
