"""The sizes, documents and domains of a gold that only its scorer understands."""

import zlib
from collections.abc import Sequence

import numpy as np

from evalsite.common import limits
from evalsite.common.arrays import Ints, encode, strings
from evalsite.scoring.columns.marks import marks_from_comments
from evalsite.scoring.corpus import Corpus, Marks
from evalsite.scoring.documents_file import read_marks
from evalsite.scoring.files.sources import Source
from evalsite.scoring.labels.matching import is_sorted_by_label
from evalsite.scoring.scorers.cutting import CutFile, Cuttable
from evalsite.scoring.scorers.pieces import Pieces, is_comment
from evalsite.scoring.tables.choice import SIDE_COLUMNS

_BLOCKS = 10
_MOST_LABELS = 50


def corpus_of(gold: Cuttable, documents: Source | None) -> Corpus:
    tokens = np.zeros(gold.items, np.int64)
    # They stand for the answers, by which cards know that they are of one corpus.
    checksums = np.zeros(gold.items)
    for path, item in gold.item_of_file.items():
        words = gold.files.contents[path].split()
        tokens[item] += len(words)
        checksums[item] += zlib.crc32(b" ".join(words))
    for file in gold.cut_files.values():
        np.add.at(tokens, file.item, [_tokens(text, file.pieces) for text in file.pieces.texts])
        np.add.at(checksums, file.item, [_checksum(text) for text in file.pieces.texts])
    return Corpus(
        np.maximum(tokens, 1),
        read_marks(documents, gold.items, _marks(gold)),
        answer_numbers=checksums,
        one_answer_each=all(file.pieces.kind == "rows" for file in gold.cut_files.values()),
    )


def _tokens(text: str, pieces: Pieces) -> int:
    if pieces.kind == "blocks":
        return sum(1 for line in text.split("\n") if line.strip() and not is_comment(line))
    return 1 if pieces.kind == "rows" else len(text.split())


def _checksum(text: str) -> int:
    return zlib.crc32(" ".join(text.split()).encode(errors="surrogateescape"))


def _marks(gold: Cuttable) -> Marks:
    files = list(gold.cut_files.values())
    if not files:
        return Marks(np.arange(gold.items))
    if files[-1].item.min() == 0:
        return _marks_in(files[0])
    # Each cut must keep most of every file, since a scorer may need them all.
    documents = []
    start = _BLOCKS
    for file in files:
        document = _marks_in(file).document
        if document is None or not document.any():
            documents.append(_spread(np.zeros(int(np.ptp(file.item)) + 1, np.intp)))
        else:
            documents.append(document + start)
            start += int(document.max()) + 1
    return Marks(np.concatenate(documents))


def _marks_in(file: CutFile) -> Marks:
    """For each of the file's items."""
    pieces = file.pieces
    if pieces.kind == "blocks":
        return _marks_in_comments(pieces)
    _, first = np.unique(file.item, return_index=True)
    document = domain = None
    domains: Sequence[str] = ()
    for heading, cells in pieces.columns.items():
        if heading in ("document", *SIDE_COLUMNS["document"]):
            document = _encode(cells)[0][first]
        elif heading in ("domain", *SIDE_COLUMNS["domain"]) and len(set(cells)) <= limits.MAX_LABELS:
            domain, domains = _encode([cells[at] for at in first])
    if document is None and pieces.columns:
        labels, names = _encode(list(pieces.columns.values())[-1])
        if 1 < len(names) <= _MOST_LABELS and is_sorted_by_label(labels):
            document = _spread(labels[first])
    return Marks(document, domain, tuple(domains))


def _marks_in_comments(blocks: Pieces) -> Marks:
    comments = []
    positions = []
    for position, text in enumerate(blocks.texts):
        for line in filter(is_comment, text.split("\n")):
            comments.append(_printable(line.strip()))
            positions.append(position)
    if not comments:
        return Marks()
    code = np.arange(len(comments))
    return marks_from_comments(strings(comments), code, np.array(positions), np.arange(len(blocks)))


def _spread(group: Ints) -> Ints:
    """Blocks that each take their share of every group's items."""
    block = np.zeros(len(group), np.intp)
    for each in np.unique(group):
        members = np.flatnonzero(group == each)
        block[members] = np.arange(len(members)) * _BLOCKS // len(members)
    return block


def _encode(cells: Sequence[str]) -> tuple[Ints, Sequence[str]]:
    return encode(strings([_printable(cell) for cell in cells]))


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()
