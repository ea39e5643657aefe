"""What the technologies share whose gold is a table of records."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from evalsite.common.arrays import Ints
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.files.sources import Source
from evalsite.scoring.tables import Table
from evalsite.scoring.tables.layouts import describe_gold_reading
from evalsite.scoring.tables.records import GoldRecords, join_records
from evalsite.scoring.technology import Gold, Mistake, Technology


@dataclass(frozen=True)
class RecordGold(Gold):
    records: GoldRecords

    @property
    def line_order(self) -> Ints | None:
        return self.records.by_line

    def mistake(self, row: int, lines: Ints, wanted: str, given: str) -> Mistake:
        """`lines` has the system's line for each of the gold's rows."""
        shown = self.records.table.columns.get("text", self.records.ids)
        return Mistake(int(lines[row]), shown[row].as_py(), wanted, given)


RecordGoldT = TypeVar("RecordGoldT", bound=RecordGold)


class RecordTechnology(Technology[RecordGoldT]):
    @abstractmethod
    def read_gold_table(self, source: Source) -> Table: ...

    def sentence_keys(self, gold: RecordGoldT) -> list[str]:
        return gold.records.keys()

    def input_file(self, gold: RecordGoldT) -> Source | None:
        return gold.records.input_file()

    def join_golds(self, first: Source, second: Source) -> Source:
        return join_records(self.read_gold_table(first), self.read_gold_table(second))


def corpus_of_rows(records: GoldRecords, noun: str = "answers", **fields: Any) -> Corpus:
    """The corpus in which each record counts as one. `noun` is what the note on its columns calls them."""
    reading = describe_gold_reading(records.table, noun)
    return Corpus(np.ones(len(records), np.int32), records.marks(), reading=reading, **fields)
