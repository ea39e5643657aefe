"""The job that scores one submission against one version of the gold."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from evalsite.common.errors import InputError, Problem
from evalsite.scoring.counts import Counts
from evalsite.scoring.metrics import Metric
from tasks.disclosure import RUSH_SECONDS
from tasks.jobs.kinds import OWN_SCORER
from tasks.jobs.leases import Lease
from tasks.jobs.queue import enqueue, give_up_waiting, unfinished
from tasks.models import Evaluation, Leaderboard, Task, Team
from tasks.services.common.access import lock_task
from tasks.services.files import stored_files
from tasks.services.golds.parsing import ParsedGold, load_gold
from tasks.services.leaderboards.shown_entries import schedule_refit, settle
from tasks.services.scorers.outputs import check_packing
from tasks.services.submissions.estimates import estimates_of, influence_of, models_of, part_scores_of
from tasks.services.submissions.limits.allowances import why_out_of_time
from tasks.services.submissions.limits.output_size import unpack_output
from tasks.services.submissions.output_digests import output_digest

Status = Evaluation.Status
LONG_LEADERBOARD_ROWS = 50
ALWAYS_ALLOWED_LABELS = 256
_FAILURE_FIX = "This cost none of your quota. Send it again, or tell the organisers."
_OUT_OF_TIME_FIX = "This cost none of your quota. You may send it again now, to be checked as it arrives."


def queue_owner(team_id: int) -> str:
    return f"team {team_id}"


def count_system(
    parsed: ParsedGold, upload: stored_files.Upload, labels: Sequence[str], metrics: Sequence[Metric] = ()
) -> Counts:
    """The file's counts. Errors and warnings draw only on the file, the input and the declared labels."""
    output = unpack_output(parsed, upload)
    counts = parsed.count(output, labels, metrics)
    # Without a set of the task's own, each invented label would take a column of counts in every refit.
    # A power of two, so that the limit does not tell how many labels the gold has.
    limit = max(ALWAYS_ALLOWED_LABELS, 2 ** (len(parsed.gold.corpus.labels).bit_length() + 1))
    if len(counts.predicted_labels) > limit and not getattr(parsed.technology.options, "labels", None):
        raise output.error("It has far more distinct labels than the task.", "Use only the task's labels.")
    return counts


def score_evaluation(target: int, lease: Lease) -> None:
    evaluation = _unfinished(target)
    if evaluation is None:
        return
    leaderboard = evaluation.submission.leaderboard
    if evaluation.gold_id not in (leaderboard.gold_id, leaderboard.next_gold_id):
        with lease.commit():
            finish_evaluation(
                evaluation, Status.FAILED, [Problem("Another gold replaced this one before it was used.")]
            )
        return
    if evaluation.gold.has_own_scorer:
        _pass_to_own_scorer(evaluation, lease)
        return
    parsed = load_gold(evaluation.gold)
    try:
        upload = stored_files.read(evaluation.submission.file)
        counts = count_system(parsed, upload, leaderboard.track.declared_labels, parsed.metrics)
    except InputError as error:
        with lease.commit():
            finish_evaluation(evaluation, Status.INVALID, error.problems)
            _stop_team_out_of_time(evaluation.submission.team)
        return
    add_scores(evaluation, parsed, counts)
    with lease.commit():
        finish_evaluation(evaluation, Status.SCORED)


def add_scores(evaluation: Evaluation, parsed: ParsedGold, counts: Counts) -> None:
    """Give the evaluation all that follows from these counts, without saving it."""
    leaderboard = evaluation.submission.leaderboard
    sums = parsed.sum(counts, parsed.metrics)
    evaluation.fit = leaderboard.fit if evaluation.gold_id == leaderboard.gold_id else None
    evaluation.estimates = estimates_of(parsed, sums, models_of(evaluation.fit))
    evaluation.influence = influence_of(parsed, sums)
    evaluation.part_scores = part_scores_of(parsed, counts)
    evaluation.counts = counts.to_bytes()
    evaluation.output_digest = output_digest(evaluation, parsed, counts)
    evaluation.warnings = counts.remarks


