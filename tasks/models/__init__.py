"""The service's tables. They hold no rules: those are in `tasks.services` and `tasks.disclosure`."""

from tasks.models import boards, jobs, studies
from tasks.models.audit import AuditEvent
from tasks.models.changes import AppliedFile, ChangeNote
from tasks.models.files import StoredFile
from tasks.models.leaderboards import Fit, GoldFile, GoldVersion, Leaderboard
from tasks.models.submissions import Entry, Evaluation, Submission
from tasks.models.tasks import Download, Page, Phase, ScoringRules, Task, Track
from tasks.models.teams import Extension, Invitation, Membership, Participant, Team
from tasks.models.tokens import TokenName

__all__ = [
    "AppliedFile",
    "AuditEvent",
    "ChangeNote",
    "Download",
    "Entry",
    "Evaluation",
    "Extension",
    "Fit",
    "GoldFile",
    "GoldVersion",
    "Invitation",
    "Leaderboard",
    "Membership",
    "Page",
    "Participant",
    "Phase",
    "ScoringRules",
    "StoredFile",
    "Submission",
    "Task",
    "Team",
    "TokenName",
    "Track",
    "boards",
    "jobs",
    "studies",
]
