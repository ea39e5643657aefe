"""Reads a spelling gold: `token<TAB>correction`, and optionally a category."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import Prefix

from evalsite.common.arrays import Bools, Ints, Strings, bools, distinct, ints, take
from evalsite.common.errors import counted, quote
from evalsite.scoring.columns import Column, ColumnFile, read_columns
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.counts import Tally
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.kinds import first_lines
from evalsite.scoring.files.sources import Source
from evalsite.scoring.technology import Gold, SideFiles

KINDS = ("insertion", "deletion", "substitution", "transposition", "several")
# TEMAA's bands: the most frequent words up to each share of the text, and then the rest.
BAND_COVERAGE = (0.48, 0.69, 0.82)
BANDS = ("0–48%", "48–69%", "69–82%", "82–100%")
NO_CATEGORY = "(none)"
# Below this, error recall still varies with the number of errors (Eiselen 2013).
FEW_ERRORS = 80
SEEDING_NOTES = {
    "random": "The errors are seeded by random edits, which checkers catch far more often than real errors.",
    "rules": "The errors are seeded by rewrite rules, so scores may differ from those on real errors.",
    "list": "The errors are seeded from a list of real errors, so scores may differ from those on real text.",
}
_SEEDED = re.compile(rf"#\s*seeded\s*=\s*({'|'.join(SEEDING_NOTES)})\b", re.IGNORECASE)
_FIX = "Give `token<TAB>correction` on each line, with the correction empty for a correct word."
_SAMPLED_ERRORS = 200
_HEADER = re.compile(
    r'(?i)"?(tokens?|words?|form|original|source|input|misspell(ing|ed)|error|typo|wrong|incorrect)"?\t'
    r'"?(correct(ions?|ed)?([ _](word|form|spelling))?|target|gold|right|intended)"?(\t.*)?'
)
_LINES_ABOVE_HEADER = 3


@dataclass(frozen=True)
class SpellingGold(Gold):
    file: ColumnFile
    corrections: Column
    # The tokens that are scored: all, or the first of each type. The next two have an entry for each.
    scored: Ints
    row: Ints
    is_error: Bools
    # Each error's index in KINDS.
    kind: Ints
    seeded_by: tuple[str, ...]

    @cached_property
    def characters(self) -> Ints:
        """The characters of each row of the counts, with a space after each token."""
        tokens = self.file.tokens
        lengths = ints(pc.utf8_length(tokens.values))[tokens.code[self.scored]] + 1
        return np.bincount(self.row, lengths).astype(np.int64)

    @cached_property
    def band(self) -> Ints:
        """Each scored token's band, by how often the gold has the intended word. Ties share a band."""
        tokens = self.file.tokens
        corrections = self.corrections
        word, _ = distinct(pc.utf8_lower(pa.concat_arrays([tokens.values, corrections.values])))
        is_corrected = ~corrections.matches("^$")
        intended = word[np.where(is_corrected, len(tokens.values) + corrections.code, tokens.code)]
        frequencies, level, words = np.unique(-np.bincount(intended), return_inverse=True, return_counts=True)
        covered = -frequencies * words
        before = (np.cumsum(covered) - covered) / len(intended)
        band_of_word = np.searchsorted(BAND_COVERAGE, before, "right").astype(np.int8)[level]
        return band_of_word[intended[self.scored]]

    @cached_property
    def categories(self) -> tuple[Ints, tuple[str, ...]] | None:
        column = self.file.column(2)
        names = self.file.labels(column)
        if not any(names):
            return None
        return column.code[self.scored], tuple(name or NO_CATEGORY for name in names)


def read_gold(source: Source, side: SideFiles, *, types: bool, first_release: bool = False) -> SpellingGold:
    file = read_columns(source if first_release else _without_headings(source), spaces=False)
    tokens = file.tokens
    corrections = file.column(1)
    corrected = np.flatnonzero(~corrections.matches("^$"))
    is_error = np.zeros(len(file), np.bool_)
    is_error[corrected] = bools(pc.not_equal(_at(tokens, corrected), _at(corrections, corrected)))
    _refuse_other_files(file, corrections, is_error)

    marks = read_marks(side.documents, len(file.lengths), file.marks)
    # One number for each pair of a token and its correction.
    correction = np.where(is_error, corrections.code + 1, 0)
    pair = tokens.code.astype(np.int64) * (len(corrections.values) + 1) + correction
    scored = np.arange(len(file), dtype=np.int32)
    row = file.sentence
    if types:
        scored = np.sort(np.unique(pair, return_index=True)[1])
        row = np.arange(len(scored))
        marks = _marks_of_types(marks, file.sentence[scored])
    errors = scored[is_error[scored]]
    _, first, same = np.unique(pair[errors], return_index=True, return_inverse=True)
    misspelled = _at(tokens, errors[first]).to_pylist()
    intended = _at(corrections, errors[first]).to_pylist()
    kinds = map(error_kind, misspelled, intended)
    kind = np.array([KINDS.index(name) for name in kinds], np.int32)[same]

    found = map(_SEEDED.match, file.comments.values.to_pylist())
    seeded_by = tuple(sorted({match[1].lower() for match in found if match}))
    error_row = row[is_error[scored]]
    rows = int(row[-1]) + 1
    error_word, error_words = distinct(_at(tokens, errors))
    errors_in_row = np.bincount(error_row, minlength=rows)
    corpus = Corpus(
        np.bincount(row),
        marks,
        lambda: _at(tokens, scored),
        Tally(error_row, kind, KINDS),
        error_words=Tally(error_row, error_word, tuple(error_words.to_pylist())),
        shares={
            f"{name}_share": (np.bincount(error_row[kind == index], minlength=rows), errors_in_row)
            for index, name in enumerate(KINDS[:-1])
        },
        notes=_notes(seeded_by, len(errors)),
        notes_on_answers=_notes((), len(errors)),
        warnings=_possible_corrections(file, is_error),
        owner_notes=(
            f"Error precision (Pi) depends on the error density, which is {len(errors) / len(scored):.2%} "
            f"here: {counted(len(errors), 'error')} in {counted(len(scored), 'type' if types else 'token')}.",
        ),
    )
    return SpellingGold(corpus, file, corrections, scored, row, is_error[scored], kind, seeded_by)


