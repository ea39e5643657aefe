"""Submissions as their team and the organisers may see them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypedDict, overload

import msgspec
from django.core.files import File
from django.db.models import Min, Q, QuerySet

from evalsite.common.errors import Problem
from evalsite.reliability.diagnosis import Diagnosis, diagnose
from evalsite.reports.scores import Score
from evalsite.scoring.counts import Counts
from tasks.disclosure import Actor, Viewer
from tasks.jobs.queue import queue_places
from tasks.models import Entry, Evaluation, Submission
from tasks.services.common.access import matching_leaderboards
from tasks.services.common.errors import Conflict, Forbidden, NotFound
from tasks.services.files import stored_files
from tasks.services.golds.parsing import load_gold
from tasks.services.leaderboards.rows_and_columns import columns_of, rounded_scores
from tasks.services.leaderboards.shown_changes import ShownChanges
from tasks.services.leaderboards.standings import ShownChange
from tasks.services.people.accounts import signed_in
from tasks.services.scorers.status import NOT_RUNNING, is_running, places_in_queue
from tasks.services.submissions.unranking import UNRANKED, without_ranked_entry

Metrics = dict[str, Score]


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """One submission, with nothing in it that its viewer may not see."""

    id: int
    # The number of the upload that brought it with files for other tracks.
    upload: int | None
    task: str
    phase: str
    track: str
    # None for a baseline.
    team: str | None
    team_id: int | None
    sender: str
    name: str
    description: str
    link: str
    file_name: str
    received_at: datetime
    # queued, running, scored, invalid or failed.
    status: str
    # 1 is next. None unless it is queued.
    place_in_queue: int | None
    # Why the queue stands still, if it waits for the organisers' own scorer.
    waiting_for: str | None = None
    problems: list[Problem]
    warnings: list[str]
    # None until it is scored, and while `scores_hidden` says why.
    metrics: Metrics | None
    scores_hidden: str | None
    ranking_metric: str
    gold_version: int
    # The part of the gold that the scores are from: whole, public or hidden.
    part: str
    # What the organisers changed on its leaderboard after it was sent, oldest first.
    changes: list[ShownChange]
    primary: bool
    chosen: bool
    contrastive: bool
    withdrawn: bool
    # hidden, disqualified or empty, and the organisers' reason. A team's disqualification counts too.
    moderation: str
    reason: str
    # Whether `submission_diagnosis` is open to this viewer.
    has_diagnosis: bool


class Scoring(msgspec.Struct, frozen=True):
    """One evaluation of a submission."""

    gold_version: int
    # Why the organisers made that version.
    reason: str
    status: str
    finished_at: datetime | None
    metrics: Metrics | None


class History(Sequence[Report]):
    """Reports, newest first. It reads only the slice that is asked for, so a paginator can take it."""

    def __init__(self, viewer: Viewer, submissions: QuerySet[Submission]) -> None:
        self.viewer = viewer
        self.submissions = submissions

    def __len__(self) -> int:
        return self.submissions.count()

    def __iter__(self) -> Any:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> Report: ...
    @overload
    def __getitem__(self, index: slice) -> list[Report]: ...
    def __getitem__(self, index: int | slice) -> Report | list[Report]:
        if isinstance(index, slice):
            return reports_of(self.viewer, list(self.submissions[index]))
        return report_of(self.viewer, self.submissions[index])


def list_submissions(
    viewer: Viewer,
    *,
    phase: str | None = None,
    track: str | None = None,
    everyone: bool = False,
    team_id: int | None = None,
    baselines: bool = False,
) -> History:
    """The user's team's, and what the user sent for earlier teams.

    Organisers may ask for everyone's, for one team's, or for the baselines.
    """
    signed_in(viewer.user)
    leaderboards = matching_leaderboards(viewer, phase, track) if phase or track else viewer.leaderboards
    submissions = with_details().filter(leaderboard__in=leaderboards)
    own = viewer.team.pk if viewer.team else 0
    if (everyone or baselines or team_id not in (None, own)) and not viewer.is_organiser:
        raise Forbidden("Only this task's organisers see others' submissions.")
    if baselines:
        submissions = submissions.filter(team=None, entry__withdrawn=False)
    elif team_id is not None:
        submissions = submissions.filter(team=team_id)
    elif not everyone:
        submissions = submissions.filter(Q(team=own) | viewer.sent_by_user())
    return History(viewer, submissions)


def find_submission(user: Actor, submission_id: int) -> tuple[Viewer, Submission]:
    """A submission, with the user's view of its task. It exists only for its team, sender and organisers."""
    signed_in(user)
    submission = with_details().filter(pk=submission_id).first()
    if submission:
        viewer = Viewer.find(user, submission.leaderboard.phase.task.slug)
        if viewer and viewer.sees_submission(submission):
            return viewer, submission
    raise NotFound("You have no such submission.")


def submission_report(user: Actor, submission_id: int) -> Report:
    return report_of(*find_submission(user, submission_id))


def report_of(viewer: Viewer, submission: Submission) -> Report:
    return reports_of(viewer, [submission])[0]


def submission_file(user: Actor, submission_id: int) -> "File[Any]":
    return stored_files.open_file(find_submission(user, submission_id)[1].file)


