"""The whole matrix as CSV, and as LaTeX tables that each fit the width of a page."""

from msgspec.structs import replace

from evalsite.reports.figures.canvas import text_width
from evalsite.reports.latex import Bold
from evalsite.reports.tables import Column, Table
from tasks.services.overall.matrix import Matrix, MatrixRow
from tasks.services.paper.names import short_names

# In points: what the first columns leave of a text width of 16 cm, as `text_width` measures it.
_ROOM = 350
_PADDING = 6
_LEGEND = "Bold marks the systems that could be first in a track. A dash marks a track without an entry."


def matrix_csv(matrix: Matrix) -> bytes:
    """A track's further columns have a dot in their headings, which no slug has."""
    rows = matrix.rows
    # A track may have the slug `team`, so the columns are a list and no mapping.
    cells: list[tuple[str, list[object]]] = [
        (name, [getattr(row, name) for row in rows])
        for name in ("rank", "team", "name", "baseline", "by_organiser", "overall")
    ]
    slugs = [column.key for column in matrix.columns]
    for slug in slugs:
        cells.append((slug, [_figure(row, slug, "value") for row in rows]))
    for slug in slugs:
        for end in ("low", "high"):
            cells.append((f"{slug}.{end}", [_figure(row, slug, end) for row in rows]))
        cells.append((f"{slug}.could_be_first", [slug in row.could_be_first for row in rows]))
    columns = [Column(heading, "") for heading, _ in cells]
    return Table.from_rows(
        "matrix", "Matrix", columns, zip(*(values for _, values in cells), strict=True)
    ).to_csv()


def matrix_latex(matrix: Matrix, title: str) -> list[str]:
    """As many tables as its tracks need. Each repeats the ranks and the names."""
    parts = _parts(matrix)
    ranked = sum(row.rank is not None for row in matrix.rows)
    tables = []
    for number, part in enumerate(parts, 1):
        caption = f"{title}: {matrix.subset or 'all tracks'}, {matrix.phase_title}"
        caption += f", part {number} of {len(parts)}." if len(parts) > 1 else "."
        note = " ".join([_LEGEND, *matrix.notes]) if number == 1 else ""
        table = replace(part, title=caption, note=note)
        tables.append(table.latex_table(matrix.columns[0].scale, rules_before=[ranked] if ranked else []))
    return tables


def _parts(matrix: Matrix) -> list[Table]:
    rows = matrix.rows
    columns: dict[Column, list[str]] = {Column("team", "Team", "name"): short_names(rows)}
    if matrix.overall:
        ranks = [str(row.rank or "–") for row in rows]
        overall = [matrix.overall.display(row.overall) if row.rank else "–" for row in rows]
        columns = {Column("rank", "Rank"): ranks, **columns, Column("overall", "Overall", "score"): overall}
    widths = []
    for column in matrix.columns:
        cells = []
        for row in matrix.rows:
            score = row.scores.get(column.key)
            text = column.display(score["value"]) if score else "–"
            cells.append(Bold(text) if column.key in row.could_be_first else text)
        columns[Column(f"track {column.key}", column.key, "score")] = cells
        widths.append(max(map(text_width, [column.key, *cells])) + _PADDING)
    return Table.from_columns("matrix", "Matrix", columns).in_parts(widths, _ROOM)


def _figure(row: MatrixRow, slug: str, end: str) -> object:
    return row.scores[slug].get(end) if slug in row.scores else None
