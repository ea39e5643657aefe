"""The job that refits a leaderboard's models, ranks its rows, and switches it to a corrected gold."""

import hashlib
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from evalsite.common.errors import counted
from evalsite.common.json_form import json_form
from evalsite.scoring.counts import Sums
from tasks.jobs.leases import Lease
from tasks.jobs.queue import enqueue, in_a_rush
from tasks.models import AuditEvent, Entry, Evaluation, Fit, GoldVersion, Leaderboard, Phase
from tasks.operations.stores.batches import in_batches
from tasks.services.common.access import lock_task
from tasks.services.common.many_rows import save_fields
from tasks.services.golds.parsing import ParsedGold, load_gold
from tasks.services.golds.takeovers import in_the_way
from tasks.services.leaderboards.change_notes import note_takeover
from tasks.services.leaderboards.domains import prepare_domains
from tasks.services.leaderboards.live_ranges import told_apart
from tasks.services.leaderboards.shown_entries import (
    DISQUALIFIED,
    eligible,
    mark_primaries,
    owed_an_interval,
    ranked_under,
)
from tasks.services.setup.schedule import is_over
from tasks.services.submissions.estimates import estimates_of, models_of
from tasks.services.submissions.limits.revivals import hold_to_quotas

BATCH = 200
# In a rush, the next fit waits this many times as long as the last one took, up to a limit.
RUSH_PATIENCE = 30
RUSH_LONGEST_SECONDS = 30
# As the audit log names them.
RULINGS = ("entry hidden", "entry disqualified", "entry restored", "team disqualified", "team reinstated")


@dataclass(frozen=True)
class _ShownRows:
    """A leaderboard's rows under one gold, as they stood at one moment. Their counts are not loaded."""

    gold: GoldVersion
    read_at: datetime
    ranked: list[Evaluation]
    contrastive: list[Evaluation]

    @property
    def hashes(self) -> list[str]:
        """The hashes of the ranked rows' files."""
        return [evaluation.submission.file.sha256 for evaluation in self.ranked]


def refit_leaderboard(target: int, lease: Lease) -> None:
    leaderboard = Leaderboard.objects.select_related("phase").filter(pk=target).first()
    if leaderboard is None:
        return
    if _can_wait(leaderboard):
        with lease.commit():
            enqueue("refit", leaderboard.pk, delay=1)
        return
    prepare_domains(leaderboard.latest_gold)
    _refit(leaderboard, lease.commit)


def finish_refits(phase: Phase) -> None:
    """Refit the phase's leaderboards now, so that a refit that waits or has failed moves no figure later."""
    for leaderboard in phase.leaderboards.all():
        _refit(leaderboard, transaction.atomic)


def _refit(leaderboard: Leaderboard, commit: Callable[[], AbstractContextManager[None]]) -> None:
    rows = _read_rows(leaderboard)
    parsed = load_gold(rows.gold)
    evaluations = [*rows.ranked, *rows.contrastive]
    stored = Evaluation.objects.filter(pk__in=[each.pk for each in evaluations]).values_list("pk", "counts")
    sums = {pk: parsed.sums(counts) for pk, counts in in_batches(stored, BATCH)}
    systems = [sums[evaluation.pk] for evaluation in rows.ranked]

    fit = _fit(leaderboard, rows, parsed, systems)
    models = models_of(fit)
    stale = _stale(leaderboard, rows, fit) if fit else []
    for evaluation in stale:
        evaluation.estimates = estimates_of(parsed, sums[evaluation.pk], models)
    compared = parsed.compare(parsed.ranking, systems, parsed.tolerance(parsed.ranking))
    if fit and not fit.told_apart and fit.digest == _digest_of_files(rows.hashes):
        fit.told_apart = told_apart(compared, rows.hashes)
    jointly = has_joint_ranges(leaderboard.phase, rows.gold)
    standings = compared.joint_standings if jointly else compared.standings
    ranks = [
        Entry(pk=evaluation.submission_id, best_rank=at.best_rank, worst_rank=at.worst_rank, group=at.group)
        for evaluation, at in zip(rows.ranked, standings, strict=True)
    ]

    with commit():
        lock_task(leaderboard.phase.task_id)
        leaderboard.refresh_from_db()
        if rows.gold.pk not in (leaderboard.gold_id, leaderboard.next_gold_id):
            return
        if Phase.objects.filter(pk=leaderboard.phase_id, results_published_at__gt=rows.read_at).exists():
            # Publishing has refitted since, on later rows.
            return
        if rows.gold.pk == leaderboard.gold_id and rows.gold.part != leaderboard.gold.part:
            # The results were published meanwhile, and have a fit of their own.
            return
        if fit:
            # Only the fit in use needs its verdicts, which grow with the square of the rows.
            Fit.objects.filter(pk=leaderboard.fit_id or 0).update(told_apart={})
            fit.save()
        save_fields(stale, ["estimates"])
        Evaluation.objects.filter(pk__in=[each.pk for each in stale]).update(fit=fit)
        if rows.gold.pk == leaderboard.next_gold_id:
            _switch(leaderboard, rows.gold)
        leaderboard.fit = fit
        leaderboard.save()
        # Rows that arrived during the fit move to its version too.
        mark_primaries(leaderboard, Q())
        entries = Entry.objects.filter(primary=True, submission__leaderboard=leaderboard)
        primary = set(entries.values_list("pk", flat=True))
        save_fields([each for each in ranks if each.pk in primary], ["best_rank", "worst_rank", "group"])


