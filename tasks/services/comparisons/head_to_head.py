"""Two results of one leaderboard, compared in pairs from their stored counts."""

import math
from collections.abc import Sequence
from typing import TypeVar

import msgspec
from django.db.models import Q, QuerySet
from msgspec.structs import asdict, replace

from evalsite.common.scales import HOSTED_DECIMALS, Scale
from evalsite.reliability.comparison.paired import DomainDifference, Pair, explain
from evalsite.reliability.comparison.verdicts import Difference
from evalsite.reliability.test_set import ScoredSystems
from evalsite.scoring.counts import Counts
from evalsite.scoring.metrics import Metric
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Leaderboard
from tasks.services.common.access import find_leaderboard
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.comparisons.live_pairs import compare_live
from tasks.services.golds.parsing import load_gold
from tasks.services.leaderboards.rows_and_columns import (
    columns_of,
    ranking_column,
    rounded_scores,
    row_of,
    sort_key,
)
from tasks.services.leaderboards.shown_entries import DISQUALIFIED, shown
from tasks.services.leaderboards.standings import Column, Row

MAX_CHOICES = 500
# The largest id that a database column holds.
MAX_ID = 2**63 - 1
Figures = TypeVar("Figures", bound=msgspec.Struct)


class HeadToHead(Difference, frozen=True):
    """Two results and their difference. Nothing in it is hidden from its viewer."""

    metric: Metric
    columns: list[Column]
    a: Row
    b: Row
    # The verdict in a sentence, and the reasons.
    explanation: tuple[str, str]
    # None while breakdowns would give away answers.
    domains: list[DomainDifference] | None


def visible_results(viewer: Viewer, leaderboard: Leaderboard) -> QuerySet[Evaluation]:
    """The evaluations whose scores this viewer may see now: the leaderboard's rows, and their own."""
    scored = Evaluation.objects.filter(gold=leaderboard.gold_id, status=Evaluation.Status.SCORED)
    if not viewer.sees_scores(leaderboard):
        return scored.none()
    if not viewer.is_organiser:
        rows = Q(pk__in=shown(leaderboard).exclude(DISQUALIFIED).values("pk"))
        scored = scored.filter(rows | Q(submission__team=viewer.team) if viewer.team else rows)
    return scored.select_related("submission__team", "submission__entry").defer("influence")


def scored_row(viewer: Viewer, leaderboard: Leaderboard, evaluation: Evaluation) -> Row:
    row = row_of(viewer, leaderboard, evaluation)
    row.metrics = rounded_scores(evaluation.estimates, columns_of(leaderboard.gold))
    return row


def rounded_figures(figures: Figures, scale: Scale) -> Figures:
    """A difference is shown to as few digits as a score is."""
    changes: dict[str, object] = {}
    for name, figure in asdict(figures).items():
        if isinstance(figure, float):
            changes[name] = round(figure, HOSTED_DECIMALS) if name == "p_value" else scale.rounded(figure)
        elif isinstance(figure, msgspec.Struct):
            changes[name] = rounded_figures(figure, scale)
    return replace(figures, **changes)


def full_name(row: Row) -> str:
    return row.name if row.name == row.team else f"{row.name} ({row.team})"


def choice_label(row: Row, column: Column) -> str:
    return f"{full_name(row)}: {column.cell(row)}"


def explain_rows(
    pair: Pair, metric: Metric, rows: Sequence[Row], tolerance: float, grounds: str
) -> tuple[str, str]:
    """The verdict on two rows, and the reasons. `grounds` says what the interval rests on."""
    names = [full_name(row) for row in rows]
    if names[0] == names[1]:
        names = ["A", "B"]
    summary, reasons = explain(pair, metric, names[0], names[1], tolerance)
    return summary, f"{reasons} {grounds}".strip()


def result_choices(viewer: Viewer, leaderboard: Leaderboard) -> list[tuple[int, str]]:
    """Submissions to choose from, each with its label. Ranked rows come first, the best on top."""
    results = visible_results(viewer, leaderboard).defer("counts")
    column = ranking_column(leaderboard.gold)
    choices = []
    for evaluation in results.order_by("-submission__entry__primary", "-id")[:MAX_CHOICES]:
        row = scored_row(viewer, leaderboard, evaluation)
        unranked = not evaluation.submission.entry.primary
        label = choice_label(row, column)
        if unranked:
            label += ", not ranked"
        choices.append((unranked, -column.merit(row), evaluation.submission_id, label))
    return [(submission, label) for *_, submission, label in sorted(choices)]


def leaderboard_of(
    viewer: Viewer, submission: int | None, phase: str | None, track: str | None
) -> Leaderboard:
    """The leaderboard on which the viewer sees this submission, or else the one named."""
    for leaderboard in viewer.leaderboards if submission else ():
        if visible_results(viewer, leaderboard).filter(submission=submission).exists():
            return leaderboard
    return find_leaderboard(viewer, phase, track)


def head_to_head(viewer: Viewer, a: int, b: int, metric: str | None = None) -> HeadToHead:
    """The difference a minus b, for two submissions by their ids."""
    leaderboard = leaderboard_of(viewer, a, None, None)
    if hidden := viewer.why_no_scores(leaderboard):
        raise Forbidden(hidden)
    visible = visible_results(viewer, leaderboard).filter(submission__in=[a, b])
    found = {each.submission_id: each for each in visible}
    if found.keys() != {a, b}:
        raise NotFound("These are not two results that you can see on one leaderboard.")
    columns = columns_of(leaderboard.gold)
    parsed = load_gold(leaderboard.gold)
    chosen = parsed.technology.metric(sort_key(metric or leaderboard.gold.ranking_metric, columns))
    counts = {
        "a": Counts.from_bytes(bytes(found[a].counts), chosen.columns),
        "b": Counts.from_bytes(bytes(found[b].counts), chosen.columns),
    }
    scored = ScoredSystems(parsed, chosen, counts, parsed.tolerance(chosen))
    scored = with_shown_tolerance(viewer, leaderboard, scored)
    grounds = ""
    if viewer.sees_paired(leaderboard, found.values()):
        unrounded = scored.comparison.pair(0, 1)
    else:
        unrounded, grounds = compare_live(leaderboard, found[a], found[b], scored)
    pair = rounded_figures(unrounded, chosen.scale)
    domains = None
    if viewer.sees_details(leaderboard):
        domains = [rounded_figures(each, chosen.scale) for each in scored.differences_by_domain("a", "b")]
    rows = [scored_row(viewer, leaderboard, found[side]) for side in (a, b)]
    explanation = explain_rows(pair, chosen, rows, scored.tolerance, grounds)
    return HeadToHead(chosen, columns, rows[0], rows[1], explanation, domains, **pair.uncorrected())


def with_shown_tolerance(viewer: Viewer, leaderboard: Leaderboard, scored: ScoredSystems) -> ScoredSystems:
    """A relative tolerance is a share of the gold's spread, which is no figure for participants."""
    if scored.asked_tolerance is not None or viewer.sees_details(leaderboard):
        return scored
    return ScoredSystems(scored.test_set, scored.metric, scored.counts, _first_digit(scored.tolerance))


def _first_digit(tolerance: float) -> float:
    """The tolerance rounded down to one digit, so that rounding makes no pair equivalent."""
    step = 10.0 ** math.floor(math.log10(tolerance))
    return math.floor(tolerance / step) * step
