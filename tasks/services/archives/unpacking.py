"""Checks a task archive and unpacks it into a folder. This runs in a reader process."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import asdict as fields_of

from evalsite.common import limits
from evalsite.common.errors import InputError
from evalsite.reliability.fitting.model import Model
from evalsite.scoring.files.archives import Archive
from evalsite.scoring.files.json_files import read_json
from evalsite.scoring.files.sources import Source
from evalsite.task_file.bundle_check import refuse_bundle_archive
from tasks.models import Evaluation, GoldVersion, Track
from tasks.services.archives import records
from tasks.services.files import stored_files
from tasks.services.files.zips import open_upload
from tasks.services.golds.parsing import GoldFiles, ParsedGold, parse_gold
from tasks.services.golds.profiles import gold_facts
from tasks.services.setup import tracks
from tasks.services.setup.track_options import as_archived
from tasks.services.submissions.estimates import influence_of

MAX_MEMBERS = 200_000
MAX_UNPACKED_BYTES = 8_192 * limits.MEGABYTE
_FIX = "Export the task again, and send the archive as it is."
T = TypeVar("T")


@dataclass
class LeaderboardContents:
    record: records.LeaderboardRecord
    # By the version's number.
    golds: dict[int, tuple[Track, dict[str, Any]]] = field(default_factory=dict)
    submissions: list[records.SubmissionRecord] = field(default_factory=list)


@dataclass
class Contents:
    name: str
    manifest: records.Manifest
    leaderboards: dict[tuple[str, str], LeaderboardContents] = field(default_factory=dict)
    events: list[records.EventRecord] = field(default_factory=list)
    # These two are by the path in the archive.
    influences: dict[str, list[float]] = field(default_factory=dict)
    unpacked: dict[str, Path] = field(default_factory=dict)

    def read(self, path: str) -> bytes:
        return self.unpacked[path].read_bytes()

    def source(self, record: records.FileRecord) -> Source:
        return Source(record.name, self.read(record.path))


def unpack_archive(upload: stored_files.Upload, folder: Path) -> Contents:
    packed = open_upload(upload, MAX_MEMBERS, MAX_UNPACKED_BYTES)
    refuse_bundle_archive(packed)
    if _read(packed, records.MANIFEST, records.Header).format != records.FORMAT_VERSION:
        raise InputError("This archive is from a later release.", "Upgrade evalsite.", packed.name)
    try:
        return _Unpacker(packed, folder).run()
    except (KeyError, msgspec.ValidationError):
        raise misfit(packed.name) from None


def misfit(name: str) -> InputError:
    return InputError("The archive's parts do not fit together.", _FIX, name)


def _read(packed: Archive, name: str, structure: type[T]) -> T:
    source = Source(name, packed.read(name))
    if b"\\u0000" in source.data.replace(b"\\\\", b""):
        raise source.error("The text holds a null character.", _FIX)
    return read_json(source, structure, "part of a task archive", _FIX)


class _Unpacker:
    def __init__(self, packed: Archive, folder: Path) -> None:
        self.packed = packed
        self.folder = folder
        self.manifest = _read(packed, records.MANIFEST, records.Manifest)
        self.contents = Contents(packed.name, self.manifest)
        # By phase, track and number.
        self.golds: dict[tuple[str, str, int], ParsedGold] = {}
        self.budget = MAX_UNPACKED_BYTES

    def run(self) -> Contents:
        for leaderboard in self.manifest.boards:
            self._read_leaderboard(leaderboard)
        for part in dict.fromkeys(self.manifest.submissions):
            for record in _read(self.packed, part, list[records.SubmissionRecord]):
                for evaluation in record.evaluations:
                    self._check_scores(evaluation, self.golds[record.phase, record.track, evaluation.gold])
                self._unpack(record.file.path)
                self.contents.leaderboards[record.phase, record.track].submissions.append(record)
        for download in self.manifest.downloads:
            self._unpack(download.file.path)
        for part in dict.fromkeys(self.manifest.events):
            self.contents.events += _read(self.packed, part, list[records.EventRecord])
        return self.contents

    def _read_leaderboard(self, record: records.LeaderboardRecord) -> None:
        leaderboard = LeaderboardContents(record)
        self.contents.leaderboards[record.phase, record.track] = leaderboard
        if record.fit:
            msgspec.convert(record.fit.by_metric, dict[str, Model])
        for gold in record.golds:
            rules = Track(slug=record.track, title=record.track)
            tracks.assign_track(rules, as_archived(fields_of(gold.rules)))
            roles = [(each.role, Source(each.file.name, self._unpack(each.file.path))) for each in gold.files]
            if "gold" not in dict(roles):
                raise KeyError("gold")
            parsed = parse_gold(
                rules,
                GoldFiles.from_roles(roles),
                self.manifest.task.seed,
                cutting=gold.cutting,
                first_reading=gold.first_reading,
            )
            parsed.use_passages(gold.passage_starts)
            hidden = parsed.unpack(gold.hidden_sentences)
            if gold.hidden_sentences and (hidden.all() or not hidden.any()):
                raise KeyError("hidden_sentences")
            parsed = parsed.split(gold.part, gold.hidden_sentences, gold.passage_starts)
            self.golds[record.phase, record.track, gold.number] = parsed
            leaderboard.golds[gold.number] = rules, gold_facts(parsed)

    def _check_scores(self, record: records.EvaluationRecord, parsed: ParsedGold) -> None:
        if record.status != Evaluation.Status.SCORED:
            return
        parts = GoldVersion.Part.values if parsed.hidden_sentences else []
        for scores in (record.estimates, *(record.part_scores[part] for part in parts)):
            if missing := {metric.key for metric in parsed.metrics} - scores.keys():
                raise KeyError(missing)
        path = record.counts or ""
        counts = Source(path, self._unpack(path))
        open_upload(counts)  # NumPy would unpack any size.
        try:
            self.contents.influences[path] = influence_of(parsed, parsed.sums(counts.data))
        except Exception:
            raise counts.error("These counts do not fit their gold.", _FIX) from None

    def _unpack(self, path: str) -> bytes:
        """One packed file may be named many times, so the limit holds for what is read."""
        data = self.packed.read(path)
        self.budget -= len(data)
        if self.budget < 0:
            cause = f"Unpacked, it is past the limit of {MAX_UNPACKED_BYTES // limits.MEGABYTE:,} MB."
            raise InputError(cause, file=self.packed.name)
        unpacked = self.contents.unpacked
        if path not in unpacked:
            # Named by number, so that no name from the archive reaches the disk.
            unpacked[path] = self.folder / str(len(unpacked))
            unpacked[path].write_bytes(data)
        return data
