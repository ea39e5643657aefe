"""What the page of a board shows."""

from typing import Any

from evalsite.reliability.comparison.league import exports
from evalsite.reliability.comparison.league.descriptions import league_notes, league_systems, listed_pairs
from evalsite.reliability.comparison.league.grid import EMPTY
from evalsite.reliability.comparison.league.ranking import League
from evalsite.reliability.comparison.probabilities import shown_chance
from evalsite.reliability.comparison.unshared.corpus_table import corpus_table
from evalsite.reliability.comparison.unshared.pairs import UnsharedComparison
from tasks.services.comparisons.board_views import BoardView
from tasks.views.comparisons.forest import TONES, Plotted, forest

ORIGINS = {"card": "self-reported card", "reported": "self-reported score", "hosted": "scored here"}
# With more systems, only neighbours in the table are spelled out.
MOST_SYSTEMS_IN_ALL_PAIRS = 8
TABLE_TITLES = {"league": "League table", "pairs": "All pairs", "corpora": "Corpora", "scores": "Scores"}


def league_context(view: BoardView, league: League) -> dict[str, Any]:
    pairs = listed_pairs(league, MOST_SYSTEMS_IN_ALL_PAIRS)
    display = league.scale.display
    context = {
        "league": league,
        "measure": exports.measure_title(league),
        "league_plot": forest(_league_rows(league), league.metric, display),
        "verdicts": [(pair, TONES[pair.verdict], shown_chance(pair.probability)) for pair in pairs],
        "has_all_pairs": len(league.order) <= MOST_SYSTEMS_IN_ALL_PAIRS,
        "grid": _grid_rows(view, league),
        "difficulty": [display(value) for value in league.corpus_scores.tolist()],
        "newer": [score for score in view.scores if score.hosted and score.hosted.newer],
        "tables": TABLE_TITLES,
        "notes": league_notes(league),
    }
    if view.comparison:
        context |= _scores_as_given(view.comparison)
    return context


def _league_rows(league: League) -> list[Plotted]:
    grid = league.grid
    systems = league_systems(league)
    rows = []
    for at in league.order:
        system = systems[at]
        ranks = f"possible ranks {system.best_rank}–{system.worst_rank}"
        if system.best_rank == system.worst_rank:
            ranks = "rank certain"
        where = f"{system.corpora} corpora" if system.corpora > 1 else grid.corpora[grid.filled[at].argmax()]
        is_checked = all(
            league.contenders[score].origin == "hosted" for score in grid.cells[at, grid.filled[at]]
        )
        badge, tone = ("scored here", "") if is_checked else ("self-reported", "warn")
        interval = (system.low, system.high)
        name = f"{system.rank}. {system.name}"
        rows.append(Plotted(name, system.value, interval, f"{ranks}; on {where}", badge, tone))
    return rows


def _grid_rows(view: BoardView, league: League) -> list[tuple[str, list[tuple[str, int] | None]]]:
    """Each system's name, and for each corpus its score with its item."""
    rows = []
    for system in league.order:
        cells: list[tuple[str, int] | None] = []
        for position in league.grid.cells[system].tolist():
            if position == EMPTY:
                cells.append(None)
            else:
                score = view.scores[position]
                cells.append((league.scale.display(score.contender.value), score.item.pk))
        rows.append((league.grid.systems[system], cells))
    return rows


def _scores_as_given(comparison: UnsharedComparison) -> dict[str, Any]:
    rows = []
    remarks = []
    for name, each in zip(comparison.names, comparison.contenders, strict=True):
        tone = "" if each.origin == "hosted" else "warn"
        rows.append(
            Plotted(each.system, each.value, each.interval, each.corpus.name, ORIGINS[each.origin], tone)
        )
        if each.remarks:
            remarks.append(f"{name}: {each.remarks}")
    return {
        "scores_plot": forest(rows, comparison.metric, comparison.metric.scale.display),
        "corpora": corpus_table(comparison),
        "remarks": remarks,
    }
