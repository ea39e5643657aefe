"""How a team's scores have moved over a phase. It rests on their shown figures alone."""

from datetime import datetime
from itertools import groupby

import msgspec

from evalsite.reports.scores import Score
from tasks.disclosure import Viewer, rounded
from tasks.services.leaderboards.shown_entries import eligible
from tasks.services.leaderboards.standings import Column
from tasks.services.overall.covered_tracks import CoveredTracks
from tasks.services.people.accounts import signed_in

MOST_STEPS = 200


class Step(msgspec.Struct):
    """One upload, or one file that was sent by itself."""

    received_at: datetime
    name: str
    # By the slug of each track that it was scored in.
    scores: dict[str, Score]
    # How many tracks the team had entered by then.
    tracks: int
    # Of its latest score in each track by then. None while a missing track leaves it without one.
    overall: Score | None = None


class Progress(msgspec.Struct):
    phase: str
    phase_title: str
    # None in a task without an overall ranking.
    overall: Column | None
    columns: list[Column]
    # Why only organisers see the scores.
    hidden: str | None
    # The latest ones, oldest first. Withdrawn and contrastive submissions are left out.
    steps: list[Step] = []


def progress(viewer: Viewer, *, phase: str | None = None, track: str | None = None) -> Progress:
    """The progress of the user's own team. `track` may be `overall:NAME` for a subset."""
    signed_in(viewer.user)
    covered = CoveredTracks.of(viewer, phase, track)
    overall = covered.overall if covered.counted else None
    found = Progress(
        covered.phase.slug, covered.phase.title, overall, list(covered.columns.values()), covered.hidden
    )
    if viewer.team is None or not covered.is_seen:
        return found
    steps = _steps(covered, viewer.team.pk)
    found.steps = steps[-MOST_STEPS:]
    latest: dict[str, Score] = {}
    complete = []
    scores = []
    for number, step in enumerate(steps):
        latest |= step.scores
        step.tracks = len(latest)
        if covered.counted and number >= len(steps) - MOST_STEPS:
            own = [latest.get(slug, covered.worst_possible) for slug in covered.counted_slugs]
            if all(own):
                complete.append(step)
                scores.append(list(filter(None, own)))
    if complete:
        overall_scores = covered.overall_scores(scores, covered.track_scores(scores))
        for step, score in zip(complete, overall_scores, strict=True):
            step.overall = rounded(score, covered.overall.scale)
    return found


def _steps(covered: CoveredTracks, team_id: int) -> list[Step]:
    leaderboards = {leaderboard.gold_id: leaderboard for leaderboard in covered.leaderboards}
    scored = eligible(*leaderboards).filter(submission__team=team_id, submission__entry__contrastive=False)
    rows = scored.order_by("submission__received_at", "submission_id").values_list(
        "submission__received_at", "submission__name", "gold", "estimates"
    )
    steps = []
    for (received_at, name), together in groupby(rows, key=lambda row: row[:2]):
        scores = {}
        for _, _, gold_id, estimates in together:
            leaderboard = leaderboards[gold_id]
            slug = leaderboard.track.slug
            scores[slug] = rounded(estimates[leaderboard.gold.ranking_metric], covered.columns[slug].scale)
        steps.append(Step(received_at, name, scores, tracks=0))
    return steps
