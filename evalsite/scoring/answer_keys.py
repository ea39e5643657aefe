"""A gold's items with their answers, in the forms by which `evalsite.overlap` finds them in other files."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class RowAnswers:
    """An answer for each row: a label, a number or a short string."""

    answers: Sequence[str]
    # The columns that together name a row, such as its id, its text, or a query and a document.
    # Without any, rows are known by their order.
    keys: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class TokenAnswers:
    """An answer for each token of running text, such as a tag, a head or a correction."""

    answers: Sequence[str]
    tokens: Sequence[str]
    # Tokens in each sentence.
    lengths: Sequence[int]


@dataclass(frozen=True)
class TextAnswers:
    """Answers that are known by their own words, such as translations."""

    answers: Sequence[str]
    # What participants get anyway, such as the sentences before their correction. Its wording is no secret.
    given: Sequence[str] = ()


AnswerKey = RowAnswers | TokenAnswers | TextAnswers
