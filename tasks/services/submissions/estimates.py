"""Turns an evaluation's counts into scores with intervals, under one version of a leaderboard's models."""

from collections.abc import Iterable

import msgspec
import numpy as np

from evalsite.reliability.fitting.model import Model
from evalsite.reliability.intervals.dependence import MEASURED
from evalsite.reliability.intervals.jackknife import score_effects
from evalsite.reports.scores import Score
from evalsite.scoring.counts import Counts, Sums
from tasks.models import Evaluation, Fit, GoldVersion
from tasks.services.golds.parsing import ParsedGold, load_gold

INFLUENCE_GROUPS = 100


def models_of(fit: Fit | None) -> dict[str, Model]:
    """By the metric's key."""
    return msgspec.convert(fit.by_metric, dict[str, Model]) if fit else {}


def estimates_of(parsed: ParsedGold, sums: Sums, models: dict[str, Model]) -> dict[str, Score]:
    estimates = {}
    for metric in parsed.metrics:
        estimate = parsed.estimate(metric, sums, models.get(metric.key), parsed.tolerance(metric))
        estimates[metric.key] = estimate.to_dict()
    return estimates


def part_scores_of(parsed: ParsedGold, counts: Counts) -> dict[str, dict[str, Score]]:
    """Worked out at scoring, so that publishing need not read every submission's counts again."""
    if not parsed.hidden_sentences:
        return {}
    scores = {}
    for name in GoldVersion.Part.values:
        part = parsed.split(name, parsed.hidden_sentences)
        scores[name] = estimates_of(part, part.sum(counts, part.metrics), {})
    return scores


def influence_of(parsed: ParsedGold, sums: Sums) -> list[float]:
    """The jackknife's effects on the ranking metric, summed in groups of documents and scaled to length 1.

    On one layout of documents, the product of two of these is the correlation of the two scores.
    """
    design, metric = parsed.design, parsed.ranking
    effects = score_effects(metric, design.scored_sums(sums, metric.columns))
    place = np.arange(len(effects))
    if design.overlap == MEASURED and len(effects) > INFLUENCE_GROUPS:
        # Neighbouring rows may move together.
        place = place * INFLUENCE_GROUPS // len(effects)
    grouped = np.bincount(place % INFLUENCE_GROUPS, effects)
    return (grouped / (np.linalg.norm(grouped) or 1)).round(4).tolist()


def reestimate(evaluations: Iterable[Evaluation], gold: GoldVersion, fit: Fit | None) -> None:
    """Bring a few evaluations to this version of the models. It reads counts, never an upload."""
    for evaluation in evaluations:
        parsed = load_gold(gold)
        evaluation.estimates = estimates_of(parsed, parsed.sums(evaluation.counts), models_of(fit))
        evaluation.fit = fit
        evaluation.save(update_fields=["estimates", "fit"])
