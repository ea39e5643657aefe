"""What a leaderboard shows of the parts of a gold that has a hidden one."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalsite.reliability.comparison.overfitting import public_exceeds_hidden
from tasks.models import GoldVersion
from tasks.services.leaderboards.rows_and_columns import rounded_scores
from tasks.services.leaderboards.standings import Column, Row


def part_note(gold: GoldVersion) -> list[str]:
    """Which part the scores are from. Nothing where they are from the whole gold."""
    hidden = f"{100 * gold.hidden_share:g}%"
    if gold.part == GoldVersion.Part.PUBLIC:
        return [
            f"These scores use only the public part of the test set. The other {hidden} is hidden and gives "
            "no feedback, and the published results will rank on it."
        ]
    if gold.part == GoldVersion.Part.HIDDEN:
        return [
            f"These results rank on the hidden {hidden} of the test set, which gave no feedback during the "
            "phase. A star marks a public score that is better than the hidden one by more than chance "
            "explains. That happens to a few honest systems too."
        ]
    return []


def add_part_scores(
    row: Row,
    parts: Mapping[str, Mapping[str, Any]],
    hidden: Mapping[str, Any],
    columns: Sequence[Column],
    ranking: Column,
) -> None:
    """`parts` has the scores by part and metric. `hidden` has those that the row is ranked by."""
    public = parts[GoldVersion.Part.PUBLIC]
    row.public_metrics = rounded_scores(public, columns)
    row.whole_metrics = rounded_scores(parts[GoldVersion.Part.WHOLE], columns)
    row.public_exceeds_hidden = public_exceeds_hidden(
        public[ranking.key], hidden[ranking.key], higher_is_better=ranking.higher_is_better
    )
