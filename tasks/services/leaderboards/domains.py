"""A leaderboard's scores on one domain of its gold, from the stored counts."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from evalsite.common.errors import InputError, quote
from evalsite.reliability.test_set import count_columns
from evalsite.reports.scores import Score
from evalsite.scoring.counts import Counts, Sums
from evalsite.scoring.metrics import Metric
from tasks.disclosure import Viewer
from tasks.models import DomainScores, Evaluation, GoldVersion, Leaderboard
from tasks.services.common.errors import Forbidden, NotFound
from tasks.services.golds.parsing import ParsedGold, load_gold
from tasks.services.leaderboards.shown_entries import HAS_ROW, eligible

# The most processor time that one refit spends on domains. The next refit or a reader does the rest.
PREPARING_SECONDS = 1.5
# Of more domains than this, most are never read.
MOST_PREPARED_DOMAINS = 30
_ROWS_AT_ONCE = 50


def domain_estimates(
    viewer: Viewer, leaderboard: Leaderboard, domain: str, evaluations: list[int]
) -> dict[int, dict[str, Score]]:
    """A domain's scores by evaluation, then by metric. They are kept, so a new row costs only its own."""
    # Refused before the name is looked up: the domains' names are the gold's too.
    if not viewer.sees_details(leaderboard):
        raise Forbidden("Scores by domain give away answers, so they show only once no phase uses this gold.")
    if domain not in leaderboard.gold.domains:
        raise NotFound(f"There is no domain {quote(domain)}.")
    position = leaderboard.gold.domains.index(domain)
    kept = DomainScores.objects.filter(
        evaluation__in=evaluations, part=leaderboard.gold.part, domain=position
    )
    found = dict(kept.values_list("evaluation", "estimates"))
    missing = [pk for pk in evaluations if pk not in found]
    made = list(_work_out(leaderboard.gold, missing, [position]))
    DomainScores.objects.bulk_create(made, ignore_conflicts=True)
    return found | {each.evaluation_id: each.estimates for each in made}


def prepare_domains(gold: GoldVersion) -> None:
    """Store the shown rows' scores on every domain, so that the first reader need not wait for them."""
    if not 2 <= len(gold.domains) <= MOST_PREPARED_DOMAINS:
        return
    shown = eligible(gold.pk).filter(HAS_ROW)
    # A row that was begun is left to readers, so that a slow one is not begun again by every refit.
    lacking = shown.exclude(domain_scores__part=gold.part).values_list("pk", flat=True)
    stop = time.thread_time() + PREPARING_SECONDS
    made = []
    # A metric that fails on one domain must not stop the refit. A reader of that domain gets its message.
    with suppress(InputError):
        for scores in _work_out(gold, list(lacking), range(len(gold.domains))):
            made.append(scores)
            if time.thread_time() > stop:
                break
    DomainScores.objects.bulk_create(made, ignore_conflicts=True)


def _work_out(
    gold: GoldVersion, evaluations: Sequence[int], domains: Sequence[int]
) -> Iterator[DomainScores]:
    """The evaluations' scores on each domain, unsaved. `domains` are positions among the gold's."""
    if not evaluations:
        return
    parsed = load_gold(gold)
    marks = parsed.design.corpus.marks
    masks = {at: np.asarray(marks.domain) == marks.domains.index(gold.domains[at]) for at in domains}
    # A reader and a refit may store the same scores at once. In one order, they cannot deadlock.
    in_order = sorted(evaluations)
    for start in range(0, len(in_order), _ROWS_AT_ONCE):
        batch = Evaluation.objects.filter(pk__in=in_order[start : start + _ROWS_AT_ONCE]).order_by("pk")
        for pk, stored in batch.values_list("pk", "counts"):
            counts = Counts.from_bytes(bytes(stored), count_columns(parsed.metrics))
            for at, within in masks.items():
                sums = parsed.sum(counts, parsed.metrics, within)
                estimates = {metric.key: _score(parsed, metric, sums) for metric in parsed.metrics}
                yield DomainScores(evaluation_id=pk, part=gold.part, domain=at, estimates=estimates)


def _score(parsed: ParsedGold, metric: Metric, sums: Sums) -> Score:
    score = parsed.estimate(metric, sums, tolerance=parsed.tolerance(metric)).to_dict()
    # That size would be of the whole corpus.
    score.pop("tokens_needed", None)
    return score
