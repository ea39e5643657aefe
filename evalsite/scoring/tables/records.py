"""A gold's records, and what is made of them without reading their answers: matches, input and sample.

A gold is often sorted by its answers, so the order of its rows is an answer too. Whatever participants see
of a secret gold, be it the input, the sample or a list of missing ids, comes in the order of the ids.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import Ints, Strings, arrow, distinct, encode, ints, positions_in, strings, take
from evalsite.common.errors import MAX_PROBLEMS, Problem, counted, quote, refuse_any
from evalsite.common.id_order import IdOrder
from evalsite.scoring.columns.marks import NO_DOMAIN
from evalsite.scoring.corpus import Marks
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table, find_table, whole_numbers, write_table
from evalsite.scoring.tables.choice import ANSWER, INPUT, Layout
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.ids import refuse_repeated_ids, repeats
from evalsite.scoring.tables.layouts import answer_columns, input_columns, read_records
from evalsite.scoring.technology import SideFiles

_ONE_ROW_EACH = "Give exactly one row for each id of the test set."


@dataclass(frozen=True)
class GoldRecords:
    table: Table
    side: SideFiles
    # What a system gives for each record, as messages call it.
    noun: str = "answer"

    def __post_init__(self) -> None:
        if "id" in self.table.columns and self._id_order.has_repeats:
            refuse_repeated_ids(self.table)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def ids(self) -> Strings:
        """The ids, or numbers from 1 for records without any."""
        if "id" in self.table.columns:
            return self.table.columns["id"]
        return pc.cast(arrow(np.arange(1, len(self) + 1)), "string")

    @cached_property
    def _id_order(self) -> IdOrder:
        return IdOrder(self.ids)

    @cached_property
    def by_id(self) -> Ints:
        """The records in the order of their ids, with q2 before q10."""
        keys = pa.Table.from_arrays([pc.binary_length(self.ids), self.ids], ["length", "id"])
        return ints(pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])).astype(np.intp)

    @cached_property
    def by_line(self) -> Ints | None:
        """The record that each line of a file without ids answers; None if participants cannot know it."""
        in_order = np.arange(len(self))
        if not self.side.gold_is_secret or "id" not in self.table.columns:
            return in_order
        if self.side.input is not None:
            return self._order_of_input(self.side.input)
        if input_columns(self.table) or (self.by_id == in_order).all():
            return self.by_id
        return None

    def marks(self) -> Marks:
        """Each record's document and domain, from the documents file or else from the gold's columns."""
        marks = read_marks(self.side.documents, len(self), _marks_in_columns(self.table))
        return replace(marks, read_text=self._read_text)

    def read_system(self, source: Source, layout: Layout) -> Table:
        """A system's records in the gold's order. It must have each of a gold's several answer columns."""
        system = read_records(source, self.system_layout(layout))
        return system.take(self.match(system, layout.fix))

    def system_layout(self, layout: Layout) -> Layout:
        """The layout, such that a system may also use the gold's headings."""
        answers = answer_columns(self.table)
        read_from = {column: plain_heading(heading) for column, heading in self.table.read_from.items()}
        if len(answers) > 1 and not layout.answer_columns:
            layout = replace(layout, answer_columns=answers)
        elif ANSWER in read_from:
            layout = replace(layout, headings=(*layout.headings, read_from[ANSWER]))
        return replace(layout, gold_id=read_from.get("id", ""), explained=self.table.header)

    def match(self, system: Table, fix: str) -> Ints:
        """The system's row for each record, by id, or by position if the system gives no ids."""
        if "id" not in system.columns:
            records = self._by_position(system, fix)
        elif system.columns["id"].equals(self.ids):
            return np.arange(len(self))
        elif (rows := self._id_order.rows_in(system.columns["id"])) is not None:
            return rows
        else:
            records = positions_in(system.columns["id"], self._ids_as_in(system))
            times_given = np.bincount(records + 1, minlength=len(self) + 1)[1:]
            if len(records) != len(self) or (times_given != 1).any():
                refuse_any(self._mismatches(system, records, times_given))
        rows = np.empty_like(records)
        rows[records] = np.arange(len(records))
        return rows

    def input_file(self) -> Source | None:
        """The ids and the texts and nothing else, or None for a gold without texts."""
        columns = {"id": take(self.ids, self.by_id)}
        for column in input_columns(self.table):
            columns[column.removeprefix(INPUT)] = take(self.table.columns[column], self.by_id)
        return write_table("input.csv", columns) if len(columns) > 1 else None

    def sample_submission(self, answers: Mapping[str, str]) -> Source:
        """The ids, and under each of these headings the same answer in every row."""
        columns = {"id": take(self.ids, self.by_id)}
        for heading, answer in answers.items():
            columns[heading] = take(strings([answer]), np.zeros(len(self), np.intp))
        return write_table("sample.csv", columns)

    def keys(self) -> list[str]:
        """What tells each record again in a corrected gold."""
        columns = self.table.columns
        goes_by_text = "text" in columns and "id" not in columns
        return list(columns["text"].to_pylist() if goes_by_text else self.ids.to_pylist())

    def _ids_as_in(self, system: Table) -> Strings:
        """Where the gold has no ids, a system may number its rows from 0."""
        if "id" not in self.table.columns:
            from_zero = pc.cast(arrow(np.arange(len(self))), "string")
            if (positions_in(from_zero, system.columns["id"]) >= 0).all():
                return from_zero
        return self.ids

    def _read_text(self) -> Strings | None:
        """Each record's text, from the gold or else from the input. None if neither plainly has it."""
        if "text" in self.table.columns:
            return self.table.columns["text"]
        if self.side.input is None or self.by_line is None:
            return None
        try:
            table = find_table(self.side.input, {"text": ["text"]}, ["text"])
            texts = self.side.input.lines() if table is None else table.columns["text"]
        except ValueError:
            # An input may be any file, such as an archive of recordings.
            return None
        return take(texts, np.argsort(self.by_line)) if len(texts) == len(self) else None

    def _order_of_input(self, source: Source) -> Ints | None:
        in_order = np.arange(len(self))
        try:
            table = find_table(source, {"id": [self.table.read_from.get("id", "id")]}, ["id"])
        except ValueError:
            # An input may be any file, such as an archive of recordings.
            return in_order
        if table is None:
            return in_order
        records = positions_in(whole_numbers(table.columns["id"]), self.ids)
        return records if np.array_equal(np.sort(records), in_order) else None

    def _by_position(self, system: Table, fix: str) -> Ints:
        if len(system) != len(self):
            given = counted(len(system), self.noun)
            cause = f"It has {given} and no ids, but the test set has {counted(len(self), 'row')}."
            raise system.source.error(cause, fix, system.lines[min(len(self), len(system) - 1)])
        if self.by_line is None:
            cause = "The file has no ids, and this task's rows have no published order."
            raise system.source.error(cause, f"Give a table with the columns `id` and `{self.noun}`.", 1)
        return self.by_line

    def _mismatches(self, system: Table, records: Ints, times_given: Ints) -> Iterator[Problem]:
        missing = take(self.ids, self.by_id[times_given[self.by_id] == 0])
        unknown = np.flatnonzero(records < 0)
        if len(missing):
            names = ", ".join(map(quote, missing[:MAX_PROBLEMS].to_pylist()))
            if len(missing) > MAX_PROBLEMS:
                names += f" and {len(missing) - MAX_PROBLEMS:,} more"
            fix = _hint(missing, system.cell("id", unknown[0])) if len(unknown) else _ONE_ROW_EACH
            yield Problem(f"It is missing {counted(len(missing), 'id')}: {names}.", fix, system.source.name)
        yield from repeats(system, records >= 0)
        for row in unknown:
            yield system.problem(row, f"The id {quote(system.cell('id', row))} is unknown.", _ONE_ROW_EACH)


