"""Turns the sheets of an `.xlsx` file into CSV.

A workbook of a few kilobytes can make its reader ask for gigabytes, and the reader then aborts instead of
raising. So it runs as a process of its own, under a cap on memory: this file is that program.
"""

import contextlib
import csv
import io
import json
import subprocess
import sys

MAX_MEMORY_GIGABYTES = 2
MAX_SECONDS = 60


def read_sheets(workbook: bytes) -> dict[str, str] | None:
    """The visible sheets by name, with row n on line n. None if the file is damaged or past the limits."""
    command = [sys.executable, "-P", __file__]
    try:
        child = subprocess.run(command, input=workbook, capture_output=True, timeout=MAX_SECONDS, check=True)
    except subprocess.SubprocessError:
        return None
    return json.loads(child.stdout)


def _convert() -> None:
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    # Windows has no such cap, and macOS may refuse it.
    with contextlib.suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_GIGABYTES << 30,) * 2)

    def text(cell: object) -> str:
        if isinstance(cell, float) and cell.is_integer():
            return str(int(cell))
        return " ".join(str(cell.value if isinstance(cell, CellError) else cell).split("\n"))

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = {}
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = cells.to_python(False, preserve_errors=True)
            file = io.StringIO()
            csv.writer(file).writerows(map(text, row) for row in rows)
            sheets[sheet.name] = file.getvalue()
    sys.stdout.write(json.dumps(sheets))


if __name__ == "__main__":
    _convert()
