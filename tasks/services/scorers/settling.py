"""Fills in what only the organiser's machine knows: a scorer's version, and metrics that nobody stated.

Nothing can have been scored before these are known. So the golds take them in place, with no new version.
"""

from collections.abc import Sequence

from evalsite.common.errors import InputError, quote
from evalsite.common.json_form import json_form
from evalsite.scoring.scorers.description import StatedMetric
from evalsite.scoring.scorers.technology import UNKNOWN_METRIC
from tasks.models import AppliedFile, GoldVersion, ScoringRules, Task, Track
from tasks.services.common.access import lock_task
from tasks.services.golds.gold_versions import gold_digest
from tasks.services.golds.parsing import read_gold_files
from tasks.services.setup.from_file.snapshots import Snapshot, take_snapshot


def settle_scorer(track: Track, version: str, metrics: Sequence[StatedMetric]) -> None:
    """Within a transaction. It does nothing if the track's options have changed since they were read."""
    lock_task(track.task_id)
    options = track.options
    track.refresh_from_db()
    if track.options != options:
        return
    before = take_snapshot(track.task)
    _fill_in(track, version, metrics)
    track.save()
    for gold in track.golds.all():
        if gold.options == options:
            _fill_in(gold, version, metrics)
            _sign_again(gold, track.task)
    _count_as_from_file(track.task, before)


def _fill_in(rules: ScoringRules, version: str, metrics: Sequence[StatedMetric]) -> None:
    rules.options = rules.options | {"scorer": version}
    if rules.options["metrics"] or not metrics:
        return
    rules.options["metrics"] = json_form(list(metrics))
    known = {metric.key.casefold(): metric.key for metric in metrics}
    ranking = known.get(rules.ranking_metric.casefold())
    if ranking is None and rules.ranking_metric != UNKNOWN_METRIC.key:
        raise InputError(
            f"The track ranks by {quote(rules.ranking_metric)}, but the scorer's metrics are "
            f"{', '.join(known.values())}.",
            "Set `ranking_metric` to one of them.",
        )
    shown = [known[key.casefold()] for key in rules.metrics if key.casefold() in known]
    if UNKNOWN_METRIC.key in rules.metrics:
        shown += known.values()
    rules.ranking_metric = ranking or shown[0]
    rules.metrics = list(dict.fromkeys([rules.ranking_metric, *shown]))


def _sign_again(gold: GoldVersion, task: Task) -> None:
    # Until now their common digest showed these to be the same gold.
    twins = GoldVersion.objects.filter(phase__task=task, digest=gold.digest).exclude(track=gold.track_id)
    gold.overlaps.add(*twins)
    technology = gold.load_technology()
    gold.signatures = {key: technology.signature(technology.metric(key)) for key in gold.metrics}
    gold.digest = gold_digest(gold, read_gold_files(gold), task.seed, gold.cutting, gold.first_reading)
    gold.save()


def _count_as_from_file(task: Task, before: Snapshot) -> None:
    """Otherwise the next task file would seem to undo a change that was made on the site."""
    applied = AppliedFile.objects.filter(task=task).first()
    if applied is None:
        return
    after = take_snapshot(task)
    for pair in applied.settings["left"]:
        address = tuple(pair[0])
        if address in after and pair[1] == before.get(address):
            pair[1] = after[address]
    applied.save()
