"""Finds a gold's items and the same items in an output, and makes the files of any subset of them."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalsite.common.arrays import Bools, Ints
from evalsite.common.errors import InputError, quote
from evalsite.common.user_values import plain_number
from evalsite.scoring.scorers.description import ItemKind
from evalsite.scoring.scorers.folders import Files
from evalsite.scoring.scorers.pieces import Pieces, take_apart
from evalsite.scoring.tables.choice import NO_ID
from evalsite.scoring.tables.headings import plain_heading

# In a folder with so many files, each is taken for a document.
MANY_FILES = 20
# The item of a piece that stays in every cut.
ALWAYS = -1
_NO_DATA = re.compile(r"(?i)(^|/)(readme|licen[sc]e|metadata|description)[^/]*$|\.(md|py|sh|ya?ml|pdf)$")
_ID = re.compile(r"^(|id|idx|index|qid|uid|guid|pairid)$|_id$")


@dataclass(frozen=True, repr=False)
class CutFile:
    pieces: Pieces
    # The item that each piece belongs to.
    item: Ints


@dataclass(frozen=True, repr=False)
class Cuttable:
    """Files, with the items in them. A file that is in neither mapping stays whole in every cut."""

    files: Files
    items: int
    cut_files: Mapping[str, CutFile]
    # The files that are one item each.
    item_of_file: Mapping[str, int]

    def cut(self, kept: Bools) -> Files:
        # The last place is that of `ALWAYS`.
        kept = np.append(kept, True)
        contents = {}
        for path, data in self.files.contents.items():
            if file := self.cut_files.get(path):
                contents[path] = file.pieces.join(kept[file.item].tolist())
            elif kept[self.item_of_file.get(path, ALWAYS)]:
                contents[path] = data
        return replace(self.files, contents=contents)


def find_items(gold: Files, kind: ItemKind, id_column: str) -> Cuttable:
    """Files with equally many items are taken to run side by side, as a source and its references do.

    A gold that cannot be taken apart is one item.
    """
    paths = _data_paths(gold)
    if kind == "files" or (kind == "auto" and len(paths) >= MANY_FILES):
        numbers = _numbered([_stem(path) for path in paths])
        return Cuttable(gold, max(numbers, default=0) + 1, {}, dict(zip(paths, numbers, strict=True)))
    files = {}
    for path in paths:
        if pieces := take_apart(gold.contents[path], kind):
            files[path] = CutFile(pieces, _items_in(pieces, id_column, path))
    sizes = [int(file.item.max()) + 1 for file in files.values()]
    if len(set(sizes)) <= 1:
        return Cuttable(gold, max(sizes, default=1), files, {})
    start = 0
    for path, size in zip(files, sizes, strict=True):
        files[path] = replace(files[path], item=files[path].item + start)
        start += size
    return Cuttable(gold, start, files, {})


def match_items(gold: Cuttable, system: Files, id_column: str) -> Cuttable | None:
    """The gold's items in an output. None unless every file of it can be matched."""
    paths = _data_paths(system)
    if gold.item_of_file:
        by_stem = {_stem(path): item for path, item in gold.item_of_file.items()}
        found = {path: by_stem[_stem(path)] for path in paths if _stem(path) in by_stem}
        return Cuttable(system, gold.items, {}, found) if 2 * len(found) > len(paths) else None
    partners = _partners(list(gold.cut_files), paths)
    side_by_side = all(file.item.min() == 0 for file in gold.cut_files.values())
    files = {}
    for path in paths:
        partner = partners.get(path)
        if partner is None and side_by_side:
            partner = next(iter(gold.cut_files), None)
        matched = _match_file(gold.cut_files[partner], system.contents[path], id_column) if partner else None
        if matched:
            files[path] = matched
        elif path in partners or len(partners) < len(gold.cut_files):
            return None
    return Cuttable(system, gold.items, files, {}) if files else None


def ids_of(pieces: Pieces, id_column: str) -> list[str] | None:
    """From the stated column, or else from the first with different values that may hold ids."""
    heading = plain_heading(id_column)
    columns = list(pieces.columns.values())
    if heading == NO_ID:
        return None
    if heading:
        if heading.isdecimal() and 0 < int(heading) <= len(columns):
            return _plain_ids(columns[int(heading) - 1])
        return _plain_ids(pieces.columns[heading]) if heading in pieces.columns else None
    for cells in _possible_ids(pieces):
        if len(set(cells)) == len(cells):
            return _plain_ids(cells)
    return None


