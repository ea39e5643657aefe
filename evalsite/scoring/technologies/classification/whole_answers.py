"""Scores of answers with several parts: the rows of a group, or the label columns of a row."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from evalsite.common.arrays import Floats, Ints
from evalsite.scoring.metrics import Breakdown, Metric, share

ROWS = "rows"
RIGHT_ROWS = "right_rows"
GROUP_ACCURACY = share("group_accuracy", "Group accuracy", "right_groups", "groups", "groups")
EXACT_MATCH = share("exact_match", "Exact match", RIGHT_ROWS, ROWS, "rows")


def group_columns(group: Ints, is_right: Ints) -> dict[str, Ints]:
    """Each group counts at its first row, and is right if all its rows are."""
    _, first_rows, member = np.unique(group, return_index=True, return_inverse=True)
    groups = np.zeros(len(group), np.int64)
    groups[first_rows] = 1
    right_groups = np.zeros(len(group), np.int64)
    right_groups[first_rows] = np.bincount(member, is_right == 0) == 0
    return {"groups": groups, "right_groups": right_groups}


def of_column(heading: str, count: str) -> str:
    """The name of one label column's count."""
    return f"{heading}: {count}"


def mean_over_columns(metric: Metric, headings: Sequence[str]) -> Metric:
    """The metric of each label column, averaged."""
    width = len(metric.columns)

    def averaged(function: Callable[..., Floats]) -> Callable[..., Floats]:
        def mean(_rows: Floats, *sums: Floats) -> Floats:
            return np.mean([function(*sums[at : at + width]) for at in range(0, len(sums), width)], axis=0)

        return mean

    columns = [ROWS]
    for heading in headings:
        columns += [of_column(heading, count) for count in metric.columns]
    return metric.wrapped(averaged, columns=tuple(columns), macro=False)


def breakdown_of_column(breakdown: Breakdown, heading: str) -> Breakdown:
    tallies = {count: of_column(heading, tally) for count, tally in breakdown.tallies.items()}
    return replace(breakdown, key=f"{breakdown.key}:{heading}", title=f"By {heading}", tallies=tallies)
