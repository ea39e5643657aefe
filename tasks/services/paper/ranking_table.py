"""A leaderboard as a table for a paper."""

from typing import Any

from evalsite.reports.precision import describe_precision
from evalsite.reports.ranks import LEGEND, UNPLACED, lay_out, lines_before, rank_range
from evalsite.reports.tables import Column, Table
from tasks.services.leaderboards.standings import Standings
from tasks.services.paper.names import team_cell

# Beside the ranking metric. More would not fit a page; the CSV has them all.
OTHER_METRICS = 3
_RANGES = "A system may truly have any rank in its range."


def ranking_latex(standings: Standings, title: str) -> str:
    rows = standings.rows + standings.contrastive
    ranking = standings.column(standings.ranking_metric)
    scores = [ranking.show(row.metrics[ranking.key]) for row in rows]
    ranked_scores = (row.metrics[ranking.key] for row in standings.rows)
    notes = [describe_precision(ranked_scores, ranking.scale, ranking.size_noun, ranking.tolerance)]
    places = lay_out(standings.rows, by_rank=standings.sort == ranking.key)
    places += [UNPLACED] * len(standings.contrastive)
    cells: dict[Column, list[object]] = {Column("rank", "Rank"): [row.rank for row in rows]}
    cells[Column("range", "Range")] = [rank_range(row.best_rank, row.worst_rank, "–") for row in rows]
    cells[Column("band", "Band")] = [place.band_names for place in places]
    notes += [_RANGES, LEGEND, standings.rule]
    cells |= {
        Column("team", "Team", "name"): [team_cell(row) for row in rows],
        Column("system", "System", "name"): [
            row.name if row.rank else f"{row.name} (contrastive)" for row in rows
        ],
        Column(ranking.key, ranking.title, "score"): [score.value for score in scores],
        Column("interval", "95% interval"): [score.bracketed for score in scores],
        Column("reliable", "Reliable", "flag"): [score.reliable for score in scores],
    }
    # An overall ranking's tracks follow as the matrix.
    others = [metric for metric in standings.columns if metric != ranking and standings.track]
    room = OTHER_METRICS
    if standings.part == "hidden":
        public: list[Any] = []
        for row in rows:
            star = "*" if row.public_exceeds_hidden else ""
            public.append(ranking.display(row.public_metrics[ranking.key]["value"]) + star)
        cells[Column("public_part", "Public", "score")] = public
        cells[Column("whole_gold", "Whole", "score")] = [
            ranking.display(row.whole_metrics[ranking.key]["value"]) for row in rows
        ]
        room -= 2
    for metric in others[:room]:
        values = [row.metrics[metric.key]["value"] for row in rows]
        cells[Column(metric.key, metric.title, "score")] = list(map(metric.display, values))
    caption = f"{title}: {standings.track_title}, {standings.phase_title}."
    table = Table.from_columns("results", caption, cells, " ".join(notes + standings.notes))
    return table.latex_table(ranking.scale, rules_before=[*lines_before(places), len(standings.rows)])