def _possible_ids(pieces: Pieces) -> list[list[str]]:
    """The columns that are headed as ids, and then the first of several."""
    found = [cells for name, cells in pieces.columns.items() if name and _ID.search(name)]
    if len(pieces.columns) > 1:
        found.append(next(iter(pieces.columns.values())))
    return found


def _items_in(pieces: Pieces, id_column: str, path: str) -> Ints:
    """Rows that share a stated id are one item, as the judgements of one query are."""
    ids = ids_of(pieces, id_column)
    if ids is None and plain_heading(id_column) not in ("", NO_ID):
        fix = "Give the id column's heading, or its number from 1."
        raise InputError(f"It has no column {quote(id_column)}.", fix, path)
    return np.array(_numbered(ids)) if ids and id_column else np.arange(len(pieces))


def _match_file(gold: CutFile, data: bytes, id_column: str) -> CutFile | None:
    # An output may have a header that the gold lacks, or lack the gold's.
    kinds: list[ItemKind] = ["blocks"] if gold.pieces.kind == "blocks" else ["auto", "lines", "rows"]
    for kind in kinds:
        pieces = take_apart(data, kind)
        if not pieces or (pieces.kind == "blocks") != (gold.pieces.kind == "blocks"):
            continue
        item = _by_id(gold, pieces, id_column)
        if item is not None:
            return CutFile(pieces, item)
        if len(pieces) == len(gold.pieces):
            return CutFile(pieces, gold.item)
    return _by_line(gold, data)


def _by_id(gold: CutFile, system: Pieces, id_column: str) -> Ints | None:
    """By the column that has most of the gold's ids. None if none has, or if the rows are in order anyway."""
    ids = ids_of(gold.pieces, id_column)
    if ids is None or not system.columns:
        return None
    item_of_id = dict(zip(ids, gold.item.tolist(), strict=True))
    stated = ids_of(system, id_column) if id_column else None
    best = None
    most = 0
    for cells in [stated] if stated else _possible_ids(system):
        item = np.array([item_of_id.get(each, ALWAYS) for each in _plain_ids(cells)])
        known = item[item != ALWAYS]
        distinct = len(np.unique(known))
        # Labels such as 0 and 1 may be ids too, but they are few.
        if 2 * len(known) > len(item) and 2 * distinct > len(item_of_id) and distinct > most:
            best = item
            most = distinct
    if best is not None and len(best) == len(gold.item) and ((best == gold.item) | (best == ALWAYS)).all():
        return None
    return best


def _by_line(gold: CutFile, data: bytes) -> CutFile | None:
    """Line for line, where blank lines are empty answers and so differ between the files."""
    lines = data.decode(errors="surrogateescape").removesuffix("\n").split("\n")
    lengths = [text.removesuffix("\n").count("\n") + 1 for text in gold.pieces.texts]
    item = np.append(np.repeat(gold.item, lengths), np.full(gold.pieces.tail.count("\n"), ALWAYS))
    if gold.pieces.kind == "rows" or len(lines) != len(item):
        return None
    return CutFile(Pieces("lines", [line + "\n" for line in lines]), item)


def _partners(gold: Sequence[str], system: Sequence[str]) -> dict[str, str]:
    """The gold's file for each of an output's: by path, by stem, or by what sets its name apart."""
    partners: dict[str, str] = {}
    for names in (list, _stems, _differences):
        gold = [path for path in gold if path not in partners.values()]
        system = [path for path in system if path not in partners]
        by_name = dict(zip(names(gold), gold, strict=True))
        for name, path in zip(names(system), system, strict=True):
            if name in by_name:
                partners[path] = by_name[name]
    return partners


def _differences(paths: Sequence[str]) -> list[str]:
    """`en` and `de` for `gold_en.txt` and `gold_de.txt`."""
    start = _shared_length(paths)
    rests = [path[start:] for path in paths]
    end = _shared_length([rest[::-1] for rest in rests])
    return [rest[: len(rest) - end] for rest in rests]


def _shared_length(texts: Sequence[str]) -> int:
    from rapidfuzz.distance import Prefix

    # What the first and the last in order share, all share.
    return Prefix.similarity(min(texts, default=""), max(texts, default=""))


def _data_paths(files: Files) -> list[str]:
    return [path for path in files.contents if not _NO_DATA.search(path)] or list(files.contents)


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def _stems(paths: Sequence[str]) -> list[str]:
    return [_stem(path) for path in paths]


def _plain_ids(cells: Sequence[str]) -> list[str]:
    return [cell if cell.isdigit() else plain_number(cell.strip('"')) for cell in cells]


def _numbered(names: Sequence[str]) -> list[int]:
    numbers: dict[str, int] = {}
    return [numbers.setdefault(name, len(numbers)) for name in names]
