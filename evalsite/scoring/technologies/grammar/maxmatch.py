"""MaxMatch (Dahlmeier & Ng 2012): the edits behind a corrected sentence that agree best with the gold.

A system sends only its corrected sentence, and several sets of edits may lead there. MaxMatch credits it with
the set that is closest to an annotator's. It draws every cheapest alignment of the two sentences as a lattice
(`lattice`), adds an arc for each gold edit that the output allows (`arcs`), finds the best path (here) and
reads the edits off it (`paths`).

For example, a system corrects "She have new car" to "She has a new car". Node (i, j) stands after i source
words and j output words. Every cheapest alignment keeps "She", "new" and "car", but between (1, 1) and
(2, 3) there is a choice:

                   has      a
            (1,1) → (1,2) → (1,3)      →  inserts a word
      have    ↓   ↘   ↓   ↘   ↓        ↓  deletes a word
            (2,1) → (2,2) → (2,3)      ↘  replaces a word

Each annotator's edits become arcs across this lattice, and the search prefers paths with the most arcs.

- One annotator writes have → has, and inserts "a". These are the arcs (1,1)–(2,2) and (2,2)–(2,3). The path
  takes both, so the system made two edits, both right.
- Another writes have → has, and "new car" → "a new car". The second arc runs from (2,2) to (4,5) and keeps
  two words, as `max_unchanged` = 2 allows. Again both edits are right.
- A third finds no error, so there are no arcs. The shortest path replaces one word and inserts one, and
  these steps join into a single wrong edit, have → "has a".

The sentence then counts against the annotator who suits the system best (`matching`): here two right edits,
no wrong one and none missed, so F0.5 is 1. With the third annotator alone it would be 0.

The best path through the lattice makes the most gold edits, then takes the fewest other steps, then joins
those steps into the fewest edits. The paper adds an arc for every possible joined edit, which takes cubic
time. Here a node's cost also says how many words the edit in progress has kept, so that single steps are
enough, and the nodes of a row that cost the same move together as one bit set.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from evalsite.scoring.technologies.grammar.arcs import Arcs, GoldEdit, gold_arcs
from evalsite.scoring.technologies.grammar.lattice import Lattice, Row, has_column
from evalsite.scoring.technologies.grammar.paths import Edit, Kind, Node, Step, edits_along, join_first_come

# These bound the time and the memory of one search. No corrected sentence comes near them.
MAX_OUTPUT_TOKENS = 20_000
MAX_SEARCH_BITS = 1_000_000_000
_BITS_OF_AN_ENTRY = 1_000
# Larger lattices, which are slow in m2scorer too, get the fewest edits whatever it would have seen.
MAX_NODES_FOR_TIES = 1_000

# A cost and the nodes of one row that have it, cheapest first.
Levels = list[tuple[int, int]]


def best_edits(
    source: Sequence[str], output: Sequence[str], golds: Sequence[Sequence[GoldEdit]], max_unchanged: int
) -> list[list[Edit]] | None:
    """The edits that suit each annotator best, or None for an output too long and unlike to search."""
    if len(output) > MAX_OUTPUT_TOKENS or len(source) * len(output) > MAX_SEARCH_BITS // 10:
        return None
    lattice = Lattice(source, output)
    nodes = sum(row.nodes.bit_count() for row in lattice.rows)
    if min(nodes, len(source) ** 2) * (len(output) + _BITS_OF_AN_ENTRY) > MAX_SEARCH_BITS:
        return None
    arcs = [gold_arcs(lattice, gold, max_unchanged) for gold in golds]
    changed = [i for i, row in enumerate(lattice.rows) if row.replaced or row.deleted or row.inserted]
    found = {}
    for own in set(arcs):
        search = _Search(lattice.rows, changed, own, max_unchanged)
        edits = edits_along(search.best_path())
        joins_changes = any(len(edit.changes) > 1 for edit in edits)
        if joins_changes and nodes <= MAX_NODES_FOR_TIES:
            edits = edits_along(join_first_come(search.shortest_ways(), max_unchanged))
        found[own] = edits
    return [found[own] for own in arcs]


class _Search:
    """The cheapest path through a lattice, given one annotator's arcs.

    A cost is a number with four places: gold edits, steps, edits, and words kept by the open edit.
    Steps are counted as savings on a path without diagonals, so that insertions and deletions are free.
    One more kept word than an edit may hold closes it, and adding 1 to that cost opens the next edit.
    """

    def __init__(self, rows: list[Row], changed: list[int], arcs: Sequence[Arcs], max_unchanged: int) -> None:
        self.rows = rows
        self.changed = set(changed)
        self.closed = max_unchanged + 1
        self.states = self.closed + 1
        self.step = self.states * (2 * len(rows) + len(arcs) + 2)
        self.reward = self.step * (len(rows) + rows[-1].nodes.bit_length())
        self.arcs_into: dict[int, list[Arcs]] = defaultdict(list)
        for arc in arcs:
            self.arcs_into[arc.end].append(arc)
        # Outside these rows there is one path, and it keeps every word.
        self.top = min([max(changed[0] - 1, 0), *(arc.start for arc in arcs)])
        self.bottom = max([changed[-1], *self.arcs_into])
        # For each row, the nodes entered at each cost other than by a plain insertion, and the final costs.
        self.entered: dict[int, dict[int, int]] = {}
        self.levels: dict[int, Levels] = {}
        self._find_costs()
        self.end = (self.bottom, rows[self.bottom].nodes.bit_length() - 1)

    def best_path(self) -> Iterator[Step]:
        """The steps of the cheapest path, from its end backwards."""
        node = self.end
        cost = self._cost_at(*self.end)
        while node != (self.top, self.top):
            before, kind, cost = self._best_way_into(*node, cost)
            yield before, node, kind, kind == "gold" or cost % self.states == self.closed
            node = before

    def shortest_ways(self) -> dict[Node, list[tuple[Node, Kind]]]:
        """The steps into each node of the paths that equal the best in gold edits and in steps."""
        ways: dict[Node, list[tuple[Node, Kind]]] = {}
        waiting = [self.end]
        while waiting:
            if (node := waiting.pop()) not in ways:
                lowest = self._cost_at(*node) // self.step
                ways[node] = [
                    (before, kind)
                    for before, kind, _, cost in self._ways_into(*node)
                    if cost // self.step == lowest
                ]
                waiting += [before for before, _ in ways[node]]
        return ways

    def _find_costs(self) -> None:
        step = self.step
        states = self.states
        closed = self.closed
        entered: dict[int, int] = defaultdict(int, {closed: 1 << self.top})
        for i in range(self.top, self.bottom + 1):
            row = self.rows[i]
            if i > self.top:
                _, kept, replaced, deleted, _, _ = row
                entered = defaultdict(int)
                for cost, nodes in self.levels[i - 1]:
                    is_closed = cost % states == closed
                    if reached := (nodes << 1) & kept:
                        entered[cost - step + (not is_closed)] |= reached
                    if reached := (nodes << 1) & replaced:
                        entered[cost - step + is_closed] |= reached
                    if reached := nodes & deleted:
                        entered[cost + is_closed] |= reached
            for arc in self.arcs_into.get(i, ()):
                levels = self.levels[arc.start] if arc.start < i else self._settled(entered, row.inserted)
                for cost, nodes in levels:
                    if reached := nodes & arc.columns:
                        entered[self._after_arc(cost, arc)] |= reached << arc.width
            self.entered[i] = entered
            self.levels[i] = self._settled(entered, row.inserted)

    def _settled(self, entered: dict[int, int], inserted: int) -> Levels:
        """Each node of a row at its lowest cost, once insertions have led on from the nodes entered."""
        if not inserted and len(entered) == 1:
            return list(entered.items())
        levels = []
        settled = 0
        for cost in sorted(entered):
            if nodes := entered[cost] & ~settled:
                settled |= nodes
                levels.append((cost, nodes))
                begun = (nodes << 1) & inserted
                if not begun:
                    continue
                # Adding a bit to a run of insertions carries to the run's end.
                carried = (begun + inserted) ^ inserted
                further = ((carried & inserted) | begun) & ~settled
                if further:
                    settled |= further
                    levels.append((cost + (cost % self.states == self.closed), further))
        return levels

    def _after_arc(self, cost: int, arc: Arcs) -> int:
        saved = self.step * (arc.end - arc.start + arc.width)
        return cost - cost % self.states + self.closed - self.reward - saved

    def _cost_at(self, i: int, j: int) -> int:
        for cost, nodes in self.levels[i]:
            if has_column(nodes, j):
                return cost
        raise AssertionError("Every node of the lattice is reached")

    def _ways_into(self, i: int, j: int) -> Iterator[tuple[Node, Kind, int, int]]:
        """Each step into a node: where from, its kind, and the costs before and after it."""
        for arc in self.arcs_into.get(i, ()):
            if j >= arc.width and has_column(arc.columns, j - arc.width):
                cost = self._cost_at(arc.start, j - arc.width)
                yield (arc.start, j - arc.width), "gold", cost, self._after_arc(cost, arc)
        if i == self.top > 0:
            return
        _, kept, replaced, deleted, inserted, _ = self.rows[i]
        if has_column(kept, j):
            cost = self._cost_at(i - 1, j - 1)
            yield (i - 1, j - 1), "kept", cost, cost - self.step + (cost % self.states != self.closed)
        for entered, down, right in ((replaced, 1, 1), (deleted, 1, 0), (inserted, 0, 1)):
            if has_column(entered, j):
                cost = self._cost_at(i - down, j - right)
                after = cost - self.step * (down & right) + (cost % self.states == self.closed)
                yield (i - down, j - right), "change", cost, after

    def _best_way_into(self, i: int, j: int, cost: int) -> tuple[Node, Kind, int]:
        entered = self.entered[i]
        if has_column(entered.get(cost, 0), j):
            if i not in self.arcs_into and i not in self.changed:
                # Most rows are entered only by keeping a word.
                return (i - 1, j - 1), "kept", self._cost_at(i - 1, j - 1)
            return next(way[:3] for way in self._ways_into(i, j) if way[3] == cost)
        # Reached by insertions alone: go back over all of them at once.
        sources = [cost - 1, cost] if cost % self.states == 0 else [cost]
        to_the_left = (1 << j) - 1
        first = max((entered.get(source, 0) & to_the_left).bit_length() for source in sources) - 1
        return (i, first), "change", self._cost_at(i, first)
