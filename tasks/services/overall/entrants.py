"""The ranked entries of all a phase's tracks, by team and run, read in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import TextField
from django.db.models.functions import Cast

from evalsite.reports.scores import Score
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Leaderboard
from tasks.services.leaderboards.rows_and_columns import row_of
from tasks.services.leaderboards.shown_entries import DISQUALIFIED, eligible
from tasks.services.leaderboards.standings import Row

MOST_NAMES = 3
# Of all the metrics in a row, only the one that ranks is decoded.
_BY_METRIC = msgspec.json.Decoder(dict[str, msgspec.Raw])


@dataclass(frozen=True, slots=True)
class Result:
    """One ranked entry in one track."""

    # On the ranking metric, unrounded.
    estimate: Score
    evaluation_id: int
    submission_id: int
    team_id: int | None
    name: str
    by_organiser: bool
    received_at: datetime
    sha256: str
    best_rank: int | None


# Those of a `Result` after its estimate, as an evaluation has them.
_RESULT_FIELDS = (
    "pk",
    "submission",
    "submission__team",
    "submission__name",
    "submission__by_organiser",
    "submission__received_at",
    "submission__file__sha256",
    "submission__entry__best_rank",
)


@dataclass(frozen=True)
class Entrant:
    """A team's run, or a baseline, across the tracks."""

    # By the track's slug.
    results: dict[str, Result]
    # That of any of its entries, for the questions that the disclosure policy asks of one.
    evaluation: Evaluation

    @property
    def is_baseline(self) -> bool:
        return self.evaluation.submission.team_id is None

    def row(self, viewer: Viewer, leaderboards: Sequence[Leaderboard]) -> Row:
        """Who it is in these tracks, as far as this viewer may know, without its scores."""
        slugs = [leaderboard.track.slug for leaderboard in leaderboards]
        results = {slug: self.results[slug] for slug in slugs if slug in self.results}
        one = row_of(viewer, leaderboards[0], self.evaluation)
        is_named = one.baseline or one.team_id is not None
        return Row(
            team=one.team,
            name=_joined([each.name for each in results.values()]) if is_named else one.name,
            metrics={},
            baseline=one.baseline,
            by_organiser=not one.baseline and any(each.by_organiser for each in results.values()),
            anonymous=one.anonymous,
            team_id=one.team_id,
            submitted_at=max(each.received_at for each in results.values()),
            submissions={slug: each.submission_id for slug, each in results.items()},
            missing=[slug for slug in slugs if slug not in results],
        )


def read_entrants(leaderboards: Sequence[Leaderboard]) -> list[Entrant]:
    """The entrants, in the order of their first entries. The caller checks that its viewer sees scores."""
    by_sender: dict[int | str, list[tuple[str, Result]]] = defaultdict(list)
    for slug, result in _ranked_results(leaderboards):
        # A baseline is known across tracks by its name.
        by_sender[result.team_id or result.name].append((slug, result))
    runs = []
    for entries in by_sender.values():
        runs += _runs(entries)
    firsts = [next(iter(run.values())).evaluation_id for run in runs]
    evaluations = Evaluation.objects.select_related("submission__team", "submission__entry")
    found = evaluations.defer("counts", "influence", "estimates", "part_scores").in_bulk(firsts)
    return [Entrant(run, found[first]) for run, first in zip(runs, firsts, strict=True)]


def read_field(leaderboards: Sequence[Leaderboard], field: str) -> dict[int, Any]:
    """A JSON field of every scored entry that is ranked on these leaderboards, by its evaluation's id."""
    ranked = Evaluation.objects.filter(
        gold__in=[leaderboard.gold_id for leaderboard in leaderboards], submission__entry__primary=True
    )
    rows = ranked.order_by().values_list("pk", Cast(field, TextField()))
    return {pk: msgspec.json.decode(text) for pk, text in rows}


def _ranked_results(leaderboards: Sequence[Leaderboard]) -> list[tuple[str, Result]]:
    by_gold = {leaderboard.gold_id: leaderboard for leaderboard in leaderboards}
    ranked = eligible(*by_gold).filter(submission__entry__primary=True).exclude(DISQUALIFIED)
    rows = ranked.order_by("submission_id").values_list(
        "gold", Cast("estimates", TextField()), *_RESULT_FIELDS
    )
    found = []
    for gold_id, estimates, *facts in rows:
        leaderboard = by_gold[gold_id]
        estimate = msgspec.json.decode(_BY_METRIC.decode(estimates)[leaderboard.gold.ranking_metric])
        found.append((leaderboard.track.slug, Result(estimate, *facts)))
    return found


def _runs(entries: list[tuple[str, Result]]) -> list[dict[str, Result]]:
    """One sender's runs. With one entry in each track there is one, and otherwise one for each name."""
    if len({slug for slug, _ in entries}) == len(entries):
        return [dict(entries)]
    by_name: dict[str, dict[str, Result]] = defaultdict(dict)
    for slug, result in entries:
        by_name[result.name][slug] = result
    return list(by_name.values())


def _joined(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    if len(names) <= MOST_NAMES:
        return ", ".join(names)
    return f"{names[0]} and {len(names) - 1} others"
