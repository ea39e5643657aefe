"""Reads CoNLL-U into a treebank, and refuses words that form no trees."""

import numpy as np
import pyarrow.compute as pc

from evalsite.common import limits
from evalsite.common.arrays import Bools, Ints, Strings, are_empty, bools, distinct, ints, matches, take
from evalsite.common.errors import counted, quote
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import merged
from evalsite.scoring.technologies.parsing.treebank import (
    DEPREL,
    FORM,
    HEAD,
    ID,
    ROOT,
    SPACES,
    WIDTH,
    Rows,
    Spans,
    Treebank,
    trimmed_lines,
)

_NUMBER = r"[0-9]{1,9}"
_HEAD_FIX = "Give the number of the word's head in its sentence, or 0 for the root."


def read_treebank(source: Source, *, multiple_roots: bool = False) -> Treebank:
    rows, block = _read_rows(source)
    first, last, is_range, is_word = _read_ids(rows)
    if not is_word.any():
        raise source.error("The file has no words.", "Give CoNLL-U, with a line for each word.", 1)
    words = rows.pick(is_word)
    sentence = np.cumsum(np.diff(block[is_word], prepend=-1) > 0) - 1
    first_word = np.searchsorted(sentence, sentence)
    _check_numbering(words, first[is_word], np.arange(len(words)) - first_word + 1)

    in_multiword = _multiword_members(rows, block, first, last, is_range, is_word)
    is_token = is_range.copy()
    is_token[is_word] = ~in_multiword
    tokens = rows.pick(is_token)
    forms = _without_spaces(tokens.column(FORM))
    sizes = ints(pc.binary_length(forms))
    tokens.refuse(sizes == 0, lambda _: "The form is empty.", "Give the token's characters.")
    end = np.cumsum(sizes)

    parent = _read_parents(words, sentence, first_word)
    _refuse_cycles(words, parent)
    if not multiple_roots:
        _refuse_further_roots(words, parent, sentence)
    token = np.cumsum(is_token)[is_word] - 1
    spans = Spans(end - sizes, end)
    relation, relations = _read_relations(words)
    return Treebank(words, tokens, forms, spans, token, in_multiword, sentence, parent, relation, relations)


def _read_rows(source: Source) -> tuple[Rows, Ints]:
    """The lines that are neither blank nor comments, and how many blank lines come before each."""
    lines = trimmed_lines(source)
    is_blank = are_empty(lines)
    kept = np.flatnonzero(~is_blank & ~bools(pc.starts_with(lines, "#")))
    # An eleventh cell holds all that follows the tenth.
    cells = pc.split_pattern(take(lines, kept), "\t", max_splits=WIDTH)
    offsets = ints(cells.offsets)
    rows = Rows(source, kept + 1, cells.values, offsets[:-1])
    widths = np.diff(offsets)
    is_faulty = widths < WIDTH
    if (is_long := widths > WIDTH).any():
        is_faulty[is_long] = matches(rows.pick(is_long).column(WIDTH), r"\S")

    def cause(row: int) -> str:
        width = lines[int(kept[row])].as_py().count("\t") + 1
        return f"The line has {counted(width, 'column')}, and CoNLL-U has {WIDTH}."

    rows.refuse(is_faulty, cause, "Put a tab between columns, and _ in a column without a value.")
    return rows, np.cumsum(is_blank, dtype=np.intp)[kept]


def _read_ids(rows: Rows) -> tuple[Ints, Ints, Bools, Bools]:
    """Each row's first and last word number, and whether it is a range or a word. Others are empty nodes."""
    code, ids = distinct(rows.column(ID))
    ids = pc.ascii_trim_whitespace(ids)
    rows.refuse(
        ~matches(ids, rf"^{_NUMBER}([-.]{_NUMBER})?$")[code],
        lambda row: f"The id {quote(rows.cell(row, ID))} is not a word's number.",
        "Number a word as 3, a multiword token as 3-4, and an empty node as 3.1.",
    )
    first = ints(pc.cast(pc.replace_substring_regex(ids, "[-.].*", ""), "int64"))
    last = ints(pc.cast(pc.replace_substring_regex(ids, ".*[-.]", ""), "int64"))
    return first[code], last[code], matches(ids, "-")[code], ~matches(ids, "[-.]")[code]