def _without_headings(source: Source) -> Source:
    """The same lines, with the header and any title above it left blank."""
    start = first_lines(source, comments=False)[: _LINES_ABOVE_HEADER + 1]
    if start and start[0].startswith("```"):
        raise source.error("The file is wrapped in a Markdown fence.", "Remove the lines with ```.", 1)
    for index, row in enumerate(start):
        if _HEADER.fullmatch(row.strip()):
            lines = source.lines().to_pylist()
            filled = (at for at, line in enumerate(lines) if line.strip() and not line.startswith("#"))
            for at in list(islice(filled, index + 1)):
                lines[at] = ""
            return Source(source.name, "\n".join(lines).encode())
        if "\t" in row.strip():
            break
    return source


def error_kind(token: str, correction: str) -> str:
    """The one slip that turns the correction into the token, or "several"."""
    start = Prefix.similarity(token, correction)
    wrong = token[start:]
    right = correction[start:]
    if wrong and wrong[1:] == right:
        return "insertion"
    if right and wrong == right[1:]:
        return "deletion"
    if wrong[1:] == right[1:]:
        return "substitution"
    if wrong[:2] == right[:2][::-1] and wrong[2:] == right[2:]:
        return "transposition"
    return "several"


def _at(column: Column, tokens: Ints) -> Strings:
    return take(column.values, column.code[tokens])


def _marks_of_types(marks: Marks, sentence: Ints) -> Marks:
    domain = None if marks.domain is None else marks.domain[sentence]
    return replace(marks, document=np.arange(len(sentence)), domain=domain)


def _notes(seeded_by: tuple[str, ...], errors: int) -> tuple[str, ...]:
    notes = [SEEDING_NOTES[method] for method in seeded_by]
    if errors < FEW_ERRORS:
        notes.append(
            f"Error recall (Ri) rests on fewer than {FEW_ERRORS} errors, too few for a stable score."
        )
    return tuple(notes)


def _possible_corrections(file: ColumnFile, is_error: Bools) -> tuple[str, ...]:
    """A correction after a space is part of its token, and would reach participants in the input."""
    spaced = np.flatnonzero(file.tokens.matches(r"\pL \pL") & ~is_error)
    if not len(spaced):
        return ()
    place = f"The token {quote(file.tokens[spaced[0]])} on line {file.line[spaced[0]]}"
    return (f"{place} holds a space. If it ends in a correction, put a tab before that.",)


def _refuse_other_files(file: ColumnFile, corrections: Column, is_error: Bools) -> None:
    if file.numbered:
        raise file.error("The lines are numbered, as in CoNLL-U.", _FIX, 0)
    if (blank := file.tokens.matches("^$")).any():
        raise file.error("The line has no token.", _FIX, int(blank.argmax()))
    if not file.tabbed and (joined := file.tokens.matches(r"\S[ ,;]\S|\pL[,;]$")).any():
        cause = f"No tab parts the columns of {quote(file.tokens[int(joined.argmax())])}."
        raise file.error(cause, _FIX, int(joined.argmax()))
    if is_error.mean() > 0.5:
        # A test suite may hold nothing but errors, but then each correction resembles its token.
        sample = np.flatnonzero(is_error)[:_SAMPLED_ERRORS].tolist()
        pairs = [(set(file.tokens[token].lower()), set(corrections[token].lower())) for token in sample]
        if np.mean([len(one & other) / len(one | other) for one, other in pairs]) < 0.35:
            cause = (
                f"The second column holds labels such as {quote(corrections[sample[0]])}, not corrections."
            )
            raise file.error(cause, _FIX, sample[0])
