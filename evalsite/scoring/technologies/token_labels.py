"""What the technologies that label tokens have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evalsite.scoring.answer_keys import TokenAnswers
from evalsite.scoring.columns import Column, ColumnFile, write_columns
from evalsite.scoring.columns.alignment import holds_tokens
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Tally
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.memory import columns_from_memory
from evalsite.scoring.sources import Source
from evalsite.scoring.technologies.task_labels import Labelling
from evalsite.scoring.technology import Gold, GoldT, SideFiles


@dataclass(frozen=True)
class ColumnGold(Gold):
    file: ColumnFile


class TokenLabelling(Labelling[GoldT]):
    memory_depth = 2

    def from_memory(self, name: str, values: Sequence[Any], *, gold: bool) -> Source:
        return columns_from_memory(name, values)


def column_corpus(file: ColumnFile, side: SideFiles, answers: Tally, warnings: Sequence[str] = ()) -> Corpus:
    marks = read_marks(side.documents, len(file.lengths), file.marks)
    words = file.tokens.strings if holds_tokens(file) else None
    return Corpus(file.lengths, marks, words, answers, warnings=tuple(warnings))


def token_answers(file: ColumnFile, answers: Column) -> TokenAnswers:
    tokens = file.tokens.strings().to_pylist()
    return TokenAnswers(answers.strings().to_pylist(), tokens, file.lengths.tolist())


def tokens_file(name: str, file: ColumnFile, *more_columns: str) -> Source:
    return write_columns(name, file, file.tokens.strings(), *more_columns)


def label_totals(tally: Tally) -> dict[str, int]:
    totals = np.bincount(tally.label, minlength=len(tally.labels)).tolist()
    return {label: total for label, total in zip(tally.labels, totals, strict=True) if total}
