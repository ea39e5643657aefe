"""Accepts a submission or a baseline: stores its file and queues it for scoring."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from django.db import transaction

from evalsite.common.errors import InputError, Problem, refuse_any
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.queue import enqueue
from tasks.models import Entry, Evaluation, Leaderboard, Submission
from tasks.services.common import audit
from tasks.services.common.access import exact_board, lock_task, organising
from tasks.services.common.errors import Conflict, Refusal
from tasks.services.common.validation import check, values_of
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart, reads_files, reads_for_participant
from tasks.services.golds.gold_versions import latest_gold
from tasks.services.golds.inputs import format_warnings
from tasks.services.leaderboards.change_notes import note_if_published
from tasks.services.leaderboards.shown_entries import settle
from tasks.services.people.accounts import signed_in
from tasks.services.people.registration import admitted_team
from tasks.services.setup.schedule import open_board
from tasks.services.submissions.entries import require_room_for_contrastive
from tasks.services.submissions.history import Report, reports_of, submission_report
from tasks.services.submissions.limits.allowances import why_read_first
from tasks.services.submissions.limits.quotas import require_quota
from tasks.services.submissions.scoring import queue_owner


@dataclass(frozen=True)
class Receipt:
    submission: Submission
    # Whether an earlier request had made it, so that this one changed nothing.
    repeated: bool
    viewer: Viewer

    def report(self) -> Report:
        """That of a new submission comes from what is already in memory."""
        if self.repeated:
            return submission_report(self.viewer.user, self.submission.pk)
        return reports_of(self.viewer, [self.submission])[0]


@reads_for_participant
def submit(
    viewer: Viewer,
    upload: stored_files.Upload,
    *,
    name: str = "",
    description: str = "",
    link: str = "",
    phase: str | None = None,
    track: str | None = None,
    contrastive: bool = False,
    idempotency_key: str = "",
    arrived_at: datetime | None = None,
) -> Receipt:
    """Deadline and quota go by `arrived_at`: by default now, when the whole upload is in."""
    # A copy, which has not kept a team that an earlier, rolled-back round made.
    viewer = replace(viewer, now=arrived_at or viewer.now)
    signed_in(viewer.user)
    submission = draft_submission(viewer, upload, name, description, link, idempotency_key)

    def admit() -> Submission | None:
        """Choose the leaderboard and check the quota, unless the request is a repeat."""
        if earlier := _with_same_key(viewer, submission, phase, track):
            return earlier
        submission.leaderboard = open_board(viewer, phase, track)
        if earlier := same_as_latest(viewer, submission, contrastive):
            return earlier
        require_quota(viewer, submission.leaderboard)
        if contrastive and viewer.team:
            require_room_for_contrastive(submission.leaderboard, viewer.team.pk)
        _require_allowance(submission, upload)
        return None

    # Storing the file is slow, so it comes before the lock, and is undone if the request is refused.
    stored_files.write(submission.file, upload)
    try:
        with transaction.atomic():
            lock_task(viewer.task.pk, changed=False)
            submission.team = admitted_team(viewer)
            if not (earlier := admit()):
                save_and_queue([submission], contrastive=contrastive)
                return Receipt(submission, repeated=False, viewer=viewer)
    except (Refusal, InputError):
        stored_files.discard(submission.file)
        raise
    stored_files.discard(submission.file)
    return Receipt(earlier, repeated=True, viewer=viewer)


@reads_files
def add_baseline(
    viewer: Viewer,
    upload: stored_files.Upload,
    *,
    name: str = "",
    description: str = "",
    link: str = "",
    phase: str | None = None,
    track: str | None = None,
) -> Submission:
    """An organisers' row, at any time and free of quota. It replaces a baseline of the same name."""
    with organising(viewer) as viewer:
        board = exact_board(viewer, phase, track)
        baseline = draft_submission(viewer, upload, name, description, link)
        namesakes = board.submissions.filter(team=None, name=baseline.name, entry__withdrawn=False)
        if earlier := next((each for each in namesakes if _is_same(each, baseline)), None):
            return earlier
        read_apart(format_warnings, latest_gold(board), upload, board.track.declared_labels, meanwhile=[])
        if Entry.objects.filter(submission__in=namesakes).update(withdrawn=True):
            settle(board, None)
        baseline.leaderboard = board
        stored_files.write(baseline.file, upload)
        save_and_queue([baseline])
        audit.record(viewer, "baseline added", f"{board}: {baseline.name}")
        note_if_published(board, f"The baseline {baseline.name} was added.")
        return baseline


