"""What the technologies that label tokens have in common."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, TypeVar

import numpy as np

from evalsite.common.errors import quote
from evalsite.scoring.answer_keys import TokenAnswers
from evalsite.scoring.columns import Column, ColumnFile, write_columns
from evalsite.scoring.columns.alignment import check_alignment, holds_tokens
from evalsite.scoring.columns.choice import Chosen
from evalsite.scoring.columns.layouts import join_token_files
from evalsite.scoring.columns.sentences import is_json
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Tally
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.column_choice import with_signed_columns
from evalsite.scoring.files.kinds import (
    CHECKER_OUTPUT,
    M2,
    TABLE,
    TEXT,
    FileKind,
    explaining_failure,
    first_lines,
)
from evalsite.scoring.files.memory import columns_from_memory
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.labelling import Labelling
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technology import Gold, SideFiles, means

# YAML reads the number of a column as a number.
GoldTags = Annotated[str | int, means("The gold's column of tags: its heading, or its number from 1.")]
SystemTags = Annotated[str | int, means("A system's column of tags, where its file has several.")]
TagNames = Annotated[
    str | tuple[str, ...], means("For tags that are numbers, their names from 0, with commas between them.")
]


@dataclass(frozen=True)
class ColumnGold(Gold):
    file: ColumnFile
    chosen: Chosen
    # The tags as they were read.
    answers: Column


ColumnGoldT = TypeVar("ColumnGoldT", bound=ColumnGold)


class Tagged(NamedTuple):
    """A file of tokens, the column that was chosen in it, and the tags there."""

    file: ColumnFile
    chosen: Chosen
    tags: Column


class TokenLabelling(Labelling[ColumnGoldT]):
    memory_depth = 2

    @abstractmethod
    def read_tags(self, source: Source, gold: ColumnGoldT | None) -> Tagged:
        """From a system's file for this gold or, with None, from a gold."""

    @abstractmethod
    def read_tags_as_first_release(self, source: Source) -> Tagged: ...

    def read_gold_tags(self, source: Source) -> Tagged:
        with explaining_failure(source, _other_kinds(source), self.gold_format):
            if self.reads_as_first_release:
                return self.read_tags_as_first_release(source)
            return self.read_tags(source, None)

    def read_system_tags(self, gold: ColumnGoldT, system: Source) -> tuple[Tagged, list[str]]:
        """A tag for each of the gold's tokens, and the warnings about the file."""
        with explaining_failure(system, _other_kinds(system), self.system_format):
            tagged = self.read_tags(system, gold)
            return tagged, check_alignment(gold.file, tagged.file, has_tokens=tagged.file.has_tokens)

    def from_memory(self, name: str, values: Sequence[Any], *, gold: bool) -> Source:
        return columns_from_memory(name, values)

    def join_golds(self, first: Source, second: Source) -> Source:
        if not self.reads_as_first_release:
            first, second = join_token_files(first, second)
        return super().join_golds(first, second)

    def answer_keys(self, gold: ColumnGoldT) -> Sequence[TokenAnswers]:
        return [token_answers(gold.file, gold.answers)]

    def signed_options(self, metric: Metric) -> dict[str, Any]:
        return with_signed_columns(super().signed_options(metric))

    def column_option(self, *, is_gold: bool) -> str:
        return str(self.options.gold_column if is_gold else self.options.system_column)

    def with_names(self, file: ColumnFile, cells: Column) -> Column:
        """Tags that are numbers under their names, from the file's own list or else from the option."""
        names = file.tag_names or self.options.tag_names
        if not names or not cells.matches(r"^-?\d{1,9}$").all():
            return cells
        if isinstance(names, str):
            names = names.split(",")
        numbers = np.array([int(number) for number in file.labels(cells)])
        unnamed = ((numbers < 0) | (numbers >= len(names)))[cells.code]
        if unnamed.any():
            token = int(unnamed.argmax())
            fix = f"Give a number from 0 to {len(names) - 1} for each token."
            raise file.error(f"The tag {quote(cells[token])} has no name.", fix, token)
        return cells.renamed([names[number].strip() for number in numbers])


def column_corpus(
    file: ColumnFile, side: SideFiles, answers: Tally, reading: str, warnings: Sequence[str] = ()
) -> Corpus:
    marks = read_marks(side.documents, len(file.lengths), file.marks)
    words = file.tokens.strings if holds_tokens(file) else None
    return Corpus(file.lengths, marks, words, answers, warnings=tuple(warnings), reading=reading)


def _other_kinds(source: Source) -> list[FileKind]:
    """The kinds of file that may explain a failed read. A tagged sentence on each line is no running text."""
    if is_json(source):
        return []
    is_tagged = any(
        re.match(r"(O|[BI]-\S+|\S+/\S+) (O|[BI]-\S+|\S+/\S+) ", line) for line in first_lines(source)[:3]
    )
    return [M2, CHECKER_OUTPUT, TABLE] if is_tagged else [M2, CHECKER_OUTPUT, TABLE, TEXT]


def token_answers(file: ColumnFile, answers: Column) -> TokenAnswers:
    tokens = file.tokens.strings().to_pylist()
    return TokenAnswers(answers.strings().to_pylist(), tokens, file.lengths.tolist())


def tokens_file(name: str, file: ColumnFile, *more_columns: str) -> Source:
    return write_columns(name, file, file.tokens.strings(), *more_columns)
