"""Turns a board's items into contenders to compare, as one viewer may see them at this moment."""

from collections.abc import Iterable
from dataclasses import replace

import msgspec

from evalsite.common.errors import InputError, quote
from evalsite.reliability.comparison.cards import Card, corpus_key, make_card
from evalsite.reliability.comparison.contenders import Contender, CorpusFacts
from evalsite.reliability.comparison.reported import Reported
from evalsite.scoring.counts import Counts
from tasks.disclosure import Actor, Viewer
from tasks.models import Evaluation, Leaderboard, Submission
from tasks.models.boards import BoardItem
from tasks.services.comparisons.head_to_head import full_name, scored_row, visible_results
from tasks.services.errors import NotFound
from tasks.services.golds.parsing import load_gold
from tasks.services.studies.library import library_model


def contenders_for(user: Actor, items: Iterable[BoardItem], metric: str | None) -> list[Contender | None]:
    """None stands for a hosted result that this user cannot see."""
    viewers: dict[str, Viewer | None] = {}

    def contender(item: BoardItem) -> Contender | None:
        if item.kind == BoardItem.Kind.CARD:
            return msgspec.json.decode(item.document, type=Card).contender(metric, item.source)
        if item.kind == BoardItem.Kind.REPORTED:
            return _reported_contender(msgspec.json.decode(item.document, type=Reported))
        place = Submission.objects.filter(pk=item.submission_id or 0)
        for slug, board_id in place.values_list("leaderboard__phase__task__slug", "leaderboard"):
            if slug not in viewers:
                viewers[slug] = _viewer(user, slug)
            if viewer := viewers[slug]:
                board = next(board for board in viewer.boards if board.pk == board_id)
                evaluation = visible_results(viewer, board).filter(submission=item.submission_id).first()
                return _hosted_contender(viewer, board, evaluation, metric) if evaluation else None
        return None

    return [contender(item) for item in items]


def _viewer(user: Actor, slug: str) -> Viewer | None:
    try:
        return Viewer.of(user, slug)
    except NotFound:
        return None


def _reported_contender(score: Reported) -> Contender:
    try:
        return score.contender(library_model)
    except (NotFound, InputError):
        # Its model has left the library, or changed, since the score was added.
        contender = msgspec.structs.replace(score, model="").contender(library_model)
        return replace(contender, basis=f"The model {score.model} no longer applies. {contender.basis}")


def _hosted_contender(
    viewer: Viewer, board: Leaderboard, evaluation: Evaluation, key: str | None
) -> Contender:
    gold, row = board.gold, scored_row(viewer, board, evaluation)
    key = key or gold.ranking_metric
    if key not in gold.metrics:
        cause = f"The leaderboard of {quote(viewer.task.title)} does not show {key}."
        raise InputError(cause, f"It shows: {', '.join(gold.metrics)}.")
    parsed, score = load_gold(gold), row.metrics[key]
    metric, design = parsed.technology.metric(key), parsed.design
    if score["value"] is None:
        raise InputError(f"{quote(full_name(row))} has no {key}. {metric.undefined}", "Leave it out.")
    interval = None
    if score["low"] is not None and score["high"] is not None:
        interval = score["low"], score["high"]
    counts = Counts.from_bytes(bytes(evaluation.counts), metric.columns)
    parts = [viewer.task.title]
    parts += [board.track.title] * (len({each.track_id for each in viewer.boards}) > 1)
    parts += [board.phase.title] * (len(viewer.phases) > 1)
    # The gold's own fingerprint would let anyone check a guess at it.
    facts = CorpusFacts(
        ", ".join(parts),
        board.track.language,
        f"hosted-{gold.pk}",
        _declared_labels(board.labels),
        {"tokens": viewer.test_set_size(board)},
        tuple(gold.notes),
    )
    groups = None
    if viewer.sees_details(board):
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
    if viewer.sees_paired(board, [evaluation]):
        # Only their rounded difference and its bounds come out, as on the head-to-head page.
        pairing = gold.pk, design.scored_sums(design.sum_documents(counts, metric.columns), metric.columns)
    return Contender(
        full_name(row),
        "hosted",
        parsed.technology,
        metric,
        gold.signatures[key],
        score["value"],
        interval,
        score["method"],
        facts,
        groups=groups,
        pairing=pairing,
        overlap=design.overlap,
    )


def _declared_labels(labels: list[str]) -> dict[str, float]:
    """With equal shares, since the true ones are a secret. Declared tags, such as B-PER, stand for types."""
    if all(label == "O" or label[1:2] == "-" for label in labels):
        labels = sorted({label[2:] for label in labels if label != "O"})
    return {label: 1 / len(labels) for label in labels}
