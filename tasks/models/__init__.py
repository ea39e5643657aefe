"""The service's tables. They hold no rules: those are in `tasks.services` and `tasks.disclosure`."""

from tasks.models import boards, jobs, studies
from tasks.models.audit import AuditEvent
from tasks.models.changes import AppliedFile, ChangeNote, Creation
from tasks.models.files import StoredFile
from tasks.models.leaderboards import Fit, GoldFile, GoldVersion, Leaderboard
from tasks.models.mail import OutgoingMail
from tasks.models.scorers import ScorerContact, ScorerLog, ScorerToken
from tasks.models.submissions import DomainScores, Entry, Evaluation, Submission, TeamUpload
from tasks.models.tasks import Announcement, Download, Page, Phase, ScoringRules, Task, Track
from tasks.models.teams import Extension, Invitation, Membership, Participant, Team
from tasks.models.tokens import TokenName

__all__ = [
    "Announcement",
    "AppliedFile",
    "AuditEvent",
    "ChangeNote",
    "Creation",
    "DomainScores",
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
    "OutgoingMail",
    "Page",
    "Participant",
    "Phase",
    "ScorerContact",
    "ScorerLog",
    "ScorerToken",
    "ScoringRules",
    "StoredFile",
    "Submission",
    "Task",
    "Team",
    "TeamUpload",
    "TokenName",
    "Track",
    "boards",
    "jobs",
    "studies",
]
