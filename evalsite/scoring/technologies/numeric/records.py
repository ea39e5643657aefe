"""What the technologies share whose answer for each record is, or may be, a row of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np

from evalsite.common.arrays import take
from evalsite.scoring.answer_keys import AnswerKey, RowAnswers
from evalsite.scoring.files.column_choice import IdColumn, TextColumn, with_signed_columns
from evalsite.scoring.files.sources import Source
from evalsite.scoring.metrics import Metric
from evalsite.scoring.tables import Table
from evalsite.scoring.tables.answer_tables import (
    answer_headings,
    choose_in_gold,
    choose_in_system,
    with_answers,
)
from evalsite.scoring.tables.choice import Layout
from evalsite.scoring.tables.from_memory import table_from_memory
from evalsite.scoring.tables.headings import plain_heading
from evalsite.scoring.tables.layouts import answer_columns, read_records
from evalsite.scoring.technologies.record_technology import RecordGold, RecordTechnology
from evalsite.scoring.technology import Options, listed_names, means

NOUN = "rows"
# In a table of many answers, so many columns are enough to know a copy by.
_KEYED_COLUMNS = 8
_BYTES_A_NUMBER = 32

_GOLD = "The heading of the gold's answers, or several with commas between them."
_SYSTEM = "The heading of a system's answers, or several with commas between them, in the task's order."


class ColumnChoices(Options, frozen=True):
    id_column: IdColumn = ""
    text_column: TextColumn = ""
    gold_column: Annotated[str | tuple[str, ...], means(_GOLD)] = ""
    system_column: Annotated[str | tuple[str, ...], means(_SYSTEM)] = ""


@dataclass(frozen=True)
class NumericGold(RecordGold):
    # The headings of the numbers, or the labels.
    names: tuple[str, ...]


NumericGoldT = TypeVar("NumericGoldT", bound=NumericGold)


class NumericRecords(RecordTechnology[NumericGoldT]):
    size_noun = NOUN
    # The sentence that tells users what to give, and the headings that mark an answer.
    fix: ClassVar[str]
    gold_headings: ClassVar[tuple[str, ...]]
    system_headings: ClassVar[tuple[str, ...]]
    # Whether answers are always numbers, and never labels.
    gold_is_numbers: ClassVar[bool] = True
    system_is_numbers: ClassVar[bool] = True
    may_be_empty: ClassVar[bool] = False

    def read_gold_table(self, source: Source) -> Table:
        layout = self._layout(self.gold_headings, self.options.gold_column, self.gold_is_numbers)
        table = read_records(source, layout)
        return with_answers(table, choose_in_gold(table, layout), layout, may_be_empty=self.may_be_empty)

    def names_in(self, system: Table, gold: NumericGoldT) -> Sequence[str]:
        """What a system's table may have a column for each of."""
        return gold.names

    def read_system_table(self, gold: NumericGoldT, source: Source) -> Table:
        """In the file's own order. It has a column for each of the names, or one for all of an answer."""
        table = gold.records.table
        layout = self._layout(self.system_headings, self.options.system_column, self.system_is_numbers)
        layout = replace(layout, gold_id=plain_heading(table.read_from.get("id", "")))
        system = read_records(source, layout)
        like_gold = [*map(plain_heading, answer_headings(table)), *self.gold_headings]
        chosen = choose_in_system(system, layout, self.names_in(system, gold), like_gold)
        return with_answers(system, chosen, layout, may_be_empty=self.may_be_empty)

    def _layout(self, headings: Sequence[str], chosen: str | Sequence[str], numeric: bool) -> Layout:
        return Layout(
            self.fix,
            headings,
            every_column=True,
            numeric=numeric,
            empty=True,
            nested=True,
            without_header=True,
            id_column=self.options.id_column,
            text_column=self.options.text_column,
            answer_columns=listed_names(chosen),
        )

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        """Where the ids and a system's answers stand changes no score."""
        chosen = ",".join(map(plain_heading, listed_names(self.options.gold_column)))
        return with_signed_columns(super().signed_options(metric) | {"gold_column": chosen})

    def answer_keys(self, gold: NumericGoldT) -> Sequence[AnswerKey]:
        columns = gold.records.table.columns
        keys = [columns[name].to_pylist() for name in ("id", "text") if name in columns]
        found = []
        for name in answer_columns(gold.records.table)[:_KEYED_COLUMNS]:
            answers = columns[name].to_pylist()
            found += [RowAnswers(answers), *(RowAnswers(answers, [key]) for key in keys)]
            as_handed_out = take(columns[name], gold.records.by_id).to_pylist()
            if as_handed_out != answers:
                found.append(RowAnswers(as_handed_out))
        return found

    def largest_output(self, gold: NumericGoldT, input_bytes: int) -> int:
        numbers = len(self.published_labels or answer_columns(gold.records.table)) * len(gold.records)
        return super().largest_output(gold, input_bytes) + _BYTES_A_NUMBER * numbers

    def from_memory(self, name: str, values: Any, *, gold: bool) -> Source:
        """An answer for each row, a mapping from ids to answers, or a data frame with a file's columns."""
        heading = self.gold_headings[0] if gold else self.system_headings[0]
        return table_from_memory(name, values, heading, self.options.id_column or "id")


def show_numbers(names: Sequence[str], numbers: np.ndarray) -> str:
    if len(names) == 1:
        return f"{numbers[0]:g}"
    return ", ".join(f"{name} {number:g}" for name, number in zip(names, numbers, strict=True))