def join_records(first: Table, second: Table) -> Source:
    """One gold file with the records of both."""
    refuse_repeated_ids(first)
    refuse_repeated_ids(second)
    if unshared := first.columns.keys() ^ second.columns.keys():
        cause = f"Only one of the two gold files has the column `{min(unshared)}`."
        raise second.source.error(cause, "Give both the same.")
    if "id" in first.columns:
        shared = np.flatnonzero(positions_in(second.columns["id"], first.columns["id"]) >= 0)
        if len(shared):
            cause = f"The id {quote(second.cell('id', shared[0]))} is in both gold files."
            raise second.source.error(cause, "Give every row its own id.", second.lines[shared[0]])
    joined = {}
    for name, cells in first.columns.items():
        joined[first.read_from.get(name, name)] = pa.concat_arrays([cells, second.columns[name]])
    return write_table(second.source.name, joined)


def _hint(missing: Strings, unknown_id: str) -> str:
    without_zeros = pc.ascii_ltrim(missing, "0")
    if pc.is_in(strings([unknown_id]), without_zeros)[0].as_py():
        return "The ids have lost their leading zeros: save that column as text."
    if "E+" in unknown_id:
        return "A spreadsheet has rounded the ids: save that column as text."
    return _ONE_ROW_EACH


def _marks_in_columns(table: Table) -> Marks:
    document = None
    if "document" in table.columns and table.cell("document", 0):
        document, _ = distinct(whole_numbers(table.columns["document"]))
    if "domain" not in table.columns:
        return Marks(document)
    domain, domains = encode(whole_numbers(table.columns["domain"]))
    if len(domains) > limits.MAX_LABELS:
        cause = f"It names more than {limits.MAX_LABELS:,} domains."
        raise table.source.error(cause, "Use the column `document` for small groups of rows.")
    if not any(domains):
        return Marks(document)
    return Marks(document, domain, tuple(name or NO_DOMAIN for name in domains))