def _check_numbering(words: Rows, given: Ints, expected: Ints) -> None:
    # One missing line shifts the rest of its sentence, which is one fault.
    shift = given - expected
    is_new = (np.diff(shift, prepend=0) != 0) | (expected == 1)
    words.refuse(
        (shift != 0) & is_new,
        lambda word: f"The word has the id {given[word]}, where {expected[word]} should come.",
        "Number each sentence's words from 1, and put a blank line after each sentence.",
    )


def _multiword_members(
    rows: Rows, block: Ints, first: Ints, last: Ints, is_range: Bools, is_word: Bools
) -> Bools:
    """Which words belong to a multiword token."""
    word_rows = np.flatnonzero(is_word)
    start = np.cumsum(is_word)[is_range]
    end = start + last[is_range] - first[is_range] + 1
    first_row = word_rows.take(start, mode="clip")
    last_row = word_rows.take(end - 1, mode="clip")
    fits = (start < end) & (end <= len(word_rows))
    fits &= (first[first_row] == first[is_range]) & (block[last_row] == block[is_range])
    fits[1:] &= start[1:] >= end[:-1]
    ranges = rows.pick(is_range)
    ranges.refuse(
        ~fits,
        lambda row: f"The multiword token {quote(ranges.cell(row, ID))} is not followed by just its words.",
        "Put each of its words on a line below it, and let no two ranges overlap.",
    )
    size = len(word_rows) + 1
    return np.cumsum(np.bincount(start, minlength=size) - np.bincount(end, minlength=size))[:-1] > 0


def _without_spaces(forms: Strings) -> Strings:
    code, spellings = distinct(forms)
    return take(pc.replace_substring_regex(spellings, f"[{SPACES}]", ""), code)


def _read_parents(words: Rows, sentence: Ints, first_word: Ints) -> Ints:
    code, heads = distinct(words.column(HEAD))
    heads = pc.ascii_trim_whitespace(heads)
    words.refuse(
        ~matches(heads, f"^{_NUMBER}$")[code],
        lambda word: f"The head {quote(words.cell(word, HEAD))} is not a word's number.",
        _HEAD_FIX,
    )
    head = ints(pc.cast(heads, "int64"))[code]
    length = np.bincount(sentence)[sentence]
    words.refuse(
        head > length,
        lambda word: f"The head {head[word]} lies outside the sentence of {counted(length[word], 'word')}.",
        _HEAD_FIX,
    )
    return np.where(head == 0, ROOT, first_word + head - 1)


def _refuse_cycles(words: Rows, parent: Ints) -> None:
    # Each round doubles the steps taken towards the root. The last entry is the root's own parent.
    ancestor = np.append(parent, [ROOT])
    lowest_passed = np.arange(len(ancestor))
    for _ in range(len(ancestor).bit_length()):
        if (ancestor == ROOT).all():
            return
        lowest_passed = np.minimum(lowest_passed, lowest_passed[ancestor])
        ancestor = ancestor[ancestor]
    starts_cycle = np.zeros(len(words), bool)
    starts_cycle[lowest_passed[ancestor[ancestor != ROOT]]] = True
    words.refuse(
        starts_cycle,
        lambda word: f"The heads form a cycle: word {words.cell(word, ID)} depends on itself.",
        "Change a head, so that every word leads to the root.",
    )


def _refuse_further_roots(words: Rows, parent: Ints, sentence: Ints) -> None:
    roots = np.flatnonzero(parent == ROOT)
    is_further = np.zeros(len(words), bool)
    is_further[roots[1:]] = np.diff(sentence[roots]) == 0
    fix = "Give the head 0 to one word of a sentence. A task may allow more with the option multiple_roots."
    words.refuse(is_further, lambda _: "The sentence has more than one root.", fix)


def _read_relations(words: Rows) -> tuple[Ints, tuple[str, ...]]:
    code, spellings = distinct(words.column(DEPREL))
    if len(spellings) > limits.MAX_LABELS:
        cause = f"The file has more than {limits.MAX_LABELS:,} distinct relations."
        line = words.line[np.argmax(code == limits.MAX_LABELS)]
        raise words.source.error(cause, "Check the order of the columns.", line)
    return merged(code, [name.partition(":")[0].strip() for name in spellings.to_pylist()])
