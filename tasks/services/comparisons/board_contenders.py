"""Turns a board's items into contenders to compare, as one viewer may see them at this moment."""

import math
from dataclasses import dataclass, replace
from functools import cache, partial

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.cards.card import Card, corpus_key, make_card
from evalsite.reliability.comparison.reported.reported_score import Reported
from evalsite.reliability.comparison.unshared.contenders import Contender, CorpusFacts
from evalsite.reliability.test_set import ScoredSystems
from evalsite.reports.scores import Estimate
from evalsite.scoring.counts import Counts
from tasks.disclosure import Actor, Viewer
from tasks.models import Evaluation, Leaderboard, Submission
from tasks.models.boards import BoardItem
from tasks.services.common.errors import NotFound
from tasks.services.comparisons.head_to_head import (
    full_name,
    scored_row,
    visible_results,
    with_shown_tolerance,
)
from tasks.services.golds.parsing import load_gold
from tasks.services.leaderboards.shown_entries import DISQUALIFIED, eligible
from tasks.services.studies.library import library_model


@dataclass(frozen=True)
class HostedResult:
    slug: str
    leaderboard: Leaderboard
    submission: Submission
    # Without its team's.
    name: str
    tolerance: float
    # The submission that now ranks for its team, if that is a later one.
    newer: int | None


@dataclass(frozen=True)
class Placed:
    """A score on a board."""

    item: BoardItem
    contender: Contender
    hosted: HostedResult | None = None


class BoardScores:
    """Reads items for one user, under one metric or else each item's own."""

    def __init__(self, user: Actor, metric: str | None) -> None:
        self._metric = metric
        self._viewer = cache(partial(Viewer.find, user))

    def place(self, item: BoardItem) -> Placed | None:
        """The item as a score on its board, or None for a hosted result that this user cannot see."""
        if item.kind == BoardItem.Kind.CARD:
            card = msgspec.json.decode(item.document, type=Card)
            return Placed(item, card.contender(self._metric, item.source))
        if item.kind == BoardItem.Kind.REPORTED:
            return Placed(item, _reported_contender(msgspec.json.decode(item.document, type=Reported)))
        found = self.find_result(item)
        return _hosted_score(item, *found, self._metric) if found else None

    def find_result(self, item: BoardItem) -> tuple[Viewer, Leaderboard, Evaluation] | None:
        place = Submission.objects.filter(pk=item.submission_id or 0)
        for slug, leaderboard_id in place.values_list("leaderboard__phase__task__slug", "leaderboard"):
            if viewer := self._viewer(slug):
                leaderboard = next(each for each in viewer.leaderboards if each.pk == leaderboard_id)
                visible = visible_results(viewer, leaderboard)
                evaluation = visible.filter(submission=item.submission_id).first()
                if evaluation is None and item.was_public and viewer.sees_scores(leaderboard):
                    standing = eligible(leaderboard.gold_id).exclude(DISQUALIFIED)
                    evaluation = standing.filter(submission=item.submission_id).first()
                return (viewer, leaderboard, evaluation) if evaluation else None
        return None


def _reported_contender(score: Reported) -> Contender:
    try:
        return score.contender(library_model)
    except (NotFound, InputError):
        # Its model has left the library, or changed, since the score was added.
        contender = msgspec.structs.replace(score, model="").contender(library_model)
        return replace(contender, basis=f"The model {score.model} no longer applies. {contender.basis}")


def _hosted_score(
    item: BoardItem, viewer: Viewer, leaderboard: Leaderboard, evaluation: Evaluation, key: str | None
) -> Placed:
    gold = leaderboard.gold
    row = scored_row(viewer, leaderboard, evaluation)
    key = key or gold.ranking_metric
    if key not in gold.metrics:
        cause = f"The leaderboard of {quote(viewer.task.title)} does not show {key}."
        raise InputError(cause, f"It shows: {', '.join(gold.metrics)}.")
    parsed = load_gold(gold)
    score = Estimate.read(row.metrics[key])
    metric = parsed.technology.metric(key)
    design = parsed.design
    if math.isnan(score.value):
        raise InputError(f"{quote(full_name(row))} has no {key}. {metric.undefined}", "Leave it out.")
    counts = Counts.from_bytes(bytes(evaluation.counts), metric.columns)
    parts = [viewer.task.title]
    if len({each.track_id for each in viewer.leaderboards}) > 1:
        parts.append(leaderboard.track.title)
    if len(viewer.phases) > 1:
        parts.append(leaderboard.phase.title)
    # The gold's own fingerprint would let anyone check a guess at it.
    facts = CorpusFacts(
        ", ".join(parts),
        leaderboard.track.language,
        f"hosted-{gold.pk}",
        _declared_labels(leaderboard.labels),
        {"tokens": viewer.test_set_size(leaderboard)},
        tuple(gold.notes),
    )
    groups = None
    if viewer.sees_details(leaderboard):
        secret = corpus_key(design.corpus.fingerprint)
        card = make_card("", parsed.technology, {key: gold.signatures[key]}, design, counts, secret)
        if groups := card.contender(key).groups:
            facts = msgspec.structs.replace(
                card.corpus,
                name=facts.name,
                language=facts.language,
                fingerprint=card.corpus.fingerprint or facts.fingerprint,
            )
    pairing = None
    if viewer.sees_paired(leaderboard, [evaluation]):
        # Only their rounded difference and its bounds come out, as on the head-to-head page.
        pairing = gold.pk, design.scored_sums(design.sum_documents(counts, metric.columns), metric.columns)
    contender = Contender(
        full_name(row),
        "hosted",
        parsed.technology,
        metric,
        gold.signatures[key],
        score.value,
        score.interval,
        score.method,
        facts,
        groups=groups,
        pairing=pairing,
        overlap=design.overlap,
    )
    scored = ScoredSystems(parsed, metric, {"": counts}, parsed.tolerance(metric))
    tolerance = with_shown_tolerance(viewer, leaderboard, scored).tolerance
    submission = evaluation.submission
    newer = _newer_result(viewer, leaderboard, submission)
    hosted = HostedResult(viewer.task.slug, leaderboard, submission, row.name, tolerance, newer)
    return Placed(item, contender, hosted)


def _newer_result(viewer: Viewer, leaderboard: Leaderboard, submission: Submission) -> int | None:
    if submission.team_id is None or submission.entry.primary or submission.entry.contrastive:
        return None
    ranked = visible_results(viewer, leaderboard).filter(
        submission__team=submission.team_id, submission__entry__primary=True, submission__gt=submission.pk
    )
    return ranked.values_list("submission", flat=True).first()


def _declared_labels(labels: list[str]) -> dict[str, float]:
    """The labels with equal shares, since the true ones are a secret. Tags such as B-PER stand for types."""
    if all(label == "O" or label[1:2] == "-" for label in labels):
        labels = sorted({label[2:] for label in labels if label != "O"})
    return {label: 1 / len(labels) for label in labels}
