"""Writes a task's archive."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from django.core.files import File
from django.db import transaction
from django.db.models import Prefetch

from tasks.disclosure import Viewer
from tasks.models import (
    Evaluation,
    Extension,
    GoldVersion,
    Leaderboard,
    Membership,
    ScorerLog,
    StoredFile,
    Team,
    TeamUpload,
)
from tasks.operations.stores.batches import in_batches
from tasks.services.archives import records
from tasks.services.common import audit
from tasks.services.common.access import lock_task, require_organiser
from tasks.services.common.errors import Conflict
from tasks.services.common.validation import values_of
from tasks.services.files.zips import write_zip

# Keeps each part well below the limit on a JSON file's size.
ROWS_A_PART = 200
_GOLD_FIELDS = (
    "number",
    "reason",
    "created_at",
    "hidden_share",
    "part",
    "cutting",
    "first_reading",
    "passage_starts",
)

Record = TypeVar("Record")


def export_task(viewer: Viewer) -> "File[Any]":
    """The task's archive, for organisers. It holds no account: members go by name alone."""
    require_organiser(viewer)
    # The rows are read under the lock, so they agree. Files and counts never change, and follow without it.
    with transaction.atomic():
        lock_task(viewer.task.pk, changed=False)
        if any(leaderboard.next_gold_id for leaderboard in viewer.leaderboards):
            raise Conflict("A corrected gold is about to take over. Export the task once rescoring ends.")
        audit.record(viewer, "task exported")
        task_records = _TaskRecords(viewer)
    return write_zip(f"{viewer.task.slug}.evalsite.zip", task_records.members())


def _record(kind: type[Record], row: object) -> Record:
    return msgspec.convert(row, kind, from_attributes=True)


def _parts(name: str, rows: Sequence[object]) -> dict[str, bytes]:
    starts = range(0, len(rows), ROWS_A_PART)
    return {
        f"{name}/{at // ROWS_A_PART}.json": msgspec.json.encode(rows[at : at + ROWS_A_PART]) for at in starts
    }


class _TaskRecords:
    def __init__(self, viewer: Viewer) -> None:
        task = viewer.task
        self.files: dict[str, StoredFile] = {}
        self.counts: dict[str, int] = {}
        uploads = list(TeamUpload.objects.filter(phase__task=task).select_related("phase").order_by("id"))
        self.upload_positions: dict[int | None, int] = {each.pk: at for at, each in enumerate(uploads)}
        sent: list[records.SubmissionRecord] = []
        for leaderboard in viewer.leaderboards:
            sent += self._submissions(leaderboard)
        submissions = _parts("submissions", sent)
        events = _parts("events", _record(list[records.EventRecord], list(task.events.order_by("id"))))
        # Joined, since a prefetch of 1,000 users is a condition too deep for SQLite.
        memberships = Prefetch("memberships", Membership.objects.select_related("user"))
        extensions = Prefetch("extensions", Extension.objects.select_related("phase"))
        manifest = records.Manifest(
            format=records.FORMAT_VERSION,
            task=_record(records.TaskRecord, task),
            tracks=_record(list[records.TrackRecord], list(task.tracks.all())),
            phases=_record(list[records.PhaseRecord], viewer.phases),
            pages=_record(list[records.PageRecord], list(task.pages.all())),
            downloads=[
                records.DownloadRecord(self._file(download.file), download.description)
                for download in task.downloads.select_related("file")
            ],
            teams=[_team(team) for team in task.teams.prefetch_related(memberships, extensions)],
            boards=[self._leaderboard(leaderboard) for leaderboard in viewer.leaderboards],
            submissions=list(submissions),
            events=list(events),
            uploads=[records.UploadRecord(each.phase.slug, each.digest, each.left_out) for each in uploads],
            announcements=_record(list[records.AnnouncementRecord], list(task.announcements.all())),
        )
        self.documents = {records.MANIFEST: msgspec.json.encode(manifest), **submissions, **events}

    def members(self) -> Iterator[tuple[str, bytes | StoredFile]]:
        yield from self.documents.items()
        yield from self.files.items()
        for path, evaluation in self.counts.items():
            yield path, bytes(Evaluation.objects.values_list("counts", flat=True).get(pk=evaluation))

    def _file(self, file: StoredFile) -> records.FileRecord:
        record = _record(records.FileRecord, file)
        self.files[record.path] = file
        return record

    def _leaderboard(self, leaderboard: Leaderboard) -> records.LeaderboardRecord:
        golds = [self._gold(gold) for gold in leaderboard.gold_versions()]
        fit = _record(records.FitRecord, leaderboard.fit) if leaderboard.fit else None
        notes = _record(list[records.ChangeNoteRecord], list(leaderboard.change_notes.all()))
        return records.LeaderboardRecord(leaderboard.phase.slug, leaderboard.track.slug, golds, fit, notes)

    def _gold(self, gold: GoldVersion) -> records.GoldRecord:
        files = [{"role": row.role, "file": self._file(row.file)} for row in gold.files.all()]
        own = values_of(gold, _GOLD_FIELDS)
        parts = {"rules": gold, "files": files, "hidden_sentences": bytes(gold.hidden_sentences)}
        return _record(records.GoldRecord, own | parts)

    def _submissions(self, leaderboard: Leaderboard) -> Iterator[records.SubmissionRecord]:
        numbers = dict(leaderboard.phase.golds.values_list("pk", "number"))
        evaluations = Prefetch("evaluations", Evaluation.objects.defer("counts", "influence"))
        submissions = leaderboard.submissions.select_related("team", "file", "entry")
        logs = dict(ScorerLog.objects.filter(submission__leaderboard=leaderboard).values_list("pk", "text"))
        for each in in_batches(submissions.prefetch_related(evaluations).order_by("id"), ROWS_A_PART):
            yield records.SubmissionRecord(
                phase=leaderboard.phase.slug,
                track=leaderboard.track.slug,
                team=each.team.name if each.team else None,
                file=self._file(each.file),
                sent=_record(records.SentRecord, each),
                upload=self.upload_positions.get(each.upload_id),
                entry=_record(records.EntryRecord, each.entry),
                evaluations=[
                    self._evaluation(leaderboard, one, numbers[one.gold_id]) for one in each.evaluations.all()
                ],
                scorer_log=logs.get(each.pk, ""),
            )

    def _evaluation(
        self, leaderboard: Leaderboard, evaluation: Evaluation, gold: int
    ) -> records.EvaluationRecord:
        counts = None
        if evaluation.status == Evaluation.Status.SCORED:
            counts = f"counts/{len(self.counts)}.npz"
            self.counts[counts] = evaluation.pk
        own = values_of(
            evaluation, ("status", "finished_at", "problems", "warnings", "estimates", "part_scores")
        )
        fitted = evaluation.fit_id == leaderboard.fit_id
        return _record(records.EvaluationRecord, own | {"gold": gold, "fitted": fitted, "counts": counts})


def _team(team: Team) -> records.TeamRecord:
    members = [each.user.username for each in team.memberships.all() if each.left_at is None]
    extensions = {each.phase.slug: _record(records.ExtensionRecord, each) for each in team.extensions.all()}
    return records.TeamRecord(
        team.name,
        team.anonymous,
        team.salt,
        team.disqualified_for,
        members + team.imported_members,
        extensions,
    )
