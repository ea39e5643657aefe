"""Reads a leaderboard for a viewer, in a number of queries that does not grow with it."""

from tasks.disclosure import Viewer
from tasks.models import GoldVersion, Leaderboard
from tasks.services.common.access import find_leaderboard
from tasks.services.common.errors import NotFound
from tasks.services.leaderboards.domains import domain_estimates
from tasks.services.leaderboards.live_ranges import give_live_ranges
from tasks.services.leaderboards.part_scores import add_part_scores, part_note
from tasks.services.leaderboards.rows_and_columns import columns_of, rounded_scores, row_of, sort_key
from tasks.services.leaderboards.shown_changes import ShownChanges
from tasks.services.leaderboards.shown_entries import shown
from tasks.services.leaderboards.standings import ModelFacts, Standings
from tasks.services.overall.ranking import overall_ranking, ranked_overall
from tasks.services.overall.rules import is_overall
from tasks.services.setup.schedule import is_over, leaderboard_state
from tasks.services.submissions.estimates import models_of


def leaderboard(
    viewer: Viewer,
    *,
    phase: str | None = None,
    track: str | None = None,
    sort: str | None = None,
    domain: str | None = None,
) -> Standings:
    """A leaderboard: by default, of the first track in the phase that began last.

    The track `overall` ranks across tracks, and `overall:NAME` across a subset of them. The result may be
    kept under this viewer's `cache_key`.
    """
    if is_overall(track):
        if domain:
            raise NotFound("The overall ranking has no domains.")
        return overall_ranking(ranked_overall(viewer, phase, track), sort)
    return standings_of(viewer, find_leaderboard(viewer, phase, track), sort=sort, domain=domain)


def standings_of(
    viewer: Viewer, leaderboard: Leaderboard, *, sort: str | None = None, domain: str | None = None
) -> Standings:
    gold = leaderboard.gold
    columns = columns_of(leaderboard.gold)
    standings = Standings(
        task=viewer.task.slug,
        phase=leaderboard.phase.slug,
        phase_title=leaderboard.phase.title,
        track=leaderboard.track.slug,
        track_title=leaderboard.track.title,
        state=leaderboard_state(viewer, leaderboard),
        columns=columns,
        ranking_metric=gold.ranking_metric,
        sort=sort_key(sort or gold.ranking_metric, columns),
        hidden=viewer.why_hidden(leaderboard),
        changes=ShownChanges(viewer, leaderboard).of_leaderboard(),
    )
    if not viewer.sees_scores(leaderboard):
        return standings
    standings.domains = gold.domains if viewer.sees_details(leaderboard) else []
    with_senders = shown(leaderboard).select_related("submission__team", "submission__entry")
    evaluations = list(with_senders.defer("counts", "influence").order_by("submission_id"))
    estimates = {evaluation.pk: evaluation.estimates for evaluation in evaluations}
    if domain:
        estimates = domain_estimates(viewer, leaderboard, domain, list(estimates))
    # A domain has no earlier scores.
    submission_ids = [] if domain else [each.submission_id for each in evaluations]
    changes = ShownChanges(viewer, leaderboard, submission_ids)
    ranking = standings.ranking
    for evaluation in evaluations:
        entry = evaluation.submission.entry
        row = row_of(viewer, leaderboard, evaluation)
        if row.reason:
            if entry.primary:
                standings.disqualified.append(row)
            continue
        found = estimates[evaluation.pk]
        row.metrics = rounded_scores(found, columns)
        row.earlier = changes.last_earlier_score(evaluation.submission_id)
        if gold.part == GoldVersion.Part.HIDDEN and not domain:
            add_part_scores(row, evaluation.part_scores, found, columns, ranking)
        if not entry.primary:
            standings.contrastive.append(row)
            continue
        standings.rows.append(row)
        if not domain:
            row.take_range(entry)
            standings.ranges_pending |= entry.group is None
    ranked = [each for each in evaluations if each.submission.entry.primary]
    standings.paired = viewer.sees_paired(leaderboard, ranked)
    if not domain and not standings.paired:
        give_live_ranges(leaderboard, standings.rows)
    standings.rank_rows()
    standings.domain = domain or None
    standings.notes = part_note(gold) + gold.notes
    if viewer.sees_details(leaderboard):
        standings.notes += gold.profile["notes"]
    standings.tokens = viewer.test_set_size(leaderboard)
    standings.gold_version = gold.number
    standings.part = gold.part
    standings.validation = gold.profile["validation"]
    standings.models = _model_facts(viewer, leaderboard)
    standings.rescoring = leaderboard.next_gold_id is not None
    return standings


def _model_facts(viewer: Viewer, leaderboard: Leaderboard) -> dict[str, ModelFacts]:
    if leaderboard.fit is None:
        return {}
    # They may have been found from the answers.
    sees_passages = viewer.sees_details(leaderboard)
    frozen = is_over(leaderboard.phase, viewer.now)
    return {
        key: ModelFacts(
            version=leaderboard.fit.version,
            systems=model.systems,
            frozen=frozen,
            grouping=model.grouping,
            documents=model.documents if sees_passages or model.grouping != "passages" else None,
            problem=model.problem,
            units=model.verification.units if model.verification else None,
            share_held=round(model.verification.share_held, 2) if model.verification else None,
        )
        for key, model in models_of(leaderboard.fit).items()
    }
