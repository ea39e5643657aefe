"""Takes one file apart into lines, rows or blocks, so that some of them make a file of the same form."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, pairwise

from evalsite.common.user_values import DECIMAL, plain_number
from evalsite.scoring.columns.marks import DOCUMENT_START
from evalsite.scoring.scorers.description import ItemKind
from evalsite.scoring.tables.headings import plain_heading

_BYTE_ORDER_MARK = "\ufeff"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_LINE_ENDED_BY_CR = re.compile(r"[^\r]*\r|[^\r]+")
_USUAL_HEADING = re.compile(
    r"(^|_)(id|idx|index|labels?|text|sentence|score|class|target|answer|gold|category|pred\w*)($|_)"
)
_COMMENT = re.compile(r"#( |\w+ *=)")
# Blank lines that are further apart than this are empty items, and part no blocks.
_LONGEST_USUAL_BLOCK = 200
_STRAY_BLANK_ROWS = 5
_SAMPLE = 1_000


@dataclass(frozen=True, repr=False)
class Pieces:
    kind: ItemKind
    texts: list[str]
    # What every cut keeps, such as a header, and what stands between pieces.
    head: str = ""
    between: str = ""
    tail: str = ""
    # By plain heading, or by number from 1 where there is no header.
    columns: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.texts)

    def join(self, kept: Iterable[bool]) -> bytes:
        text = self.head + self.between.join(compress(self.texts, kept)) + self.tail
        return text.encode(errors="surrogateescape")


def take_apart(data: bytes, kind: ItemKind = "auto") -> Pieces | None:
    """None for a file that is no text. Bytes that are not UTF-8 pass through unchanged."""
    if b"\0" in data or not data.strip():
        return None
    text = data.decode(errors="surrogateescape")
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    text = text.removeprefix(mark)
    lines = (_LINE if "\n" in text else _LINE_ENDED_BY_CR).findall(text)
    if kind == "blocks":
        return _blocks(lines, mark)
    if found := _json_lines(lines, mark) or _json_document(text, mark):
        return found
    records, cells = _records(lines)
    is_table = _has_header(cells) and sum(not record.strip() for record in records) <= _STRAY_BLANK_ROWS
    if kind == "auto" and _has_blocks(records) and not is_table:
        return _blocks(lines, mark)
    if kind == "rows" or (kind == "auto" and _has_header(cells)):
        return _rows(records, cells, mark)
    while not records[-1].strip():
        records.pop()
    numbers = [str(number + 1) for number in range(len(cells[0]))]
    tail = text[sum(map(len, records)) :]
    return Pieces("lines", records, mark, tail=tail, columns=_columns(numbers, cells[: len(records)]))


def is_comment(line: str) -> bool:
    return line.startswith(DOCUMENT_START) or bool(_COMMENT.match(line))


def _has_blocks(records: Sequence[str]) -> bool:
    filled = [bool(record.strip()) for record in records]
    starts = sum(now and not before for before, now in pairwise([False, *filled]))
    return 1 < starts < sum(filled) <= starts * _LONGEST_USUAL_BLOCK


def _blocks(lines: list[str], head: str) -> Pieces:
    """Each block keeps the blank lines after it. Comments alone belong to the block that follows."""
    if lines[0].startswith("# global."):
        head += lines.pop(0)
    blocks: list[list[str]] = [[]]
    has_content = False
    has_ended = False
    for line in lines:
        if not line.strip():
            has_ended = has_content
        else:
            if has_ended:
                blocks.append([])
                has_content = False
                has_ended = False
            has_content = has_content or not is_comment(line)
        blocks[-1].append(line)
    tail = "" if has_content or len(blocks) == 1 else "".join(blocks.pop())
    return Pieces("blocks", ["".join(block) for block in blocks], head, tail=tail)


def _records(lines: list[str]) -> tuple[list[str], list[list[str]]]:
    """Each record's text and cells. A quoted cell may hold line ends."""
    first = next((line for line in lines if line.strip()), "")
    for separator in "\t,;":
        if separator not in first:
            continue
        plain = [line.rstrip("\r\n").split(separator) for line in lines]
        is_plain = separator == "\t" or not any('"' in line for line in lines)
        if is_plain and _is_even(plain):
            return list(lines), plain
        if quoted := _quoted_records(lines, separator):
            return quoted
        if separator == "\t":
            return list(lines), plain
    spaced = [line.split() for line in lines]
    return list(lines), spaced if _is_even(spaced) else [[line.strip()] for line in lines]


