"""Two rows of an overall ranking, side by side."""

import numpy as np

from evalsite.reliability.comparison.paired import PairedComparison
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.comparisons.head_to_head import (
    HeadToHead,
    choice_label,
    explain_rows,
    rounded_figures,
)
from tasks.services.leaderboards.rows_and_columns import sort_key
from tasks.services.leaderboards.standings import Row
from tasks.services.overall.ranked_entrants import RankedEntrants
from tasks.services.overall.ranking import ranked_rows

WHILE_LIVE = (
    "While the gold is live, this interval comes from the tracks' scores as they are shown, "
    "narrowed in coarse steps where two teams were both ranked after the last submission. So it is cautious."
)


def overall_choices(entrants: RankedEntrants) -> list[tuple[int, str]]:
    """For each ranked row, the best first: the id of one of its submissions, and its label."""
    if not entrants.ranked:
        return []
    column = entrants.covered.overall
    rows = sorted(ranked_rows(entrants), key=column.merit, reverse=True)
    return [(min(row.submissions.values()), choice_label(row, column)) for row in rows]


def overall_head_to_head(entrants: RankedEntrants, a: int, b: int, metric: str | None = None) -> HeadToHead:
    """The difference a minus b. Each is the id of any submission of a ranked row."""
    covered = entrants.covered
    if not covered.is_seen:
        raise Forbidden(covered.hidden)
    sort_key(metric or covered.overall.key, [covered.overall])
    rows = ranked_rows(entrants) if entrants.ranked else []
    first = _place_of(a, rows)
    second = _place_of(b, rows)
    rows[first].submission_id = a
    rows[second].submission_id = b
    everyone = entrants.compare()
    # Judged by itself, with no correction for the other pairs.
    both = [first, second]
    among = np.ix_(both, both)
    compared = PairedComparison(
        everyone.metric, everyone.tolerance, everyone.values[both], everyone.error[among], everyone.df[among]
    )
    pair = rounded_figures(compared.pair(0, 1), covered.overall.scale)
    sides = [rows[first], rows[second]]
    grounds = "" if entrants.is_paired else WHILE_LIVE
    explanation = explain_rows(pair, entrants.metric, sides, compared.tolerance, grounds)
    return HeadToHead(
        entrants.metric, [covered.overall], sides[0], sides[1], explanation, [], **pair.uncorrected()
    )


def _place_of(submission_id: int, rows: list[Row]) -> int:
    for at, row in enumerate(rows):
        if submission_id in row.submissions.values():
            return at
    raise NotFound("These are not two results that have a rank in this overall ranking.")
