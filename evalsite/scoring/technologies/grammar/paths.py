"""Paths through an edit lattice, and how their steps join into edits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

Node = tuple[int, int]
# A step keeps a word, changes words, or makes a whole gold edit.
Kind = Literal["kept", "change", "gold"]
# A step of a path: from where, to where, its kind, and whether an edit may start with it.
Step = tuple[Node, Node, Kind, bool]


class Change(NamedTuple):
    """Source tokens `start` to `end` became output tokens `first` to `last`."""

    start: int
    end: int
    first: int
    last: int


class Edit(NamedTuple):
    """Changes that count as one edit, with a few kept words between them."""

    changes: list[Change]
    is_gold: bool = False

    @property
    def whole(self) -> Change:
        head = self.changes[0]
        tail = self.changes[-1]
        return Change(head.start, tail.end, head.first, tail.last)


def edits_along(backwards: Iterable[Step]) -> list[Edit]:
    edits: list[Edit] = []
    changes: list[Change] = []
    for (start, first), (end, last), kind, starts_edit in backwards:
        if kind != "kept":
            if changes and changes[0].start == end and changes[0].first == last:
                _, end, _, last = changes.pop(0)
            changes.insert(0, Change(start, end, first, last))
        if changes and starts_edit:
            edits.append(Edit(changes, kind == "gold"))
            changes = []
    return edits[::-1]


def join_first_come(
    ways_into: Mapping[Node, Sequence[tuple[Node, Kind]]], max_unchanged: int
) -> Iterator[Step]:
    """Of equally short paths, the one with the fewest edits that m2scorer can see, from its end backwards.

    m2scorer remembers one way between two nodes, the first that it meets. If that way has used up the
    words that an edit may keep, the edit ends at the next kept word, although another way could go on.
    """
    nodes = sorted(ways_into)
    # For each node, the nodes where the edits that reach it start, as a bit set for each count of kept words.
    open_edits: dict[Node, list[int]] = {}
    # The fewest edits up to each node, and the last move: a single step, or an edit from an earlier node.
    best: dict[Node, tuple[int, Node, Kind]] = {}
    having: dict[int, int] = defaultdict(int)
    for number, node in enumerate(nodes):
        starts = [0] * (max_unchanged + 1)
        alive = 0
        moves: list[tuple[int, Node, Kind]] = [
            (best[before][0], before, kind) for before, kind in ways_into[node] if kind != "change"
        ]
        for before, kind in ways_into[node]:
            if kind != "gold":
                keeps = kind == "kept"
                for kept in range(keeps, max_unchanged + 1):
                    starts[kept] |= open_edits[before][kept - keeps] & ~alive
                alive = sum(starts)
        if alive:
            count = min(count for count, members in having.items() if members & alive)
            moves.append((count + 1, nodes[(having[count] & alive).bit_length() - 1], "change"))
        best[node] = min(moves, key=lambda move: move[0], default=(0, node, "kept"))
        having[best[node][0]] |= 1 << number
        starts[0] |= 1 << number
        open_edits[node] = starts

    node = nodes[-1]
    while node != nodes[0]:
        _, origin, move = best[node]
        if move != "change":
            yield origin, node, move, True
            node = origin
        bit = 1 << nodes.index(origin) if node != origin else 0
        while node != origin:
            before, kind = next(
                (before, kind)
                for before, kind in ways_into[node]
                if kind != "gold" and sum(open_edits[before][: max_unchanged + (kind != "kept")]) & bit
            )
            yield before, node, kind, before == origin
            node = before
