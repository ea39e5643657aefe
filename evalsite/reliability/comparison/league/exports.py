"""A league's tables and its plot, for the terminal, the page and a paper."""

from collections.abc import Callable
from itertools import combinations
from operator import attrgetter

import numpy as np

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.league.descriptions import LeagueSystem, about, league_systems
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
    fields = attrgetter("rank", "name", "value", "low", "high", "best_rank", "worst_rank", "corpora")
    rows = map(fields, _ranked_systems(league))
    note = "Low and high bound a 95% interval."
    return Table.from_rows("league", f"{measure_title(league)}.", columns, rows, note)


def _ranked_systems(league: League) -> list[LeagueSystem]:
    systems = league_systems(league)
    return [systems[at] for at in league.order]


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
    pairs = list(combinations(league.order, 2))
    rows = [
        (names[a], names[b], *figures, league.probability[a, b], league.verdicts[a, b])
        for (a, b), figures in zip(pairs, league.differences(pairs), strict=True)
    ]
    note = f"The figures are for {about(league)}."
    return Table.from_rows("pairs", "Each pair of systems.", columns, rows, note)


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
    for each in _ranked_systems(league):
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
        return league_plot(league, title).to_bytes(ending)
    table = TABLES[name](league)
    return table.to_csv() if ending == "csv" else table.to_latex(league.scale, ())
