"""A leaderboard's scores on one domain of its gold, from the stored counts."""

import numpy as np
from django.core.cache import caches

from evalsite.common.errors import quote
from evalsite.reports.scores import Score
from evalsite.scoring.counts import Sums
from evalsite.scoring.metrics import Metric
from tasks.disclosure import Viewer
from tasks.models import Evaluation, Leaderboard
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.golds.parsing import ParsedGold, load_gold

KEPT_SECONDS = 24 * 3600


def domain_estimates(
    viewer: Viewer, board: Leaderboard, domain: str, evaluations: list[int]
) -> dict[int, dict[str, Score]]:
    """By evaluation, then by metric. They never change, so a new row costs only its own."""
    # Refused before the name is looked up: the domains' names are the gold's too.
    if not viewer.sees_details(board):
        raise Forbidden("Scores by domain give away answers, so they show only once no phase uses this gold.")
    if domain not in board.gold.domains:
        raise NotFound(f"There is no domain {quote(domain)}.")
    key = f"domain:{board.gold.digest}:{board.gold_id}:{board.gold.part}:{board.gold.domains.index(domain)}"
    kept = caches["pages"].get(key, {})
    found = {pk: kept[pk] for pk in evaluations if pk in kept}
    if missing := [pk for pk in evaluations if pk not in kept]:
        parsed = load_gold(board.gold)
        marks = parsed.design.corpus.marks
        within = np.asarray(marks.domain) == marks.domains.index(domain)
        for pk, stored in Evaluation.objects.filter(pk__in=missing).values_list("pk", "counts").iterator(50):
            sums = parsed.sums(stored, only=within)
            found[pk] = {metric.key: _score(parsed, metric, sums) for metric in parsed.metrics}
        caches["pages"].set(key, found, KEPT_SECONDS)
    return found


def _score(parsed: ParsedGold, metric: Metric, sums: Sums) -> Score:
    score = parsed.estimate(metric, sums, tolerance=parsed.tolerance(metric)).to_dict()
    # That size would be of the whole corpus.
    score.pop("tokens_needed", None)
    return score
