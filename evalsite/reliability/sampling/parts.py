"""One part of a gold as a corpus of its own, with no trace of the other sentences."""

from dataclasses import replace
from typing import Literal

import numpy as np

from evalsite.common.arrays import Bools, Strings, take
from evalsite.scoring.corpus import Corpus
from evalsite.scoring.counts import Amounts, Counts, Tally
from evalsite.scoring.items import Items

Part = Literal["whole", "public", "hidden"]


def corpus_part(corpus: Corpus, kept: Bools) -> Corpus:
    marks = corpus.marks
    if marks.document is not None:
        marks = replace(marks, document=marks.document[kept])
    if marks.domain is not None:
        marks = replace(marks, domain=marks.domain[kept])
    if read_text := marks.read_text:
        marks = replace(marks, read_text=lambda: _text_part(read_text(), kept))
    # What keeps answers hidden is not cut by them.
    marks = replace(marks, text_only=corpus.words_are_answers)
    part = replace(
        corpus,
        tokens=corpus.tokens[kept],
        marks=marks,
        answers=_answers_part(corpus.answers, kept),
        error_words=_answers_part(corpus.error_words, kept),
        shares={name: (some[kept], whole[kept]) for name, (some, whole) in corpus.shares.items()},
    )
    if corpus.answer_numbers is not None:
        part = replace(part, answer_numbers=corpus.answer_numbers[kept])
    read_words = corpus.read_words
    if read_words is None:
        return part
    return replace(
        part, read_words=lambda: take(read_words(), np.flatnonzero(np.repeat(kept, corpus.tokens)))
    )


def counts_part(counts: Counts, kept: Bools) -> Counts:
    columns = dict(counts.columns)
    for name, column in counts.columns.items():
        if isinstance(column, Tally):
            columns[name] = _tally_part(column, kept)
        elif isinstance(column, Amounts):
            columns[name] = replace(column, values=column.values[kept])
        elif isinstance(column, Items):
            columns[name] = column.part(kept)
        else:
            columns[name] = column[kept]
    return replace(counts, sentences=int(np.count_nonzero(kept)), columns=columns)


def _text_part(text: Strings | None, kept: Bools) -> Strings | None:
    return None if text is None else take(text, np.flatnonzero(kept))


def _tally_part(tally: Tally, kept: Bools) -> Tally:
    inside = kept[tally.sentence]
    new_number = np.cumsum(kept) - 1
    return Tally(new_number[tally.sentence[inside]], tally.label[inside], tally.labels)


def _answers_part(answers: Tally | None, kept: Bools) -> Tally | None:
    """With only the labels that occur in the part, in an order that owes nothing to the other sentences."""
    if answers is None:
        return None
    part = _tally_part(answers, kept)
    used = sorted(np.unique(part.label).tolist(), key=lambda label: answers.labels[label])
    new_label = np.zeros(len(answers.labels), np.int32)
    new_label[used] = np.arange(len(used))
    return Tally(part.sentence, new_label[part.label], tuple(answers.labels[label] for label in used))
