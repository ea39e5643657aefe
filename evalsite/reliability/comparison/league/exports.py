"""A league's tables and its plot, for the terminal, the page and a paper."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.league.descriptions import about, league_systems
from evalsite.reliability.comparison.league.ranking import League
from evalsite.reports.figures.canvas import Figure
from evalsite.reports.figures.rankings import PlottedSystem, interval_plot
from evalsite.reports.scores import Score
from evalsite.reports.tables import Column, Table

_SYSTEM = Column("system", "System", "name")


def measure_title(league: League) -> str:
    if league.two_scores or len(league.grid.corpora) == 1:
        return league.metric.title
    return f"{league.metric.title} on the average corpus"


def league_table(league: League) -> Table:
    columns = [
        Column("rank", "Rank", "count"),
        _SYSTEM,
        Column("value", league.metric.title, "score"),
        Column("low", "Low", "score"),
        Column("high", "High", "score"),
        Column("best_rank", "Best rank", "count"),
        Column("worst_rank", "Worst rank", "count"),
        Column("corpora", "Corpora", "count"),
    ]
    rows = [
        (each.rank, each.name, each.value, each.low, each.high, each.best_rank, each.worst_rank, each.corpora)
        for each in map(league_systems(league).__getitem__, league.order)
    ]
    return Table.from_rows(
        "league", f"{measure_title(league)}.", columns, rows, "Low and high bound a 95% interval."
    )


def pairs_table(league: League) -> Table:
    columns = [
        Column("a", "A", "name"),
        Column("b", "B", "name"),
        Column("difference", "A - B", "score"),
        Column("low", "Low", "score"),
        Column("high", "High", "score"),
        Column("probability", "A is better", "share"),
        Column("verdict", "Verdict on A"),
    ]
    names = league.grid.systems
    answers = league.answers
    rows = [
        (names[a], names[b], *answers.differences[:, a, b], answers.probability[a, b], league.verdicts[a, b])
        for a, b in combinations(league.order, 2)
    ]
    return Table.from_rows(
        "pairs", "Each pair of systems.", columns, rows, f"The figures are for {about(league)}."
    )


def difficulty_table(league: League) -> Table:
    """The hardest corpus comes first."""
    grid = league.grid
    columns = [
        Column("corpus", "Corpus", "name"),
        Column("value", f"{league.metric.title} of the average system", "score"),
        Column("systems", "Systems", "count"),
    ]
    rows = zip(grid.corpora, league.corpus_scores, grid.filled.sum(axis=0), strict=True)
    hardest_first = sorted(rows, key=lambda row: league.scale.merit(row[1]))
    return Table.from_rows("corpora", "The difficulty of each corpus.", columns, hardest_first)


def scores_table(league: League) -> Table:
    grid = league.grid
    columns = [_SYSTEM, *(Column(name, name, "score") for name in grid.corpora)]
    values = np.where(grid.filled, league.scores[0][grid.cells], np.nan).tolist()
    rows = [(grid.systems[system], *values[system]) for system in league.order]
    return Table.from_rows("scores", f"{league.metric.title} of each system on each corpus.", columns, rows)


def league_plot(league: League, title: str) -> Figure:
    plotted = []
    for each in map(league_systems(league).__getitem__, league.order):
        # A league flags no score as unreliable, so every dot is solid.
        score = Score(
            value=each.value, low=each.low, high=each.high, reliable=True, method="league", reason=""
        )
        plotted.append(PlottedSystem(each.name, score, str(each.rank)))
    return interval_plot(title, measure_title(league), league.scale, plotted)


TABLES: dict[str, Callable[[League], Table]] = {
    "league": league_table,
    "pairs": pairs_table,
    "corpora": difficulty_table,
    "scores": scores_table,
}
FILES = ("plot.svg", "plot.pdf", *(f"{table}.{ending}" for table in TABLES for ending in ("csv", "tex")))


def export(league: League, file: str, title: str = "League table") -> bytes:
    """One of `FILES`."""
    if file not in FILES:
        raise InputError(f"A league has no file {quote(file)}.", f"Choose from: {', '.join(FILES)}.")
    name, _, ending = file.partition(".")
    if name == "plot":
        figure = league_plot(league, title)
        return figure.to_pdf() if ending == "pdf" else figure.to_svg()
    table = TABLES[name](league)
    return table.to_csv() if ending == "csv" else table.to_latex(league.scale, ())