def submission_scorings(viewer: Viewer, submission: Submission) -> list[Scoring]:
    """A scoring for each version of the gold, oldest first. Only organisers see a correction under way."""
    leaderboard = submission.leaderboard
    evaluations = submission.evaluations.select_related("gold").defer("counts", "gold__profile")
    if not viewer.is_organiser:
        evaluations = evaluations.filter(gold__number__lte=submission.entry.evaluation.gold.number)

    scorings = []
    for each in evaluations:
        if each.gold_id == leaderboard.gold_id:
            is_seen = viewer.sees_scores(leaderboard)
        else:
            is_seen = viewer.sees_earlier_score(leaderboard, each.gold, each.finished_at)
        reason = each.gold.reason if viewer.is_organiser else ""
        metrics = _metrics(each) if is_seen else None
        scorings.append(Scoring(each.gold.number, reason, each.status, each.finished_at, metrics))
    return scorings


def submission_diagnosis(viewer: Viewer, submission: Submission) -> Diagnosis:
    """Scores by domain and by label, with their counts."""
    evaluation = submission.entry.evaluation
    if not viewer.sees_details(submission.leaderboard):
        raise Forbidden("Breakdowns give away answers, so they show only once no phase uses this gold.")
    if evaluation.status != Evaluation.Status.SCORED:
        raise Conflict("This submission has no score.")
    parsed = load_gold(evaluation.gold)
    return diagnose(parsed, Counts.from_bytes(bytes(evaluation.counts)), parsed.metrics)


def with_details() -> QuerySet[Submission]:
    leaderboard = ("leaderboard__phase__task", "leaderboard__track", "leaderboard__gold")
    return Submission.objects.select_related("team", "file", "entry__evaluation", *leaderboard).defer(
        "entry__evaluation__counts",
        "entry__evaluation__influence",
        "leaderboard__gold__profile",
        "leaderboard__phase__task__terms",
    )


def _metrics(evaluation: Evaluation) -> Metrics | None:
    if evaluation.status != Evaluation.Status.SCORED:
        return None
    return rounded_scores(evaluation.estimates, columns_of(evaluation.gold))


def reports_of(viewer: Viewer, submissions: list[Submission]) -> list[Report]:
    queued = {
        each.leaderboard.track
        for each in submissions
        if each.entry.evaluation.status == Evaluation.Status.QUEUED
    }
    places = queue_places("score") if queued else {}
    without_scorer = set()
    for track in queued:
        if track.has_own_scorer:
            places |= places_in_queue(track)
            if not is_running(track):
                without_scorer.add(track)
    ids = [each.pk for each in submissions]
    leaderboards = {each.leaderboard for each in submissions}
    changes = {leaderboard: ShownChanges(viewer, leaderboard, ids) for leaderboard in leaderboards}
    together = Submission.objects.filter(upload__in={each.upload_id for each in submissions} - {None})
    uploads = dict(together.order_by().values_list("upload").annotate(Min("pk")))
    unranked = without_ranked_entry(submissions)
    reports = []
    for each in submissions:
        place = places.get(each.entry.evaluation_id)
        report = _report(viewer, each, place, changes[each.leaderboard], uploads.get(each.upload_id))
        if report.status == Evaluation.Status.QUEUED and each.leaderboard.track in without_scorer:
            report = msgspec.structs.replace(report, waiting_for=NOT_RUNNING)
        if each.pk in unranked:
            report = msgspec.structs.replace(report, warnings=[*report.warnings, UNRANKED])
        reports.append(report)
    return reports


def _report(
    viewer: Viewer, submission: Submission, place: int | None, changes: ShownChanges, upload: int | None
) -> Report:
    leaderboard = submission.leaderboard
    entry = submission.entry
    evaluation = entry.evaluation
    evaluation.gold = leaderboard.gold
    status = "running" if evaluation.status == Evaluation.Status.QUEUED and not place else evaluation.status
    hidden = viewer.why_no_scores(leaderboard)
    return Report(
        id=submission.pk,
        upload=upload,
        task=viewer.task.slug,
        phase=leaderboard.phase.slug,
        track=leaderboard.track.slug,
        team=submission.team.name if submission.team else None,
        team_id=submission.team_id,
        sender=submission.sender,
        name=submission.name,
        description=submission.description,
        link=submission.link,
        file_name=submission.file.name,
        received_at=submission.received_at,
        status=status,
        place_in_queue=place,
        problems=[Problem(**problem) for problem in evaluation.problems],
        warnings=evaluation.warnings,
        metrics=None if hidden else _metrics(evaluation),
        scores_hidden=hidden,
        ranking_metric=leaderboard.gold.ranking_metric,
        gold_version=leaderboard.gold.number,
        part=leaderboard.gold.part,
        changes=changes.of_submission(submission.pk, submission.received_at),
        chosen=entry.chosen,
        **entry_state(submission),
        has_diagnosis=status == Evaluation.Status.SCORED and viewer.sees_details(leaderboard),
    )


class EntryState(TypedDict):
    """How a submission stands, once a ruling on its whole team is taken in."""

    primary: bool
    contrastive: bool
    withdrawn: bool
    moderation: str
    reason: str


def entry_state(submission: Submission) -> EntryState:
    entry = submission.entry
    state = EntryState(
        primary=entry.primary,
        contrastive=entry.contrastive,
        withdrawn=entry.withdrawn,
        moderation=entry.moderation,
        reason=entry.reason,
    )
    if submission.team and submission.team.disqualified_for:
        state["primary"] = False
        if not entry.moderation:
            state["moderation"] = Entry.Moderation.DISQUALIFIED.value
            state["reason"] = submission.team.disqualified_for
    return state