def _quoted_records(lines: list[str], separator: str) -> tuple[list[str], list[list[str]]] | None:
    reader = csv.reader(lines, delimiter=separator, strict=True)
    records = []
    cells = []
    start = 0
    try:
        for row in reader:
            records.append("".join(lines[start : reader.line_num]))
            cells.append(row)
            start = reader.line_num
    except csv.Error:
        return None
    return (records, cells) if _is_even(cells) else None


def _is_even(rows: Iterable[list[str]]) -> bool:
    return len({len(row) for row in rows if any(row)}) == 1


def _has_header(cells: list[list[str]]) -> bool:
    """Whether the first row has a usual heading, or a word above numbers, that its column never repeats."""
    rows = [row for row in cells[:_SAMPLE] if any(row)]
    if len(rows) < 2 or any(re.fullmatch(DECIMAL, cell.strip()) for cell in rows[0]):
        return False
    for heading, *below in zip(*rows, strict=False):
        usual = _is_usual_heading(heading) and not any(map(_is_usual_heading, below[:3]))
        above_numbers = all(re.fullmatch(DECIMAL, cell.strip()) for cell in below)
        if (usual or above_numbers) and heading not in below:
            return True
    return False


def _is_usual_heading(cell: str) -> bool:
    return len(cell.split()) <= 2 and bool(_USUAL_HEADING.search(plain_heading(cell.strip('"'))))


def _rows(records: list[str], cells: list[list[str]], head: str) -> Pieces:
    filled = [at for at, row in enumerate(cells) if any(cell.strip() for cell in row)] or [0]
    first, *rest = filled
    headings = [plain_heading(cell.strip('"')) for cell in cells[first]]
    columns = _columns(headings, [cells[at] for at in rest])
    return Pieces("rows", [records[at] for at in rest], head + records[first], columns=columns)


def _columns(headings: Sequence[str], rows: Sequence[list[str]]) -> dict[str, list[str]]:
    columns = {}
    for at, heading in enumerate(headings[:_SAMPLE]):
        columns[heading] = [row[at].strip() if at < len(row) else "" for row in rows]
    return columns


def _json_lines(lines: list[str], head: str) -> Pieces | None:
    filled = [line for line in lines if line.strip()]
    if len(filled) < 2 or not filled[0].lstrip().startswith("{"):
        return None
    try:
        values = [json.loads(line) for line in filled]
    except (ValueError, RecursionError):
        return None
    return Pieces("rows", filled, head, columns=_json_columns(values))


def _json_document(text: str, head: str) -> Pieces | None:
    """The members of one list, or of one mapping by id."""
    if not text.lstrip().startswith(("[", "{")):
        return None
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if isinstance(value, list):
        return Pieces("rows", list(map(json.dumps, value)), head + "[", ",\n", "]\n", _json_columns(value))
    texts = [f"{json.dumps(key)}: {json.dumps(member)}" for key, member in value.items()]
    return Pieces("rows", texts, head + "{", ",\n", "}\n", {"id": list(value)})


def _json_columns(values: Sequence[object]) -> dict[str, list[str]]:
    """The keys that every record has."""
    records = [value for value in values if isinstance(value, dict)]
    times = Counter(chain.from_iterable(records))
    columns = {}
    for key, count in times.items():
        if count == len(values) and isinstance(records[0][key], str | int | float):
            columns[plain_heading(key)] = [plain_number(str(record[key])) for record in records]
    return columns
