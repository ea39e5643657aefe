"""Makes a new task from an archive. All in it is checked as an upload would be."""

from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

import msgspec
from django.db import IntegrityError, transaction
from django.db.models import Q
from msgspec.structs import asdict as fields_of

from evalsite.common import limits
from evalsite.common.errors import InputError
from evalsite.reliability.fitting.model import Model
from evalsite.scoring.archives import Archive
from evalsite.scoring.json_files import read_json
from evalsite.scoring.sources import Source
from tasks.disclosure import Actor, Viewer
from tasks.jobs.queue import enqueue_many
from tasks.models import (
    AuditEvent,
    ChangeNote,
    Download,
    Entry,
    Evaluation,
    Extension,
    Fit,
    GoldVersion,
    Leaderboard,
    StoredFile,
    Submission,
    Task,
    Team,
    Track,
)
from tasks.services import audit, files
from tasks.services.archives import records
from tasks.services.golds.copies import admit_imported_golds
from tasks.services.golds.gold_versions import gold_digest, store_gold
from tasks.services.golds.parsing import GoldFiles, ParsedGold, parse_gold
from tasks.services.leaderboards.shown_entries import mark_primaries, schedule_refit
from tasks.services.people.accounts import require_approved_organiser
from tasks.services.people.registration import save_team
from tasks.services.setup import content, phases, tasks, tracks
from tasks.services.setup.track_options import as_archived
from tasks.services.submissions.estimates import influence_of
from tasks.services.validation import check
from tasks.services.zips import open_upload

MAX_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 8_192 * limits.MEGABYTE
BATCH = 200
_FIX = "Export the task again, and send the archive as it is."
T = TypeVar("T")


def import_task(user: Actor, upload: files.Upload, *, slug: str = "") -> Task:
    """The user becomes its only organiser. No account here joins a team for having a member's name."""
    require_approved_organiser(user)
    packed = open_upload(upload, MAX_ENTRIES, MAX_UNPACKED_BYTES)
    with files.undoing_writes():
        if _read(packed, records.MANIFEST, records.Header).format != records.FORMAT_VERSION:
            raise InputError("This archive is from a later release.", "Upgrade evalsite.", packed.name)
        importer = _Importer(user, packed, _read(packed, records.MANIFEST, records.Manifest))
        try:
            # The slow work comes before the transaction, which holds up other writers on SQLite.
            importer.prepare()
            with transaction.atomic():
                return importer.save(slug or importer.manifest.task.slug)
        except (KeyError, IntegrityError, msgspec.ValidationError):
            raise InputError("The archive's parts do not fit together.", _FIX, packed.name) from None


def _read(packed: Archive, name: str, structure: type[T]) -> T:
    source = Source(name, packed.read(name))
    if b"\\u0000" in source.data.replace(b"\\\\", b""):
        raise source.error("The text holds a null character.", _FIX)
    return read_json(source, structure, "part of a task archive", _FIX)


def _checked(row: Any) -> Any:
    check(row)
    return row


@dataclass
class _Board:
    record: records.BoardRecord
    # By the version's number.
    golds: dict[int, tuple[ParsedGold, GoldFiles[Source]]] = field(default_factory=dict)
    sent: list[tuple[records.SubmissionRecord, StoredFile]] = field(default_factory=list)


