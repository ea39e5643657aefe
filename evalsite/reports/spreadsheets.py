"""Writes CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

# A spreadsheet reads a cell that starts with one of these as a formula, also after white space.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """A CSV file in which text stays text. Pass numbers as numbers, and None for an empty cell.

    All text is quoted, so a spreadsheet that splits on semicolons or tabs cannot cut a formula out of it.
    The byte order mark makes Excel read the file as UTF-8.
    """
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> object:
    if isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))):
        return "'" + cell
    return cell
