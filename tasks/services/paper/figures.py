"""A leaderboard's interval plot, and its chart of which pairs differ."""

from collections.abc import Sequence

import numpy as np

from evalsite.common.arrays import Bools
from evalsite.reports.figures.canvas import Figure
from evalsite.reports.figures.rankings import PlottedSystem, interval_plot, pair_chart
from evalsite.scoring.counts import Sums
from tasks.models import Leaderboard
from tasks.operations.stores.batches import in_batches
from tasks.services.golds.parsing import load_gold
from tasks.services.leaderboards.live_ranges import live_rows_apart
from tasks.services.leaderboards.refits import BATCH, has_joint_ranges
from tasks.services.leaderboards.standings import Standings
from tasks.services.overall.ranked_entrants import RankedEntrants
from tasks.services.paper.names import short_names

_BY_ROW = "Each row is corrected for its own pairs, as its range of ranks is."


def plot_intervals(standings: Standings, title: str) -> Figure:
    column = standings.ranking
    return interval_plot(_title(standings, title), column.title, column.scale, _systems(standings))


def plot_pairs(standings: Standings, title: str, apart: Bools, *, jointly: bool = False) -> Figure:
    """`apart` says which of the ranked rows are told apart, in their order."""
    merits = np.array([standings.ranking.merit(row) for row in standings.rows])
    is_better = merits[:, None] > merits
    verdicts = np.select([apart & is_better, apart & is_better.T], [1, -1])
    note = "All pairs are corrected together." if jointly else _BY_ROW
    return pair_chart(_title(standings, title), _systems(standings), verdicts.tolist(), note)


def apart_overall(entrants: RankedEntrants, standings: Standings) -> Bools:
    place_of: dict[int, int] = {}
    for at, entrant in enumerate(entrants.ranked):
        place_of |= {result.submission_id: at for result in entrant.results.values()}
    order = [place_of[min(row.submissions.values())] for row in standings.rows]
    return entrants.compare().told_apart[np.ix_(order, order)]


def apart_in_track(leaderboard: Leaderboard, standings: Standings) -> Bools:
    """What the rank ranges of these standings rest on."""
    if not standings.paired:
        return live_rows_apart(leaderboard, standings.rows)
    parsed = load_gold(leaderboard.gold)
    ids = [row.submission_id for row in standings.rows]
    stored = leaderboard.gold.evaluations.filter(submission__in=ids).values_list("submission", "counts")
    sums: dict[int | None, Sums] = {pk: parsed.sums(counts) for pk, counts in in_batches(stored, BATCH)}
    compared = parsed.compare(parsed.ranking, [sums[each] for each in ids], parsed.tolerance(parsed.ranking))
    if has_joint_ranges(leaderboard.phase, leaderboard.gold):
        return compared.told_apart_jointly
    return compared.told_apart


def _systems(standings: Standings) -> Sequence[PlottedSystem]:
    return [
        PlottedSystem(name, row.metrics[standings.ranking_metric], str(row.rank), row.baseline)
        for row, name in zip(standings.rows, short_names(standings.rows), strict=True)
    ]


def _title(standings: Standings, title: str) -> str:
    return f"{title}: {standings.track_title}, {standings.phase_title}"
