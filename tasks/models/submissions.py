"""What was sent, how it scored, and how it stands on its leaderboard."""

from django.core.validators import URLValidator
from django.db import models
from django.utils import timezone

from tasks.models.files import StoredFile
from tasks.models.leaderboards import Fit, GoldVersion, Leaderboard
from tasks.models.tasks import Phase
from tasks.models.teams import Team


class TeamUpload(models.Model):
    """Files for several tracks that a team sent at once. Its submissions share one time of arrival."""

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="+")
    # Of all its files and what describes them, to tell a request that is sent again.
    digest = models.CharField(max_length=64)
    # A `uploads.sorting.LeftOut` for each file that became no submission.
    left_out = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return self.digest


class Submission(models.Model):
    """What a team sent. Only its team changes, when it goes along with that team's last member."""

    leaderboard = models.ForeignKey(Leaderboard, models.CASCADE, related_name="submissions")
    # None for an organisers' baseline.
    team = models.ForeignKey(Team, models.CASCADE, null=True, blank=True, related_name="submissions")
    # None for a file that was sent by itself.
    upload = models.ForeignKey(TeamUpload, models.CASCADE, null=True, blank=True, related_name="submissions")
    # A name, so that the submission outlives the account.
    sender = models.CharField(max_length=200)
    # Its sender could read the gold, and the leaderboard says so.
    by_organiser = models.BooleanField(default=False)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True, max_length=2_000)
    link = models.CharField(blank=True, max_length=500, validators=[URLValidator(["http", "https"])])
    idempotency_key = models.CharField(max_length=255, blank=True)
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-received_at", "-id"]
        indexes = [models.Index(fields=["team", "leaderboard", "received_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["team", "idempotency_key"],
                condition=~models.Q(idempotency_key=""),
                name="one_submission_a_key",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Evaluation(models.Model):
    """One scoring of a submission against one version of the gold. Rescoring adds another."""

    class Status(models.TextChoices):
        # Whether a worker has taken it up is known to its job.
        QUEUED = "queued"
        SCORED = "scored"
        INVALID = "invalid"
        FAILED = "failed"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="evaluations")
    gold = models.ForeignKey(GoldVersion, models.CASCADE, related_name="evaluations")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    finished_at = models.DateTimeField(null=True, blank=True)
    # The team reads these two in any phase. A problem has a cause, a fix, a file and a line.
    problems = models.JSONField(default=list, blank=True)
    warnings = models.JSONField(default=list, blank=True)
    # `Counts.to_bytes()`. Large, so lists defer it.
    counts = models.BinaryField(default=bytes)
    # Equal for two files with the same counts in every sentence.
    output_digest = models.CharField(max_length=64, blank=True)
    # `Estimate.to_dict()` for each metric's key, unrounded, and the models that they came from.
    estimates = models.JSONField(default=dict, blank=True)
    fit = models.ForeignKey(Fit, models.SET_NULL, null=True, blank=True, related_name="+")
    # Where the gold has a hidden part: the same for each part, by its name. Nobody sees them until published.
    part_scores = models.JSONField(default=dict, blank=True)
    # How groups of documents move the ranking metric. It tells how far two tracks' scores go together.
    influence = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["gold", "status"])]
        constraints = [models.UniqueConstraint(fields=["submission", "gold"], name="one_evaluation_a_gold")]

    def __str__(self) -> str:
        return f"{self.submission}: {self.status}"


class DomainScores(models.Model):
    """An evaluation's scores on one domain. They follow from its counts, and are made again if missing."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="domain_scores")
    # The part of the gold that was scored, and the domain's position among that part's domains.
    part = models.CharField(max_length=10)
    domain = models.PositiveIntegerField()
    # As an evaluation's.
    estimates = models.JSONField()

    class Meta:
        verbose_name_plural = "domain scores"
        constraints = [
            models.UniqueConstraint(fields=["evaluation", "part", "domain"], name="scores_once_a_domain")
        ]

    def __str__(self) -> str:
        return f"{self.evaluation}, domain {self.domain}"


class Entry(models.Model):
    """How a submission stands on its leaderboard: all that may change after it was sent."""

    class Moderation(models.TextChoices):
        HIDDEN = "hidden"
        DISQUALIFIED = "disqualified"

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="entry")
    # The one against the leaderboard's current gold.
    evaluation = models.OneToOneField(Evaluation, models.CASCADE, related_name="entry")
    # Whether it is its team's row, or a baseline's. `mark_primaries` derives it from the fields below.
    primary = models.BooleanField(default=False, db_index=True)
    chosen = models.BooleanField(default=False)
    contrastive = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False)
    moderation = models.CharField(max_length=20, choices=Moderation, blank=True)
    reason = models.CharField(max_length=500, blank=True)
    # From the last refit: the ranks that it may truly have, and its group, whose rows beat all later ones.
    best_rank = models.PositiveIntegerField(null=True, blank=True)
    worst_rank = models.PositiveIntegerField(null=True, blank=True)
    group = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "entries"

    def __str__(self) -> str:
        return str(self.submission)
