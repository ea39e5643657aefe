"""The tracks that one overall ranking or matrix covers, as a viewer asked for them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from evalsite.common.arrays import Floats
from evalsite.common.errors import quote
from evalsite.common.scales import RELATIVE_TOLERANCE
from evalsite.reliability.comparison.across_tracks import Texts, TrackScores
from evalsite.reports.scores import Bounded, Estimate, Score
from evalsite.scoring.metrics import Metric
from evalsite.scoring.technology import Technology
from tasks.disclosure import Viewer, rounded
from tasks.models import GoldVersion, Leaderboard, Phase, Task
from tasks.services.common.access import find_leaderboard
from tasks.services.common.errors import NoLeaderboard, NotFound
from tasks.services.golds.parsing import tolerance_of
from tasks.services.leaderboards.part_scores import part_note
from tasks.services.leaderboards.standings import Column, Row
from tasks.services.overall.entrants import Entrant
from tasks.services.overall.rules import OVERALL, is_overall, overall_title, subsets_in, weight_of


@dataclass(frozen=True)
class CoveredTracks:
    viewer: Viewer
    subset: str | None
    # All of the phase's, and those of the subset.
    phase_leaderboards: list[Leaderboard]
    leaderboards: list[Leaderboard]

    @classmethod
    def of(cls, viewer: Viewer, phase: str | None, track: str | None) -> "CoveredTracks":
        """All tracks of the phase, unless `track` is a subset's `overall:NAME`."""
        first = find_leaderboard(viewer, phase, None if is_overall(track) else track)
        leaderboards = viewer.leaderboards_in(first.phase.slug)
        subset = (track or "").partition(":")[2]
        if not subset:
            return cls(viewer, None, leaderboards, leaderboards)
        names = subsets_in(viewer.task, leaderboards)
        if subset not in names:
            choices = f"Choose from: {', '.join(names)}." if names else "This phase has none."
            is_elsewhere = subset in viewer.task.overall_subsets
            refusal = NoLeaderboard if is_elsewhere else NotFound
            raise refusal(f"There is no subset {quote(subset)}. {choices}")
        slugs = viewer.task.overall_subsets[subset]
        in_subset = [each for each in leaderboards if each.track.slug in slugs]
        return cls(viewer, subset, leaderboards, in_subset)

    @property
    def phase(self) -> Phase:
        return self.leaderboards[0].phase

    @cached_property
    def counted(self) -> list[Leaderboard]:
        """The leaderboards that count towards the overall score. Without an overall ranking, none do."""
        task = self.viewer.task
        return [each for each in self.leaderboards if task.overall_ranking and weight_of(task, each)]

    @cached_property
    def counted_slugs(self) -> list[str]:
        return [leaderboard.track.slug for leaderboard in self.counted]

    @cached_property
    def weights(self) -> Floats:
        weights = np.array([weight_of(self.viewer.task, leaderboard) for leaderboard in self.counted])
        return weights / weights.sum()

    @cached_property
    def hidden(self) -> str | None:
        """Why only organisers see its scores."""
        return next(filter(None, map(self.viewer.why_hidden, self.phase_leaderboards)), None)

    @property
    def is_seen(self) -> bool:
        return self.viewer.is_organiser or not self.hidden

    @cached_property
    def technologies(self) -> dict[str, Technology[Any]]:
        """Each track's technology, by its slug."""
        loaded: dict[str, Technology[Any]] = {}
        technologies = {}
        for leaderboard in self.leaderboards:
            gold = leaderboard.gold
            rules = repr((gold.technology, gold.options))
            if rules not in loaded:
                loaded[rules] = gold.load_technology()
            technologies[leaderboard.track.slug] = loaded[rules]
        return technologies

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """The ranking metrics, by the track's slug."""
        metrics = {}
        for leaderboard in self.leaderboards:
            slug = leaderboard.track.slug
            metrics[slug] = self.technologies[slug].metric(leaderboard.gold.ranking_metric)
        return metrics

    @cached_property
    def columns(self) -> dict[str, Column]:
        """A column for each track, by its slug, which is the column's key too."""
        columns = {}
        for leaderboard in self.leaderboards:
            slug = leaderboard.track.slug
            metric = self.metrics[slug]
            title = f"{leaderboard.track.title} ({metric.title})"
            tolerance = tolerance_of(leaderboard.gold, metric, metric)
            signature = leaderboard.gold.signatures[metric.key]
            size_noun = self.technologies[slug].size_noun
            columns[slug] = Column(slug, title, metric.scale, tolerance, signature, size_noun)
        return columns

    @cached_property
    def overall(self) -> Column:
        columns = [self.columns[slug] for slug in self.counted_slugs]
        tolerance = min((column.tolerance for column in columns if column.tolerance), default=None)
        scale = replace(columns[0].scale, relative_to="the score")
        return Column(OVERALL, overall_title(self.subset), scale, tolerance)

    @cached_property
    def worst_possible(self) -> Score | None:
        """What a missing track counts as, where the rule is the worst score and the scale has one."""
        scale = self.overall.scale
        worst = min(scale.bounds, key=scale.merit)
        if self.viewer.task.missing_track != Task.MissingTrack.WORST or not np.isfinite(worst):
            return None
        return Estimate(worst, worst, worst, reliable=False, method="missing").to_dict()

    @property
    def split_gold(self) -> GoldVersion:
        """The gold that says which part the scores are from. A gold too small to split is scored whole."""
        golds = [leaderboard.gold for leaderboard in self.leaderboards]
        return next((gold for gold in golds if gold.hidden_sentences), golds[0])

    def row_by_track(self, entrant: Entrant, leaderboards: Sequence[Leaderboard]) -> Row:
        """The entrant's row, with its shown scores in these tracks and no overall score."""
        row = entrant.row(self.viewer, leaderboards)
        for slug in row.submissions:
            row.metrics[slug] = rounded(entrant.results[slug].estimate, self.columns[slug].scale)
        return row

    def notes(self) -> list[str]:
        of_golds = dict.fromkeys(note for leaderboard in self.leaderboards for note in leaderboard.gold.notes)
        return [*part_note(self.split_gold), *of_golds]

    def rule(self) -> str:
        """How the overall score is made, in sentences."""
        task = self.viewer.task
        titles = dict.fromkeys(self.metrics[slug].title for slug in self.counted_slugs)
        tracks = f"{len(self.counted)} tracks" if len(self.counted) > 1 else "one track"
        rule = f"The overall score is the mean of {' or '.join(titles)} over {tracks}"
        weights = {leaderboard.track.slug: weight_of(task, leaderboard) for leaderboard in self.leaderboards}
        special = [f"{weight:g} for {slug}" for slug, weight in weights.items() if weight != 1]
        if special:
            others = ["1 for any other"] if len(special) < len(weights) else []
            rule += f", weighted {', '.join(special + others)}"
        if self.worst_possible:
            return f"{rule}. A missing track counts as {self.overall.display(self.worst_possible['value'])}."
        if task.missing_track == Task.MissingTrack.WORST:
            return f"{rule}. A missing track counts as the worst ranked score in that track."
        return f"{rule}. A team that lacks a track has no overall rank."

    def track_scores(
        self, scores: Sequence[Sequence[Score]], influences: Sequence[Sequence[Sequence[float]]] = ()
    ) -> TrackScores:
        """Each system's scores in the counted tracks, with its influences where these may be used."""
        figures = [[(each["value"], each["low"], each["high"]) for each in own] for own in scores]
        values, lows, highs = np.array(figures, np.float64).transpose()
        stacked = [_stacked([own[at] for own in influences], len(scores)) for at in range(len(self.counted))]
        texts = self._texts([each.shape[1] for each in stacked])
        return TrackScores(self.weights, texts, values, lows, highs, stacked)

    def overall_scores(self, scores: Sequence[Sequence[Score]], track_scores: TrackScores) -> list[Score]:
        """Each system's overall score, unrounded."""
        lows, highs = track_scores.intervals()
        figures = zip(scores, track_scores.means.tolist(), lows.tolist(), highs.tolist(), strict=True)
        return [self._overall_score(*each).to_dict() for each in figures]

    def _overall_score(self, scores: Sequence[Score], mean: float, low: float, high: float) -> Estimate:
        for score in scores:
            if score["low"] is None:
                return Estimate(mean, np.nan, np.nan, reliable=False, method="none", reason=score["reason"])
        overall = Bounded.on_scale(self.overall.scale, mean, low, high)
        reliable = overall.half_width <= (self.overall.tolerance or RELATIVE_TOLERANCE * abs(mean))
        return Estimate(mean, overall.low, overall.high, reliable=reliable, method="combined")

    def _texts(self, groups: Sequence[int]) -> Texts:
        """Golds with as many sentences are taken to be one text, or its translations."""
        by_layout: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for at, leaderboard in enumerate(self.counted):
            by_layout[leaderboard.gold.sentences, leaderboard.gold.layout, groups[at]].append(at)
        sizes = np.array([size for size, *_ in by_layout])
        related = (sizes[:, None] == sizes).astype(float)
        text_of: dict[int, int] = {}
        for text, tracks in enumerate(by_layout.values()):
            text_of |= {self.counted[at].gold_id: text for at in tracks}
        for one, other in self._overlaps:
            related[text_of[one], text_of[other]] = 1
        return Texts(list(by_layout.values()), related)

    @cached_property
    def _overlaps(self) -> list[tuple[int, int]]:
        """The counted golds that share many items, such as a multilingual track and one of its languages."""
        golds = [leaderboard.gold_id for leaderboard in self.counted]
        sharing = GoldVersion.objects.filter(pk__in=golds, overlaps__in=golds)
        return list(sharing.order_by().values_list("pk", "overlaps"))


def _stacked(influences: Sequence[Sequence[float]], systems: int) -> Floats:
    """Systems by groups. One that is lacking, or is over other groups, is left as zeros."""
    groups = max(map(len, influences), default=0)
    stacked = np.zeros((systems, groups))
    for at, each in enumerate(influences):
        if len(each) == groups:
            stacked[at] = each
    return stacked
