"""Who is ranked overall, on which scores, and how far each pair differs as one viewer may know it."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalsite.common.arrays import Floats
from evalsite.common.scales import RELATIVE_TOLERANCE
from evalsite.reliability.comparison.across_tracks import TrackScores
from evalsite.reliability.comparison.paired import PairedComparison
from evalsite.reports.scores import Score
from evalsite.scoring.metrics import Metric
from tasks.disclosure import NARROWINGS, rounded
from tasks.models import Fit, Task
from tasks.services.overall.covered_tracks import CoveredTracks
from tasks.services.overall.entrants import Entrant, Result, read_entrants, read_field
from tasks.services.overall.rules import OVERALL


@dataclass(frozen=True)
class RankedEntrants:
    """Lists of scores and results have an item for each counted track, in the tracks' order."""

    covered: CoveredTracks

    @cached_property
    def entered(self) -> list[Entrant]:
        """All who have an entry in these tracks. Runs are told from the whole phase, so all subsets agree."""
        if not self.covered.is_seen:
            return []
        slugs = self.covered.columns.keys()
        everyone = read_entrants(self.covered.phase_leaderboards)
        return [each for each in everyone if slugs & each.results.keys()]

    @cached_property
    def ranked(self) -> list[Entrant]:
        return [each for each in self.entered if self._is_ranked(each)]

    @cached_property
    def is_paired(self) -> bool:
        """Whether the viewer may have figures that join the ranked rows' counts."""
        return all(self._sees_paired[each.is_baseline] for each in self.ranked)

    @cached_property
    def results(self) -> list[list[Result | None]]:
        """Each ranked entrant's results. None stands for the worst possible score."""
        return [
            [each.results.get(slug) or self._stand_ins.get(slug) for slug in self.covered.counted_slugs]
            for each in self.ranked
        ]

    @cached_property
    def scores(self) -> list[list[Score]]:
        """Each ranked entrant's scores. They are rounded for a viewer who can combine entries at will."""
        scale = self.covered.overall.scale
        scores = []
        for entrant, results in zip(self.ranked, self.results, strict=True):
            own = [self.or_worst(each.estimate if each else None) for each in results]
            if not self._sees_paired[entrant.is_baseline]:
                own = [rounded(each, scale) for each in own]
            scores.append(own)
        return scores

    @cached_property
    def influences(self) -> list[list[list[float]]]:
        """Each ranked entrant's influences, where the viewer may know how its tracks go together."""
        return [
            own if self._sees_paired[entrant.is_baseline] else [[] for _ in own]
            for entrant, own in zip(self.ranked, self._stored_influences, strict=True)
        ]

    @cached_property
    def overall_scores(self) -> list[Score]:
        """Each ranked entrant's overall score, unrounded."""
        return self.covered.overall_scores(self.scores, self._track_scores)

    @cached_property
    def metric(self) -> Metric:
        """The overall score as a comparison names and shows it. Nothing is scored with it."""
        column = self.covered.overall
        first = self.covered.metrics[self.covered.counted_slugs[0]]
        return dataclasses.replace(first, key=OVERALL, title="overall score", scale=column.scale, spread=None)

    @cached_property
    def told_apart(self) -> dict[int, dict[str, str]]:
        """By the fit's id: what each leaderboard's present fit keeps of its rows."""
        fit_ids = [each.fit_id for each in self.covered.leaderboards if each.fit_id]
        return dict(Fit.objects.filter(pk__in=fit_ids).values_list("pk", "told_apart"))

    def or_worst(self, score: Score | None) -> Score:
        found = score or self.covered.worst_possible
        assert found is not None
        return found

    def compare(self) -> PairedComparison:
        """All pairs of the ranked entrants."""
        scale = self.covered.overall.scale
        means = self._track_scores.means
        if self.is_paired:
            error, df = self._track_scores.paired_errors()
        else:
            means = np.array([scale.rounded(mean) for mean in means.tolist()])
            error = self._live_errors()
            # The shown bounds have their own degrees of freedom in them already.
            df = np.full(error.shape, np.inf)
        size = float(np.median(np.abs(np.nan_to_num(means))))
        tolerance = self.covered.overall.tolerance or RELATIVE_TOLERANCE * size
        return PairedComparison(self.metric, tolerance, means, error, df)

    def _live_errors(self) -> Floats:
        """From the shown bounds. As in a track's head to head, rivals that were fitted together get more.

        Only a submission makes a fit, so each pays for one coarse step for each pair, and for no more.
        """
        measured = self.covered.track_scores(self.scores, self._stored_influences)
        teams = np.array([each.evaluation.submission.team_id or -at for at, each in enumerate(self.ranked)])
        are_rivals = teams[:, None] != teams
        correlations = []
        for at, leaderboard in enumerate(self.covered.counted):
            fitted = self.told_apart.get(leaderboard.fit_id or 0, {})
            own = [each.results.get(leaderboard.track.slug) for each in self.ranked]
            is_fitted = np.array([each is not None and each.sha256 in fitted for each in own])
            exact = np.sqrt(np.clip(1 - measured.correlations(at), 0, 1))
            narrowing = np.take(NARROWINGS, np.searchsorted(NARROWINGS, exact))
            correlations.append((1 - narrowing**2) * are_rivals * np.outer(is_fitted, is_fitted))
        return self._track_scores.cautious_errors(correlations)

    @cached_property
    def _track_scores(self) -> TrackScores:
        return self.covered.track_scores(self.scores, self.influences)

    @cached_property
    def _stored_influences(self) -> list[list[list[float]]]:
        stored = read_field(self.covered.counted, "influence")
        return [[stored.get(each.evaluation_id, []) if each else [] for each in own] for own in self.results]

    @cached_property
    def _sees_paired(self) -> dict[bool, bool]:
        """Whether the viewer sees paired figures, for a baseline (True) and for a team (False)."""
        samples = {each.is_baseline: each.evaluation for each in self.entered}
        viewer = self.covered.viewer
        return {
            kind: all(viewer.sees_paired(leaderboard, [sample]) for leaderboard in self.covered.counted)
            for kind, sample in samples.items()
        }

    @cached_property
    def _stand_ins(self) -> dict[str, Result]:
        """By the track's slug: its worst ranked result, where that is what a missing track counts as."""
        if self.covered.viewer.task.missing_track != Task.MissingTrack.WORST or self.covered.worst_possible:
            return {}
        scale = self.covered.overall.scale

        def shown_merit(result: Result) -> float:
            return scale.merit(rounded(result.estimate, scale)["value"])

        worst = {}
        for slug in self.covered.counted_slugs:
            results = [each.results[slug] for each in self.entered if slug in each.results]
            defined = [each for each in results if each.estimate["value"] is not None]
            if defined:
                worst[slug] = min(defined, key=shown_merit)
        return worst

    def _is_ranked(self, entrant: Entrant) -> bool:
        missing = [slug for slug in self.covered.counted_slugs if slug not in entrant.results]
        if len(missing) == len(self.covered.counted_slugs):
            return False
        return bool(self.covered.worst_possible) or all(slug in self._stand_ins for slug in missing)
