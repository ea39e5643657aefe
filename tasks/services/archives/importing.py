"""Makes a new task from an archive. All in it is checked as an upload would be."""

import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import Q
from msgspec.structs import asdict as fields_of

from tasks.disclosure import Actor, Viewer
from tasks.jobs.queue import enqueue_many
from tasks.models import (
    Announcement,
    AuditEvent,
    ChangeNote,
    Download,
    Entry,
    Evaluation,
    Extension,
    Fit,
    GoldVersion,
    Leaderboard,
    ScorerLog,
    StoredFile,
    Submission,
    Task,
    Team,
    TeamUpload,
)
from tasks.services.archives import records
from tasks.services.archives.unpacking import Contents, LeaderboardContents, misfit, unpack_archive
from tasks.services.common import audit
from tasks.services.common.validation import check, save_checked, values_of
from tasks.services.files import stored_files
from tasks.services.files.apart import read_apart, reads_files
from tasks.services.golds.gold_versions import gold_digest, store_gold
from tasks.services.golds.leaks.copies import admit_imported_golds
from tasks.services.golds.parsing import GoldFiles
from tasks.services.leaderboards.shown_entries import mark_primaries, schedule_refit
from tasks.services.people.accounts import require_approved_organiser
from tasks.services.setup import content, phases, tasks, tracks
from tasks.services.setup.creations import TaskRequest, create_once
from tasks.services.setup.track_options import as_archived

BATCH = 200
# A submission, and the row of its file in the storage.
_Sent = tuple[records.SubmissionRecord, StoredFile]


def import_task(user: Actor, upload: stored_files.Upload, *, slug: str = "") -> Task:
    """The user becomes its only organiser. No account here joins a team for having a member's name."""
    require_approved_organiser(user)
    sent = ["archive", slug, stored_files.describe(upload).sha256]
    return create_once(user, sent, lambda request: _import(user, request, upload, slug))


def _import(user: Actor, request: TaskRequest, upload: stored_files.Upload, slug: str) -> Task:
    with tempfile.TemporaryDirectory() as folder, stored_files.undoing_writes():
        importer = _Importer(user, _unpack(user, upload, Path(folder)))
        # The slow work comes before the transaction, which holds up other writers on SQLite.
        importer.write_submissions()
        return _save(user, request, importer, slug or importer.manifest.task.slug)


@reads_files
def _unpack(user: Actor, upload: stored_files.Upload, folder: Path) -> Contents:
    return read_apart(unpack_archive, upload, folder)


@reads_files
def _save(user: Actor, request: TaskRequest, importer: "_Importer", slug: str) -> Task:
    try:
        with transaction.atomic():
            return request.record(importer.save(slug))
    except (KeyError, IntegrityError, msgspec.ValidationError):
        raise misfit(importer.contents.name) from None


def _checked(row: Any) -> Any:
    check(row)
    return row