def draft_submission(
    viewer: Viewer, upload: stored_files.Upload, name: str, description: str, link: str, key: str = ""
) -> Submission:
    file = stored_files.describe(upload)
    submission = Submission(
        file=file,
        name=name.strip() or Source(file.name, b"").stem[:100],
        description=description,
        link=link,
        idempotency_key=key,
        sender=viewer.user.get_username(),
        by_organiser=viewer.is_organiser,
        received_at=viewer.now,
    )
    check(submission)
    return submission


def _require_allowance(submission: Submission, upload: stored_files.Upload) -> None:
    """Past its team's bounds on files with no score, an upload is kept only if it is valid."""
    reason = why_read_first(submission.team, submission.file.size) if submission.team else None
    if reason:
        require_valid(submission.leaderboard, upload, reason)


def require_valid(board: Leaderboard, upload: stored_files.Upload, reason: str) -> None:
    """`reason` says why the file is read before it is kept."""
    try:
        read_apart(format_warnings, board.gold, upload, board.track.declared_labels)
    except InputError as error:
        cause = f"This file was checked as it arrived, and was not kept. {reason}"
        fix = "It cost none of your quota, and you may send a mended file at once."
        refuse_any([Problem(cause, fix), *error.problems])


def _with_same_key(
    viewer: Viewer, new: Submission, phase: str | None, track: str | None
) -> Submission | None:
    if not new.idempotency_key or viewer.team is None:
        return None
    earlier = viewer.team.submissions.filter(idempotency_key=new.idempotency_key).first()
    if earlier is None:
        return None
    board = earlier.leaderboard
    same_place = (phase or board.phase.slug, track or board.track.slug) == (
        board.phase.slug,
        board.track.slug,
    )
    if not (same_place and _is_same(earlier, new)):
        raise Conflict("This Idempotency-Key was used for another submission. Use a new key.")
    return earlier


def same_as_latest(viewer: Viewer, new: Submission, contrastive: bool) -> Submission | None:
    if viewer.team is None:
        return None
    sent = viewer.team.submissions.filter(leaderboard=new.leaderboard)
    latest = sent.select_related("file", "entry__evaluation").defer("entry__evaluation__counts").first()
    if latest is None or latest.entry.withdrawn or latest.entry.evaluation.status == Evaluation.Status.FAILED:
        return None
    return latest if _is_same(latest, new) and latest.entry.contrastive == contrastive else None


def _is_same(earlier: Submission, new: Submission) -> bool:
    details = ("name", "description", "link")
    return earlier.file.sha256 == new.file.sha256 and values_of(earlier, details) == values_of(new, details)


def save_and_queue(submissions: Sequence[Submission], *, contrastive: bool = False) -> None:
    for submission in submissions:
        _save_and_queue(submission, contrastive)


def _save_and_queue(submission: Submission, contrastive: bool) -> None:
    board: Leaderboard = submission.leaderboard
    submission.file.save()
    submission.save()
    # While a correction is under way, the submission is scored against both golds.
    evaluations = [
        Evaluation.objects.create(submission=submission, gold_id=gold)
        for gold in (board.gold_id, board.next_gold_id)
        if gold
    ]
    Entry.objects.create(submission=submission, evaluation=evaluations[0], contrastive=contrastive)
    owner = queue_owner(submission.team_id) if submission.team_id else f"leaderboard {board.pk}"
    for evaluation in evaluations:
        enqueue("score", evaluation.pk, owner=owner)
