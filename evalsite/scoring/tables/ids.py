"""Refuses repeated ids."""

from collections.abc import Iterator

from evalsite.common.arrays import Bools
from evalsite.common.errors import Problem, quote, refuse_any
from evalsite.common.id_order import repeated_rows
from evalsite.scoring.tables import Table


def refuse_repeated_ids(table: Table) -> None:
    if "id" in table.columns:
        refuse_any(repeats(table))


def repeats(table: Table, among: Bools | None = None) -> Iterator[Problem]:
    """A problem for each row, or each of these rows, whose id has come before."""
    for row, first in zip(*repeated_rows(table.columns["id"]), strict=True):
        if among is None or among[row]:
            cause = f"The id {quote(table.cell('id', row))} is repeated from line {table.lines[first]}."
            yield table.problem(row, cause, "Give each id once.")