def _pass_to_own_scorer(evaluation: Evaluation, lease: Lease) -> None:
    """A file that cannot be unpacked safely never reaches the organiser's machine."""
    try:
        check_packing(stored_files.read(evaluation.submission.file))
    except InputError as error:
        with lease.commit():
            finish_evaluation(evaluation, Status.INVALID, error.problems)
        return
    with lease.commit():
        enqueue(OWN_SCORER, evaluation.pk, owner=lease.job.owner)


@transaction.atomic
def give_up_evaluation(target: int, reason: str) -> None:
    """The queue words `reason` itself, and never quotes an exception."""
    if evaluation := _unfinished(target):
        finish_evaluation(evaluation, Status.FAILED, [Problem(reason, _FAILURE_FIX)])
        _stop_team_out_of_time(evaluation.submission.team)


def _stop_team_out_of_time(team: Team | None) -> None:
    """The files that it had queued before would otherwise go on taking a scorer."""
    reason = why_out_of_time(team) if team else None
    if team is None or reason is None:
        return
    problem = Problem(f"This file was not read. {reason}", _OUT_OF_TIME_FIX)
    for target in give_up_waiting("score", queue_owner(team.pk), problem.cause):
        if evaluation := _unfinished(target):
            finish_evaluation(evaluation, Status.FAILED, [problem])


def _unfinished(target: int) -> Evaluation | None:
    related = (
        "gold__phase",
        "submission__file",
        "submission__leaderboard__track",
        "submission__leaderboard__fit",
    )
    pending = Evaluation.objects.filter(pk=target, status=Status.QUEUED)
    return pending.select_related(*related).defer("gold__profile").first()


def finish_evaluation(evaluation: Evaluation, status: str, problems: Sequence[Problem] = ()) -> None:
    task_id = evaluation.gold.phase.task_id
    lock_task(task_id, changed=False)
    # Read again under the lock: a refit or a corrected gold may have come in meanwhile.
    leaderboards = Leaderboard.objects.select_related("fit", "gold").defer("gold__profile")
    current = leaderboards.filter(pk=evaluation.submission.leaderboard_id).first()
    # A corrected gold that has taken over meanwhile may have found no room for it in the quota.
    if current is None or not Evaluation.objects.filter(pk=evaluation.pk, status=Status.QUEUED).exists():
        return
    is_in_use = evaluation.gold == current.gold
    if evaluation.part_scores and is_in_use and evaluation.gold.part != current.gold.part:
        # The results were published while it was being scored.
        evaluation.estimates = evaluation.part_scores[current.gold.part]
        evaluation.influence = []
        evaluation.fit = None
    evaluation.status = status
    evaluation.finished_at = timezone.now()
    evaluation.problems = [asdict(problem) for problem in problems]
    evaluation.save()
    _outdate_cache(task_id, current)
    if evaluation.gold_id == current.next_gold_id:
        schedule_refit(current)
    elif evaluation.gold_id == current.gold_id and status == Status.SCORED:
        # It may have gone along to another team while it was being scored.
        evaluation.submission.refresh_from_db(fields=["team"])
        settle(current, evaluation.submission.team_id)


def _outdate_cache(task_id: int, leaderboard: Leaderboard) -> None:
    """Outdate the cached leaderboard: at once, unless it is long and more results are coming."""
    coming = unfinished().filter(kind__in=("score", "rescore"))
    if leaderboard.fit and leaderboard.fit.systems >= LONG_LEADERBOARD_ROWS and coming.exists():
        Task.objects.filter(pk=task_id).update(
            rush_until=timezone.now() + timedelta(seconds=2 * RUSH_SECONDS)
        )
    else:
        lock_task(task_id)