class _Importer:
    def __init__(self, user: Actor, packed: Archive, manifest: records.Manifest) -> None:
        self.user, self.packed, self.manifest = user, packed, manifest
        self.boards = {(board.phase, board.track): _Board(board) for board in manifest.boards}
        self.influences: dict[str, list[float]] = {}
        self.budget = MAX_UNPACKED_BYTES

    def prepare(self) -> None:
        for board in self.boards.values():
            for gold in board.record.golds:
                rules = Track(slug=board.record.track, title=board.record.track)
                tracks.assign_track(rules, as_archived(fields_of(gold.rules)))
                roles = [(each.role, self._source(each.file)) for each in gold.files]
                if "gold" not in dict(roles):
                    raise KeyError("gold")
                uploads = GoldFiles.from_roles(roles)
                parsed = parse_gold(rules, uploads, self.manifest.task.seed)
                hidden = parsed.unpack(gold.hidden_sentences)
                if gold.hidden_sentences and (hidden.all() or not hidden.any()):
                    raise KeyError("hidden_sentences")
                board.golds[gold.number] = parsed.split(gold.part, gold.hidden_sentences), uploads
        for part in dict.fromkeys(self.manifest.submissions):
            for record in _read(self.packed, part, list[records.SubmissionRecord]):
                board = self.boards[record.phase, record.track]
                for evaluation in record.evaluations:
                    self._check_scores(evaluation, board.golds[evaluation.gold][0])
                source = self._source(record.file)
                file = files.describe(source)
                files.write(file, source)
                board.sent.append((record, file))

    def save(self, slug: str) -> Task:
        manifest, user = self.manifest, self.user
        settings = fields_of(manifest.task)
        task = tasks.create_task(user, slug, **{name: settings[name] for name in tasks.SETTINGS})
        Task.objects.filter(pk=task.pk).update(seed=manifest.task.seed, draft=manifest.task.draft)
        all_tracks = {
            each.slug: tracks.add_track(user, task, **as_archived(fields_of(each)))
            for each in manifest.tracks
        }
        all_phases = {}
        for each in manifest.phases:
            settings = fields_of(each)
            published_at = settings.pop("results_published_at")
            all_phases[each.slug] = phase = phases.add_phase(user, task, **settings)
            phase.results_published_at = published_at
            phase.save()
        for page in manifest.pages:
            content.save_page(user, task, **fields_of(page))
        for download in manifest.downloads:
            file = files.store(self._source(download.file))
            _checked(Download(task=task, file=file, description=download.description)).save()
        teams: dict[str | None, Team | None] = {None: None}
        for record in manifest.teams:
            own = {name: getattr(record, name) for name in ("name", "anonymous", "salt", "disqualified_for")}
            teams[record.name] = team = Team(task=task, imported_members=record.members, **own)
            save_team(team)
            for name, extension in record.extensions.items():
                _checked(Extension(phase=all_phases[name], team=team, **fields_of(extension))).save()
        for (phase_slug, track_slug), board in self.boards.items():
            self._save_board(
                Leaderboard(phase=all_phases[phase_slug], track=all_tracks[track_slug]), board, teams
            )
        admit_imported_golds(task)
        self._save_events(task)
        task.refresh_from_db()
        return task

    def _save_board(self, saved: Leaderboard, board: _Board, teams: dict[str | None, Team | None]) -> None:
        golds = {}
        for record in board.record.golds:
            parsed, uploads = board.golds[record.number]
            golds[record.number] = saved.gold = GoldVersion(
                phase=saved.phase,
                track=saved.track,
                number=record.number,
                reason=record.reason,
                hidden_share=record.hidden_share,
                created_at=record.created_at,
                digest=gold_digest(parsed.rules, uploads, self.manifest.task.seed),
            )
            store_gold(saved.gold, parsed, uploads)
        if fit := board.record.fit:
            msgspec.convert(fit.by_metric, dict[str, Model])
            saved.fit = row = _checked(Fit(gold=saved.gold, **fields_of(fit)))
            row.save()
        saved.save()
        for note in board.record.change_notes:
            _checked(ChangeNote(leaderboard=saved, **fields_of(note))).save()
        for start in range(0, len(board.sent), BATCH):
            self._save_submissions(saved, golds, teams, board.sent[start : start + BATCH])
        mark_primaries(saved, Q())
        if Entry.objects.filter(submission__leaderboard=saved, primary=True, group=None).exists():
            schedule_refit(saved)

    def _save_submissions(
        self,
        board: Leaderboard,
        golds: dict[int, GoldVersion],
        teams: dict[str | None, Team | None],
        sent: list[tuple[records.SubmissionRecord, StoredFile]],
    ) -> None:
        StoredFile.objects.bulk_create(file for _, file in sent)
        submissions = Submission.objects.bulk_create(
            _checked(
                Submission(leaderboard=board, team=teams[record.team], file=file, **fields_of(record.sent))
            )
            for record, file in sent
        )
        evaluations = [
            {
                each.gold: self._evaluation(each, submission, golds[each.gold], board)
                for each in record.evaluations
            }
            for (record, _), submission in zip(sent, submissions, strict=True)
        ]
        Evaluation.objects.bulk_create(each for by_gold in evaluations for each in by_gold.values())
        current = [by_gold[board.gold.number] for by_gold in evaluations]
        Entry.objects.bulk_create(
            _checked(Entry(submission=each.submission, evaluation=each, **fields_of(record.entry)))
            for (record, _), each in zip(sent, current, strict=True)
        )
        imported = (each for by_gold in evaluations for each in by_gold.values())
        queued = (each.pk for each in imported if each.status == Evaluation.Status.QUEUED)
        enqueue_many("score", queued, owner=f"leaderboard {board.pk}")

    def _evaluation(
        self, record: records.EvaluationRecord, submission: Submission, gold: GoldVersion, board: Leaderboard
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
            fit=board.fit if record.fitted else None,
            counts=self.packed.read(record.counts or "") if scored else b"",
            influence=self.influences[record.counts or ""] if scored else [],
        )

    def _save_events(self, task: Task) -> None:
        # The archive's own log takes the place of what the steps above have logged.
        task.events.all().delete()
        for part in dict.fromkeys(self.manifest.events):
            events = _read(self.packed, part, list[records.EventRecord])
            AuditEvent.objects.bulk_create(
                _checked(AuditEvent(task=task, **fields_of(each))) for each in events
            )
        detail = f"From {self.packed.name}. Earlier events, and the names in them, are the archive's."
        audit.record(Viewer(self.user, task, True), "task imported", detail)

    def _check_scores(self, record: records.EvaluationRecord, parsed: ParsedGold) -> None:
        if record.status != Evaluation.Status.SCORED:
            return
        parts = GoldVersion.Part.values if parsed.hidden_sentences else []
        for scores in (record.estimates, *(record.part_scores[part] for part in parts)):
            if missing := {metric.key for metric in parsed.metrics} - scores.keys():
                raise KeyError(missing)
        counts = self._spend(record.counts or "")
        open_upload(counts)  # NumPy would unpack any size.
        try:
            self.influences[counts.name] = influence_of(parsed, parsed.sums(counts.data))
        except Exception:
            raise counts.error("These counts do not fit their gold.", _FIX) from None

    def _source(self, record: records.FileRecord) -> Source:
        return Source(record.name, self._spend(record.path).data)

    def _spend(self, path: str) -> Source:
        """One packed file may be named many times, so the limit holds for what is read."""
        source = Source(path, self.packed.read(path))
        self.budget -= len(source.data)
        if self.budget < 0:
            cause = f"Unpacked, it is past the limit of {MAX_UNPACKED_BYTES // limits.MEGABYTE:,} MB."
            raise InputError(cause, file=self.packed.name)
        return source
