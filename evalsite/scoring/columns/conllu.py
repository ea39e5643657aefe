"""Tells CoNLL-U and its kin from other wide files, and cuts it down to its words and tags.

Numbers, lemmas and syntax make nearly every line of a treebank distinct, and so slow and large to read.
"""

import io
import re

import numpy as np
import pyarrow as pa

from evalsite.common.arrays import Ints, strings_between, take
from evalsite.scoring.columns import ColumnFile
from evalsite.scoring.files.kinds import CONLLU, first_lines
from evalsite.scoring.files.sources import Source

_BLOCK_LINES = 2**15
_KEPT_CELLS = 5
DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")
HEADINGS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
KEPT_HEADINGS = HEADINGS[:_KEPT_CELLS]
_HEADINGS_OF_2009 = (
    *("ID", "FORM", "LEMMA", "PLEMMA", "POS", "PPOS", "FEAT", "PFEAT"),
    *("HEAD", "PHEAD", "DEPREL", "PDEPREL", "FILLPRED", "SENSE"),
)
_HEAD = r"^(\d*|_)$"


def standard_headings(file: ColumnFile) -> tuple[str, ...]:
    """The headings of CoNLL-U or CoNLL-2009, if the file has their width and its heads in their place."""
    if not file.numbered:
        return ()
    start = file.start()
    if file.width == len(HEADINGS) and start.column(HEADINGS.index("HEAD")).matches(_HEAD).all():
        return HEADINGS
    heads = [start.column(_HEADINGS_OF_2009.index(name)) for name in ("HEAD", "PHEAD")]
    is_2009 = all(column.matches(_HEAD).all() for column in heads) and heads[0].matches(r"\d").any()
    return _HEADINGS_OF_2009 if file.width >= len(_HEADINGS_OF_2009) and is_2009 else ()


def is_conllu(source: Source) -> bool:
    """Whether the file has the ten columns of CoNLL-U, and declares no others."""
    for line in first_lines(source):
        if (declared := DECLARATION.match(line)) and tuple(declared[1].upper().split()) != HEADINGS:
            return False
    lines = first_lines(source, comments=False)
    if not CONLLU.fits(lines) or not lines[0][0].isdigit():
        return False
    rows = [line.split("\t") for line in lines]
    return all(re.match(_HEAD, row[HEADINGS.index("HEAD")]) for row in rows if len(row) == len(HEADINGS))


def words_and_tags(source: Source) -> Source:
    """The same lines, with `1<TAB>form<TAB><TAB>upos<TAB>xpos` for a word."""
    offsets = np.frombuffer(source.lines_with_ends().buffers()[1], np.int32)
    data = np.frombuffer(source.with_line_feeds, np.uint8)
    file = io.BytesIO()
    for first in range(0, len(offsets) - 1, _BLOCK_LINES):
        edges = offsets[first : first + _BLOCK_LINES + 1]
        file.write(_cut(data[edges[0] : edges[-1]].copy(), edges - edges[0]))
    return Source(source.name, file.getvalue())


def _cut(text: Ints, edges: Ints) -> pa.Buffer:
    """The kept stretches of the lines that start at `edges`. It overwrites some of `text`."""
    tabs = np.flatnonzero(text == ord("\t"))
    first_tab = np.searchsorted(tabs, edges)
    start = edges[:-1]
    end = edges[1:]
    numbered = (text[start] >= ord("0")) & (text[start] <= ord("9"))
    words = np.flatnonzero(numbered & (np.diff(first_tab) >= _KEPT_CELLS))
    after_id, after_form, after_lemma, after_xpos = (tabs[first_tab[words] + cell] for cell in (0, 1, 2, 4))
    # A longer id may be a range or an empty node, and stays.
    is_plain = after_id - start[words] < 3
    text[after_id[is_plain] - 1] = ord("1")
    text[after_xpos] = ord("\n")
    # Two stretches of each line are kept. For any line but a word's, the first is all of it.
    cuts = np.column_stack([start, end, end, end])
    begin = np.where(is_plain, after_id - 1, start[words])
    cuts[words] = np.column_stack([begin, after_form + 1, after_lemma, after_xpos + 1])
    kept = take(strings_between(pa.py_buffer(text), cuts.ravel()), np.arange(0, cuts.size, 2))
    kept_sizes = cuts[:, 1::2] - cuts[:, ::2]
    return kept.buffers()[2][: int(kept_sizes.sum())]
