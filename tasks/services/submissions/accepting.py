"""Accepts a submission or a baseline: stores its file and queues it for scoring."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime

from django.db import transaction

from evalsite.common.errors import InputError, Problem, refuse_any
from evalsite.scoring.files.sources import Source
from tasks.disclosure import Viewer
from tasks.jobs.queue import enqueue
from tasks.models import Entry, Evaluation, Leaderboard, Submission
from tasks.services.common import audit
from tasks.services.common.access import exact_leaderboard, lock_task, organising
from tasks.services.common.errors import Conflict, Refusal
from tasks.services.common.validation import check, values_of
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart, reads_files, reads_for_participant
from tasks.services.golds.inputs import check_on, format_warnings
from tasks.services.leaderboards.change_notes import note_if_published
from tasks.services.leaderboards.shown_entries import settle
from tasks.services.people.accounts import signed_in
from tasks.services.people.registration import admitted_team
from tasks.services.setup.schedule import open_leaderboard
from tasks.services.submissions.entries import require_room_for_contrastive
from tasks.services.submissions.history import Report, report_of, with_details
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
        """The submission's report. That of a new one comes from what is already in memory."""
        submission = with_details().get(pk=self.submission.pk) if self.repeated else self.submission
        return report_of(self.viewer, submission)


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
    draft = draft_submission(viewer, upload, name, description, link, idempotency_key)

    def is_repeated(earlier: Submission) -> bool:
        leaderboard = earlier.leaderboard
        same_phase = not phase or phase == leaderboard.phase.slug
        same_track = not track or track == leaderboard.track.slug
        return same_phase and same_track and _is_same(earlier, draft)

    with storing_under_lock(viewer, [(draft, upload)]):
        draft.team = team = admitted_team(viewer)
        if earlier := sent_with_key(viewer, draft.idempotency_key, is_repeated):
            return Receipt(earlier, repeated=True, viewer=viewer)
        draft.leaderboard = open_leaderboard(viewer, phase, track)
        if earlier := same_as_latest(draft, contrastive):
            return Receipt(earlier, repeated=True, viewer=viewer)
        require_within_limits(viewer, draft, upload, contrastive, why_read_first(team, draft.file.size))
        save_and_queue(draft, contrastive=contrastive)
        return Receipt(draft, repeated=False, viewer=viewer)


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
        leaderboard = exact_leaderboard(viewer, phase, track)
        baseline = draft_submission(viewer, upload, name, description, link)
        namesakes = leaderboard.submissions.filter(team=None, name=baseline.name, entry__withdrawn=False)
        if earlier := next((each for each in namesakes if _is_same(each, baseline)), None):
            return earlier
        read_apart(
            format_warnings, leaderboard.latest_gold, upload, leaderboard.track.declared_labels, meanwhile=[]
        )
        if Entry.objects.filter(submission__in=namesakes).update(withdrawn=True):
            settle(leaderboard, None)
        baseline.leaderboard = leaderboard
        stored_files.write(baseline.file, upload)
        save_and_queue(baseline)
        stored_files.keep(baseline.file)
        audit.record(viewer, "baseline added", f"{leaderboard}: {baseline.name}")
        note_if_published(leaderboard, f"The baseline {baseline.name} was added.")
        return baseline


def default_name(upload: stored_files.Upload) -> str:
    return Source(stored_files.file_name(upload), b"").stem[:100]


def draft_submission(
    viewer: Viewer, upload: stored_files.Upload, name: str, description: str, link: str, key: str = ""
) -> Submission:
    submission = Submission(
        file=stored_files.describe(upload),
        name=name.strip() or default_name(upload),
        description=description,
        link=link,
        idempotency_key=key,
        sender=viewer.user.get_username(),
        by_organiser=viewer.is_organiser,
        received_at=viewer.now,
    )
    check(submission)
    return submission


@contextmanager
def storing_under_lock(
    viewer: Viewer, drafts: Sequence[tuple[Submission, stored_files.Upload]]
) -> Iterator[None]:
    """Storing files is slow, so it comes before the lock. It is undone for drafts that are not kept."""
    for draft, upload in drafts:
        stored_files.write(draft.file, upload)
    try:
        with transaction.atomic():
            lock_task(viewer.task.pk, changed=False)
            yield
    except (Refusal, InputError):
        for draft, _ in drafts:
            stored_files.discard(draft.file)
        raise
    for draft, _ in drafts:
        if draft.pk is None:
            stored_files.discard(draft.file)
        else:
            stored_files.keep(draft.file)


def require_within_limits(
    viewer: Viewer, draft: Submission, upload: stored_files.Upload, contrastive: bool, read_first: str | None
) -> None:
    """`read_first` says why the file is kept only if it proves valid now."""
    require_quota(viewer, draft.leaderboard)
    if contrastive:
        require_room_for_contrastive(draft.leaderboard, draft.team_id)
    if read_first and (problems := check_on(draft.leaderboard, upload).problems):
        cause = f"This file was checked as it arrived, and was not kept. {read_first}"
        fix = "It cost none of your quota, and you may send a mended file at once."
        refuse_any([Problem(cause, fix), *problems])


def sent_with_key(viewer: Viewer, key: str, is_repeated: Callable[[Submission], bool]) -> Submission | None:
    """The team's earlier submission with this Idempotency-Key. The request must be the same again."""
    if not key or viewer.team is None:
        return None
    earlier = viewer.team.submissions.filter(idempotency_key=key).first()
    if earlier and not is_repeated(earlier):
        raise Conflict("This Idempotency-Key was used for another submission. Use a new key.")
    return earlier


def same_as_latest(new: Submission, contrastive: bool) -> Submission | None:
    sent = Submission.objects.filter(team=new.team, leaderboard=new.leaderboard)
    latest = sent.select_related("file", "entry__evaluation").defer("entry__evaluation__counts").first()
    if latest is None or latest.entry.withdrawn or latest.entry.evaluation.status == Evaluation.Status.FAILED:
        return None
    return latest if _is_same(latest, new) and latest.entry.contrastive == contrastive else None


def _is_same(earlier: Submission, new: Submission) -> bool:
    details = ("name", "description", "link")
    return earlier.file.sha256 == new.file.sha256 and values_of(earlier, details) == values_of(new, details)


def save_and_queue(submission: Submission, *, contrastive: bool = False) -> None:
    leaderboard: Leaderboard = submission.leaderboard
    submission.file.save()
    submission.save()
    # While a correction is under way, the submission is scored against both golds.
    evaluations = [
        Evaluation.objects.create(submission=submission, gold_id=gold)
        for gold in (leaderboard.gold_id, leaderboard.next_gold_id)
        if gold
    ]
    Entry.objects.create(submission=submission, evaluation=evaluations[0], contrastive=contrastive)
    owner = queue_owner(submission.team_id) if submission.team_id else f"leaderboard {leaderboard.pk}"
    for evaluation in evaluations:
        enqueue("score", evaluation.pk, owner=owner)