def has_joint_ranges(phase: Phase, gold: GoldVersion) -> bool:
    """Release 0.1.0 published rank ranges that hold all together."""
    return gold.cutting == GoldVersion.Cutting.BLOCKS and phase.results_published_at is not None


def _stale(leaderboard: Leaderboard, rows: _ShownRows, fit: Fit) -> list[Evaluation]:
    """The rows that get their intervals from this version of the models, and do not have them yet."""
    is_new = fit.pk is None
    owed = owed_an_interval(leaderboard, eligible(rows.gold.pk), fit)
    moving = set(owed.values_list("pk", flat=True))
    if is_new:
        moving.update(each.pk for each in rows.ranked)
    return [each for each in (*rows.ranked, *rows.contrastive) if each.pk in moving]


def _can_wait(leaderboard: Leaderboard) -> bool:
    """In a rush the processor goes to scoring. New rows get their intervals from the present models."""
    if leaderboard.fit is None or leaderboard.next_gold_id:
        return False
    pause = timedelta(seconds=min(RUSH_PATIENCE * leaderboard.fit.seconds, RUSH_LONGEST_SECONDS))
    return timezone.now() - leaderboard.fit.created_at < pause and in_a_rush()


@transaction.atomic
def _read_rows(leaderboard: Leaderboard) -> _ShownRows:
    # Under the lock, every evaluation that finished before `read_at` is seen.
    lock_task(leaderboard.phase.task_id, changed=False)
    leaderboard.refresh_from_db()
    gold = leaderboard.gold
    if leaderboard.next_gold and _is_rescored(leaderboard.next_gold) and not in_the_way(leaderboard).exists():
        gold = leaderboard.next_gold
        hold_to_quotas(gold)

    def without_counts(evaluations: QuerySet[Evaluation]) -> list[Evaluation]:
        fields = ("fit", "finished_at", "submission__team", "submission__file__sha256")
        return list(evaluations.select_related("submission__file").only(*fields))

    contrastive = eligible(gold.pk).exclude(DISQUALIFIED).filter(submission__entry__contrastive=True)
    return _ShownRows(
        gold, timezone.now(), without_counts(ranked_under(gold.pk)), without_counts(contrastive)
    )


def _is_rescored(gold: GoldVersion) -> bool:
    """Submissions that came after the correction are not waited for, or a rush would put it off for ever."""
    waiting = gold.evaluations.filter(status=Evaluation.Status.QUEUED)
    return not waiting.exclude(submission__received_at__gt=gold.created_at).exists()


def _digest_of_files(hashes: Iterable[str]) -> str:
    """What a fit keeps of the system files that it was fitted on."""
    return hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest()


def _fit(leaderboard: Leaderboard, rows: _ShownRows, parsed: ParsedGold, systems: list[Sums]) -> Fit | None:
    """The present models where they still apply, or else the next version, unsaved."""
    present = leaderboard.fit if rows.gold.pk == leaderboard.gold_id else None
    digest = _digest_of_files(rows.hashes)
    if not systems or (present and (present.digest == digest or _is_frozen(leaderboard, present, rows))):
        return present
    started = time.thread_time()
    models = {metric.key: parsed.fit(metric, systems, report=True) for metric in parsed.metrics}
    return Fit(
        gold=rows.gold,
        version=leaderboard.fit.version + 1 if leaderboard.fit else 1,
        by_metric=json_form(models),
        systems=len(systems),
        digest=digest,
        created_at=rows.read_at,
        seconds=time.thread_time() - started,
    )


def _is_frozen(leaderboard: Leaderboard, fit: Fit, rows: _ShownRows) -> bool:
    """Only a newly scored row or a ruling moves the models, so that a team's choices yield no new figure.

    Once the phase is over, only a team's newly scored row does.
    """
    arrivals = [each for each in rows.ranked if each.finished_at and each.finished_at > fit.created_at]
    if is_over(leaderboard.phase, rows.read_at):
        return not any(each.submission.team_id for each in arrivals)
    rulings = AuditEvent.objects.filter(
        task=leaderboard.phase.task_id, action__in=RULINGS, at__gt=fit.created_at
    )
    return not arrivals and not rulings.exists()


def _switch(leaderboard: Leaderboard, gold: GoldVersion) -> None:
    # Once more, for the files that arrived during the fit.
    hold_to_quotas(gold)
    entries = Entry.objects.filter(submission__leaderboard=leaderboard)
    was_scored = entries.filter(evaluation__status=Evaluation.Status.SCORED).values("submission")
    lost = gold.evaluations.filter(
        submission__in=was_scored, status__in=(Evaluation.Status.INVALID, Evaluation.Status.FAILED)
    )
    detail = (
        f"{leaderboard}: {gold} is in use. {counted(lost.count(), 'scored submission')} lost their score."
    )
    AuditEvent.objects.create(task_id=leaderboard.phase.task_id, action="rescoring finished", detail=detail)
    entries.update(evaluation=Subquery(gold.evaluations.filter(submission=OuterRef("pk")).values("pk")))
    note_takeover(leaderboard, gold)
    leaderboard.gold = gold
    leaderboard.next_gold = None