class _Importer:
    def __init__(self, user: Actor, contents: Contents) -> None:
        self.user = user
        self.contents = contents
        self.manifest = contents.manifest
        # By phase and track.
        self.sent: dict[tuple[str, str], list[_Sent]] = {place: [] for place in contents.leaderboards}
        # By position in the manifest.
        self.uploads: dict[int | None, TeamUpload | None] = {None: None}

    def write_submissions(self) -> None:
        for place, leaderboard in self.contents.leaderboards.items():
            for record in leaderboard.submissions:
                source = self.contents.source(record.file)
                file = stored_files.describe(source)
                stored_files.write(file, source)
                self.sent[place].append((record, file))

    def save(self, slug: str) -> Task:
        manifest = self.manifest
        user = self.user
        task = tasks.create_task(user, slug, **values_of(manifest.task, tasks.SETTINGS))
        Task.objects.filter(pk=task.pk).update(seed=manifest.task.seed, draft=manifest.task.draft)
        viewer = Viewer(user, task, is_organiser=True)
        all_tracks = {}
        for track in manifest.tracks:
            all_tracks[track.slug] = tracks.add_track(viewer, **as_archived(fields_of(track)))
        all_phases = {}
        for each in manifest.phases:
            settings = fields_of(each)
            published_at = settings.pop("results_published_at")
            all_phases[each.slug] = phase = phases.add_phase(viewer, **settings)
            phase.results_published_at = published_at
            phase.save()
        for page in manifest.pages:
            content.save_page(viewer, **fields_of(page))
        for announcement in reversed(manifest.announcements):
            save_checked(Announcement(task=task, **fields_of(announcement)))
        for position, upload in enumerate(manifest.uploads):
            left_out = msgspec.to_builtins(upload.left_out)
            row = TeamUpload(phase=all_phases[upload.phase], digest=upload.digest, left_out=left_out)
            self.uploads[position] = save_checked(row)
        for download in manifest.downloads:
            file = stored_files.store(self.contents.source(download.file))
            save_checked(Download(task=task, file=file, description=download.description))
        teams: dict[str | None, Team | None] = {None: None}
        for record in manifest.teams:
            own = values_of(record, ("name", "anonymous", "salt", "disqualified_for"))
            teams[record.name] = team = Team(task=task, imported_members=record.members, **own)
            # Names that differ only in letter case are kept, since an instance may hold both.
            save_checked(team)
            for name, extension in record.extensions.items():
                save_checked(Extension(phase=all_phases[name], team=team, **fields_of(extension)))
        for (phase_slug, track_slug), leaderboard in self.contents.leaderboards.items():
            self._save_leaderboard(
                Leaderboard(phase=all_phases[phase_slug], track=all_tracks[track_slug]), leaderboard, teams
            )
        admit_imported_golds(task)
        self._save_events(task)
        task.refresh_from_db()
        return task

    def _save_leaderboard(
        self, saved: Leaderboard, leaderboard: LeaderboardContents, teams: dict[str | None, Team | None]
    ) -> None:
        golds = {}
        for record in leaderboard.record.golds:
            rules, facts = leaderboard.golds[record.number]
            uploads = GoldFiles.from_roles(
                [(each.role, self.contents.source(each.file)) for each in record.files]
            )
            golds[record.number] = saved.gold = GoldVersion(
                phase=saved.phase,
                track=saved.track,
                number=record.number,
                reason=record.reason,
                hidden_share=record.hidden_share,
                created_at=record.created_at,
                digest=gold_digest(
                    rules, uploads, self.manifest.task.seed, record.cutting, record.first_reading
                ),
            )
            store_gold(saved.gold, rules, facts, uploads)
        if fit := leaderboard.record.fit:
            saved.fit = save_checked(Fit(gold=saved.gold, **fields_of(fit)))
        saved.save()
        for note in leaderboard.record.change_notes:
            save_checked(ChangeNote(leaderboard=saved, **fields_of(note)))
        sent = self.sent[leaderboard.record.phase, leaderboard.record.track]
        for start in range(0, len(sent), BATCH):
            self._save_submissions(saved, golds, teams, sent[start : start + BATCH])
        mark_primaries(saved, Q())
        if Entry.objects.filter(submission__leaderboard=saved, primary=True, group=None).exists():
            schedule_refit(saved)

    def _save_submissions(
        self,
        leaderboard: Leaderboard,
        golds: dict[int, GoldVersion],
        teams: dict[str | None, Team | None],
        sent: list[_Sent],
    ) -> None:
        for _, file in sent:
            file.pk = None  # It may be from a round that was rolled back.
            stored_files.keep(file)
        StoredFile.objects.bulk_create(file for _, file in sent)
        submissions = []
        for record, file in sent:
            team = teams[record.team]
            upload = self.uploads[record.upload]
            row = Submission(
                leaderboard=leaderboard, team=team, upload=upload, file=file, **fields_of(record.sent)
            )
            submissions.append(_checked(row))
        Submission.objects.bulk_create(submissions)
        evaluations: list[Evaluation] = []
        entries = []
        for (record, _), submission in zip(sent, submissions, strict=True):
            if record.scorer_log:
                save_checked(ScorerLog(submission=submission, text=record.scorer_log))
            by_gold = {}
            for each in record.evaluations:
                by_gold[each.gold] = self._evaluation(each, submission, golds[each.gold], leaderboard)
            evaluations += by_gold.values()
            current = by_gold[leaderboard.gold.number]
            entries.append(Entry(submission=submission, evaluation=current, **fields_of(record.entry)))
        Evaluation.objects.bulk_create(evaluations)
        Entry.objects.bulk_create(map(_checked, entries))
        queued = (each.pk for each in evaluations if each.status == Evaluation.Status.QUEUED)
        enqueue_many("score", queued, owner=f"leaderboard {leaderboard.pk}")

    def _evaluation(
        self,
        record: records.EvaluationRecord,
        submission: Submission,
        gold: GoldVersion,
        leaderboard: Leaderboard,
    ) -> Evaluation:
        scored = record.status == Evaluation.Status.SCORED
        return Evaluation(
            submission=submission,
            gold=gold,
            status=record.status,
            finished_at=record.finished_at,
            problems=[asdict(problem) for problem in record.problems],
            warnings=record.warnings,
            estimates=record.estimates,
            part_scores=record.part_scores,
            fit=leaderboard.fit if record.fitted else None,
            counts=self.contents.read(record.counts or "") if scored else b"",
            influence=self.contents.influences[record.counts or ""] if scored else [],
        )

    def _save_events(self, task: Task) -> None:
        # The archive's own log takes the place of what the steps above have logged.
        task.events.all().delete()
        events = (_checked(AuditEvent(task=task, **fields_of(each))) for each in self.contents.events)
        AuditEvent.objects.bulk_create(events, BATCH)
        detail = f"From {self.contents.name}. Earlier events, and the names in them, are the archive's."
        audit.record(Viewer(self.user, task, True), "task imported", detail)
