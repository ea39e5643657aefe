"""A leaderboard and a matrix as LaTeX tables that each fit the width of a page."""

from collections.abc import Sequence

from msgspec.structs import replace

from evalsite.reports.figures.canvas import text_width
from evalsite.reports.latex import Bold
from evalsite.reports.leaderboards import MatrixStyle, part_cells
from evalsite.reports.ranks import LEGEND, UNPLACED, lay_out, lines_before, rank_range
from evalsite.reports.tables import Column, Table
from tasks.services.leaderboards.standings import Standings
from tasks.services.overall.matrix import Matrix
from tasks.services.paper.names import short_names, team_cell

# Beside the ranking metric. More would not fit a page; the CSV has them all.
OTHER_METRICS = 3
_RANGES = "A system may truly have any rank in its range."
_BOLD = "Bold marks the systems that could be first in a track. A dash marks a track without an entry."
# In points: what the first columns leave of a text width of 16 cm, as `text_width` measures it.
_ROOM = 350
_PADDING = 6


def ranking_latex(standings: Standings, title: str) -> str:
    rows = standings.rows + standings.contrastive
    ranking = standings.ranking
    scores = [ranking.show(row.metrics[ranking.key]) for row in rows]
    places = lay_out(standings.rows, by_rank=standings.sort == ranking.key)
    places += [UNPLACED] * len(standings.contrastive)
    systems = [row.name if row.rank else f"{row.name} (contrastive)" for row in rows]
    cells: dict[Column, Sequence[object]] = {
        Column("rank", "Rank"): [row.rank for row in rows],
        Column("range", "Range"): [rank_range(row.best_rank, row.worst_rank, "–") for row in rows],
        Column("band", "Band"): [place.band_names for place in places],
        Column("team", "Team", "name"): [team_cell(row) for row in rows],
        Column("system", "System", "name"): systems,
        Column(ranking.key, ranking.title, "score"): [score.value for score in scores],
        Column("interval", "95% interval"): [score.bracketed for score in scores],
        Column("reliable", "Reliable", "flag"): [score.reliable for score in scores],
    }
    # An overall ranking's tracks follow as the matrix.
    others = [metric for metric in standings.columns if metric != ranking and standings.track]
    room = OTHER_METRICS
    if standings.part == "hidden":
        parts = [part_cells(row, ranking.key, ranking.scale) for row in rows]
        cells[Column("public_part", "Public", "score")] = [public for public, _ in parts]
        cells[Column("whole_gold", "Whole", "score")] = [whole for _, whole in parts]
        room -= 2
    for metric in others[:room]:
        cells[Column(metric.key, metric.title, "score")] = [metric.cell(row) for row in rows]
    caption = f"{title}: {standings.track_title}, {standings.phase_title}."
    notes = [ranking.precision(standings.rows), _RANGES, LEGEND, standings.rule, *standings.notes]
    table = Table.from_columns("results", caption, cells, " ".join(notes))
    return table.latex_table(ranking.scale, rules_before=[*lines_before(places), len(standings.rows)])


def matrix_latex(matrix: Matrix, title: str) -> list[str]:
    names = {Column("team", "Team", "name"): short_names(matrix.rows)}
    overall = matrix.overall.scale if matrix.overall else None
    tracks = {column.key: column.scale for column in matrix.columns}
    parts = MatrixStyle("–", Bold, _track_width, _ROOM).tables(matrix.rows, names, overall, tracks)
    ranked = sum(row.rank is not None for row in matrix.rows)
    tables = []
    for number, part in enumerate(parts, 1):
        caption = f"{title}: {matrix.subset or 'all tracks'}, {matrix.phase_title}"
        caption += f", part {number} of {len(parts)}." if len(parts) > 1 else "."
        note = " ".join([_BOLD, *matrix.notes]) if number == 1 else ""
        table = replace(part, title=caption, note=note)
        tables.append(table.latex_table(matrix.columns[0].scale, rules_before=[ranked] if ranked else []))
    return tables


def _track_width(slug: str, cells: list[str]) -> float:
    return max(map(text_width, [slug, *cells])) + _PADDING
