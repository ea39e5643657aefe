"""The archive's format. It stands apart from the tables, so that they can change and old archives still open.

`task.json` holds a `Manifest`. Submissions and the audit log follow in numbered parts, each file is
`files/SHA256`, and each evaluation's counts are `counts/NUMBER.npz`.
"""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec

from evalsite.common.errors import Problem
from evalsite.reliability.sampling.documents import Cutting
from evalsite.reliability.sampling.parts import Part
from evalsite.reports.scores import Score

FORMAT_VERSION = 1
MANIFEST = "task.json"
Moment = Annotated[datetime, msgspec.Meta(tz=True)]
Number = Annotated[int, msgspec.Meta(ge=0, lt=2**31 - 1)]


class Header(msgspec.Struct):
    format: int


class FileRecord(msgspec.Struct):
    name: str
    sha256: str

    @property
    def path(self) -> str:
        return f"files/{self.sha256}"


class RulesRecord(msgspec.Struct):
    technology: str
    options: dict[str, Any]
    metrics: list[str]
    ranking_metric: str
    tolerance: float | None
    validation: str
    independent: bool


class TrackRecord(RulesRecord):
    slug: str
    title: str
    labels: list[str]
    language: str


class PhaseRecord(msgspec.Struct):
    slug: str
    title: str
    opens_at: Moment | None
    closes_at: Moment | None
    blind: bool
    daily_quota: int | None
    total_quota: int | None
    results_published_at: Moment | None
    hidden_share: float = 0
    ranked_runs: int = 1


class TaskRecord(msgspec.Struct):
    slug: str
    title: str
    summary: str
    terms: str
    time_zone: str
    registration: str
    max_team_size: int | None
    overall_ranking: bool
    draft: bool
    seed: Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
    submission_pattern: str = ""
    contact: str = ""
    overall_weights: dict[str, float] = {}
    overall_subsets: dict[str, list[str]] = {}
    missing_track: str = "unranked"


class PageRecord(msgspec.Struct):
    slug: str
    title: str
    text: str


class AnnouncementRecord(msgspec.Struct):
    title: str
    text: str
    at: Moment


class DownloadRecord(msgspec.Struct):
    file: FileRecord
    description: str


class ExtensionRecord(msgspec.Struct):
    closes_at: Moment
    reason: str


class TeamRecord(msgspec.Struct):
    name: str
    anonymous: bool
    salt: str
    disqualified_for: str
    members: list[str]
    # By the phase's slug.
    extensions: dict[str, ExtensionRecord]


class GoldFileRecord(msgspec.Struct):
    role: Literal["gold", "modelling_gold", "documents", "input", "reference"]
    file: FileRecord


class GoldRecord(msgspec.Struct):
    number: Number
    reason: str
    created_at: Moment
    rules: RulesRecord
    files: list[GoldFileRecord]
    hidden_share: Annotated[float, msgspec.Meta(ge=0, lt=1)] = 0
    part: Part = "whole"
    hidden_sentences: bytes = b""
    cutting: Cutting = "blocks"
    first_reading: bool = True
    passage_starts: dict[Part, list[list[Number]]] = {}


class FitRecord(msgspec.Struct):
    version: Number
    by_metric: dict[str, Any]
    systems: Number
    digest: str
    created_at: Moment
    told_apart: dict[str, Annotated[str, msgspec.Meta(pattern=r"^([0-9a-f]{2})+\Z")]] = {}


class ChangeNoteRecord(msgspec.Struct):
    kind: str
    reason: str
    at: Moment
    earlier_version: Number | None


class LeaderboardRecord(msgspec.Struct):
    phase: str
    track: str
    # The last is in use, and the models are its.
    golds: Annotated[list[GoldRecord], msgspec.Meta(min_length=1)]
    fit: FitRecord | None
    change_notes: list[ChangeNoteRecord] = []


class EvaluationRecord(msgspec.Struct):
    gold: Number
    status: Literal["queued", "scored", "invalid", "failed"]
    finished_at: Moment | None
    problems: list[Problem]
    warnings: list[str]
    estimates: dict[str, Score]
    # Whether the estimates come from the leaderboard's present models.
    fitted: bool
    counts: str | None
    part_scores: dict[str, dict[str, Score]] = {}


class EntryRecord(msgspec.Struct):
    chosen: bool
    contrastive: bool
    withdrawn: bool
    moderation: str
    reason: str
    best_rank: Number | None
    worst_rank: Number | None
    group: Number | None


class SentRecord(msgspec.Struct):
    sender: str
    by_organiser: bool
    name: str
    description: str
    link: str
    received_at: Moment


class LeftOutRecord(msgspec.Struct):
    file: str
    problems: list[Problem]
    track: str | None = None
    unchanged: bool = False


class UploadRecord(msgspec.Struct):
    phase: str
    digest: str
    left_out: list[LeftOutRecord]


class SubmissionRecord(msgspec.Struct):
    phase: str
    track: str
    team: str | None
    file: FileRecord
    sent: SentRecord
    entry: EntryRecord
    evaluations: list[EvaluationRecord]
    scorer_log: str = ""
    # Its position among the manifest's uploads.
    upload: Number | None = None


class EventRecord(msgspec.Struct):
    at: Moment
    actor: str
    action: str
    detail: str


class Manifest(Header):
    task: TaskRecord
    tracks: list[TrackRecord]
    phases: list[PhaseRecord]
    pages: list[PageRecord]
    downloads: list[DownloadRecord]
    teams: list[TeamRecord]
    boards: list[LeaderboardRecord]
    # The names of the parts.
    submissions: list[str]
    events: list[str]
    uploads: list[UploadRecord] = []
    announcements: list[AnnouncementRecord] = []
