"""Turns an evaluation's counts into scores with intervals, under one version of a leaderboard's models."""

from collections.abc import Iterable

import msgspec

from evalsite.reliability.comparison.across_tracks import influence
from evalsite.reliability.fitting.model import Model
from evalsite.reports.scores import Score
from evalsite.scoring.counts import Counts, Sums
from tasks.models import Evaluation, Fit, GoldVersion
from tasks.services.golds.parsing import ParsedGold, load_gold


def models_of(fit: Fit | None) -> dict[str, Model]:
    """The fit's models, by the metric's key."""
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
    """How groups of documents move the ranking metric, as an evaluation stores it."""
    return influence(parsed.design, parsed.ranking, sums).round(4).tolist()


def reestimate(evaluations: Iterable[Evaluation], gold: GoldVersion, fit: Fit | None) -> None:
    """Bring a few evaluations to this version of the models. It reads counts, never an upload."""
    for evaluation in evaluations:
        parsed = load_gold(gold)
        evaluation.estimates = estimates_of(parsed, parsed.sums(evaluation.counts), models_of(fit))
        evaluation.fit = fit
        evaluation.save(update_fields=["estimates", "fit"])
