"""An upload as its team and the organisers see it, and what they can do with all of it at once.

Its number is that of its first submission, and any of its submissions' numbers finds it.
"""

from collections.abc import Callable
from datetime import datetime

import msgspec
from django.db.models import Min, Q

from evalsite.common.errors import Problem, counted
from tasks.disclosure import Actor, Viewer
from tasks.models import Evaluation, Leaderboard, Submission
from tasks.services.common.access import changing, organising
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import values_of
from tasks.services.leaderboards.rows_and_columns import ranking_column
from tasks.services.submissions import entries, retries
from tasks.services.submissions.history import Report, find_submission, reports_of, with_details
from tasks.services.submissions.uploads.sorting import LeftOut, unplaced_problems

# An upload has the first of these that any of its submissions has.
_STATUSES = ("running", "queued", "failed", "invalid", "scored")


class TrackLine(msgspec.Struct, frozen=True, kw_only=True):
    track: str
    title: str
    # That of its submission; or `refused` for a file that was not kept, or `missing`.
    status: str
    problems: list[Problem]
    submission: Report | None
    # Whether the file was the team's latest here already, so that its earlier submission stands.
    unchanged: bool
    # The title of the ranking metric, and its value, interval and flag as they are shown.
    metric: str
    score: tuple[str, str, str] | None


class UploadReport(msgspec.Struct, frozen=True, kw_only=True):
    id: int
    task: str
    phase: str
    team: str | None
    team_id: int | None
    sender: str
    name: str
    received_at: datetime
    # queued or running; then scored if every submission is, and otherwise failed or invalid.
    status: str
    # One for each track of the phase.
    tracks: list[TrackLine]
    # Files whose names fit no track, or several.
    unplaced: list[Problem]


def upload_report(viewer: Viewer, found: Submission) -> UploadReport:
    """The report of the upload that brought this submission."""
    own = _own_submissions(found)
    left_out = _left_out(found)
    reports = {each.track: each for each in reports_of(viewer, own + _unchanged_submissions(found))}
    leaderboards = viewer.leaderboards_in(found.leaderboard.phase.slug)
    by_track = {each.track: each for each in left_out}
    lines = [
        _line(each, reports.get(each.track.slug), by_track.get(each.track.slug)) for each in leaderboards
    ]
    statuses = {line.status for line in lines}
    first = reports[own[0].leaderboard.track.slug]
    return UploadReport(
        **values_of(first, ("id", "task", "phase", "team", "team_id", "sender", "name", "received_at")),
        status=next(status for status in _STATUSES if status in statuses),
        tracks=lines,
        unplaced=unplaced_problems(left_out, leaderboards),
    )


def choose_upload(user: Actor, upload_id: int, chosen: bool = True) -> None:
    """Make it the team's ranked row in each track where it has a score. With False, the latest is again."""
    _change_scored(user, upload_id, lambda each: entries.choose_primary(user, each, chosen))


def mark_upload_contrastive(user: Actor, upload_id: int, contrastive: bool = True) -> None:
    _change_scored(user, upload_id, lambda each: entries.mark_contrastive(user, each, contrastive))


def withdraw_upload(user: Actor, upload_id: int) -> None:
    """Each track is then as it was before. So an earlier submission of an unchanged file stays."""
    viewer, found = find_submission(user, upload_id)
    with changing(viewer):
        own = _own_submissions(found)
        _refuse_if_repeated_later(found, own)
        # An entry that the organisers have ruled on stays as they left it.
        for submission in [each for each in own if not each.entry.moderation] or own:
            entries.withdraw(user, submission.pk)


def retry_upload(user: Actor, upload_id: int) -> retries.Retried:
    """Score the failed tracks again, for organisers. A team sends its upload again instead."""
    viewer, found = find_submission(user, upload_id)
    with organising(viewer) as viewer:
        among = [each.pk for each in _own_submissions(found)]
        return retries.retry_submissions(viewer, found.leaderboard.phase.slug, among=among)


def _change_scored(user: Actor, upload_id: int, change: Callable[[int], None]) -> None:
    viewer, found = find_submission(user, upload_id)
    with changing(viewer):
        submissions = _own_submissions(found) + _unchanged_submissions(found)
        standing = [each for each in submissions if not each.entry.withdrawn and not each.entry.moderation]
        if any(each.entry.evaluation.status == Evaluation.Status.QUEUED for each in standing):
            raise Conflict("Some of its tracks are still being scored. Try again shortly.")
        scored = [each for each in standing if each.entry.evaluation.status == Evaluation.Status.SCORED]
        # With none to change, the first one's refusal says why.
        for submission in scored or submissions[:1]:
            change(submission.pk)


def _refuse_if_repeated_later(found: Submission, own: list[Submission]) -> None:
    """A later upload has no submissions of its own for its unchanged files, so it would lose those tracks."""
    standing = {each.pk for each in own if not each.entry.withdrawn}
    later = Submission.objects.filter(
        team=found.team_id,
        upload__phase=found.leaderboard.phase_id,
        pk__gt=own[-1].pk,
        entry__withdrawn=False,
    )
    firsts = later.order_by().values("upload").annotate(first=Min("pk")).values("first")
    for first in Submission.objects.filter(pk__in=firsts).select_related("upload", "leaderboard"):
        if shared := [each for each in _unchanged_submissions(first) if each.pk in standing]:
            raise Conflict(
                f"The later upload {first.pk} repeats {counted(len(shared), 'file')} of this one, and would "
                "lose those tracks. Withdraw that upload first, or withdraw single tracks."
            )


def _own_submissions(found: Submission) -> list[Submission]:
    """A file that was sent by itself is an upload of one."""
    own = Q(upload=found.upload_id) if found.upload_id else Q(pk=found.pk)
    return list(with_details().filter(own).order_by("id"))


def _unchanged_submissions(found: Submission) -> list[Submission]:
    """The team's latest before the upload, in each track whose file it repeated."""
    slugs = [each.track for each in _left_out(found) if each.unchanged]
    earlier = Submission.objects.filter(
        team=found.team_id,
        leaderboard__phase=found.leaderboard.phase_id,
        leaderboard__track__slug__in=slugs,
        received_at__lte=found.received_at,
    )
    latest = dict(earlier.order_by("received_at", "id").values_list("leaderboard", "pk"))
    return list(with_details().filter(pk__in=latest.values()))


def _left_out(found: Submission) -> list[LeftOut]:
    return msgspec.convert(found.upload.left_out, list[LeftOut]) if found.upload else []


def _line(leaderboard: Leaderboard, report: Report | None, left_out: LeftOut | None) -> TrackLine:
    column = ranking_column(leaderboard.gold)
    status = "missing"
    problems = []
    if report:
        status = report.status
        problems = report.problems
    elif left_out:
        status = "refused"
        problems = left_out.problems
    return TrackLine(
        track=leaderboard.track.slug,
        title=leaderboard.track.title,
        status=status,
        problems=problems,
        submission=report,
        unchanged=bool(left_out and left_out.unchanged),
        metric=column.title,
        score=column.show(report.metrics[column.key]).cells if report and report.metrics else None,
    )
