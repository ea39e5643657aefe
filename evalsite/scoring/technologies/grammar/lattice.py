"""The edit lattice of Dahlmeier & Ng (2012): every cheapest way to turn a sentence into an output.

Node (i, j) stands after i source tokens and j output tokens. A set of nodes in row i is one integer
whose bit j is node (i, j), so a row costs a few operations however long the output is.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

# For each row, the nodes that a diagonal step, a deletion and an insertion can enter.
Steps = list[tuple[int, int, int]]


class Row(NamedTuple):
    """The nodes of one row, and those of them that each kind of step enters."""

    nodes: int
    kept: int
    replaced: int
    deleted: int
    inserted: int
    # Insertions that are cheapest at both prices of a replacement.
    inserted_at_both: int


class Lattice:
    """Joins the cheapest alignments with a replacement priced at 1 and at 2, as m2scorer does."""

    def __init__(self, source: Sequence[str], output: Sequence[str]) -> None:
        self.output = output
        self._columns = columns = dict.fromkeys(source, 0)
        for column, token in enumerate(output, 1):
            if token in columns:
                columns[token] |= 1 << column
        same = [columns[token] for token in source]
        last = 1 << len(output)
        every = 2 * last - 2
        at_price_1 = _leading_to(last, _levenshtein_steps(same, every))
        at_price_2 = _leading_to(last, _subsequence_steps(same, every))
        self.rows: list[Row] = []
        for equal, steps_1, steps_2 in zip([0, *same], at_price_1, at_price_2, strict=True):
            diagonal_1, down_1, right_1 = steps_1
            diagonal_2, down_2, right_2 = steps_2
            diagonal = diagonal_1 | diagonal_2
            down = down_1 | down_2
            right = right_1 | right_2
            kept = diagonal & equal
            nodes = diagonal | down | right if self.rows else right | 1
            self.rows.append(Row(nodes, kept, diagonal ^ kept, down, right, right_1 & right_2))

    def starts_of(self, tokens: Sequence[str], among: int) -> int:
        """Those of the columns `among` after which the output goes on with these tokens."""
        for offset, token in enumerate(tokens, 1):
            if not among:
                break
            if token not in self._columns:
                found = [j for j, other in enumerate(self.output, 1) if other == token]
                self._columns[token] = sum(1 << j for j in found)
            among &= self._columns[token] >> offset
        return among


def has_column(nodes: int, column: int) -> bool:
    return (nodes >> column) & 1 == 1


def columns_in(nodes: int) -> Iterator[int]:
    return (column for column, bit in enumerate(reversed(f"{nodes:b}")) if bit == "1")


def _levenshtein_steps(same: Sequence[int], every: int) -> Steps:
    """Steps on a cheapest way from the start, by the bit vectors of Myers (1999) and Hyyrö (2001)."""
    rises = every
    falls = 0
    steps = [(0, 0, every)]
    for equal in same:
        level = (((equal & rises) + rises) ^ rises) | equal | falls
        down = (falls | ~(level | rises)) & (every | 1)
        falls = level & (down << 1)
        rises = ((rises & level) << 1 | ~(level | down << 1)) & every
        steps.append(((equal | ~level) & every, down, rises))
    return steps


def _subsequence_steps(same: Sequence[int], every: int) -> Steps:
    """Steps on a cheapest way when a replacement costs 2, as in a longest common subsequence."""
    flat = every
    steps = [(0, 0, every)]
    for equal in same:
        matched = flat & equal
        total = flat + matched
        # The addition carries out of just those columns where this token lengthens the subsequence.
        down = ~(total ^ flat ^ matched) >> 1
        diagonal = equal | (down & flat)
        flat = (total | (flat ^ matched)) & every
        steps.append((diagonal, down, flat))
    return steps


def _leading_to(nodes: int, steps: Steps) -> Steps:
    """Only the steps from which the end can be reached."""
    kept = []
    for diagonal, down, right in reversed(steps):
        stretch = right
        length = 1
        while nodes & stretch:
            nodes |= (nodes & stretch) >> length
            stretch &= stretch << length
            length *= 2
        diagonal &= nodes
        down &= nodes
        kept.append((diagonal, down, right & nodes))
        nodes = (diagonal >> 1) | down
    return kept[::-1]
