"""What the service keeps of the scorers that organisers run on their own machines."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from tasks.models.submissions import Submission
from tasks.models.tasks import Task, Track


class ScorerToken(models.Model):
    """It serves one task's queue and nothing else, for as long as its maker organises the task."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="scorer_tokens")
    maker = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    sha256 = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class ScorerContact(models.Model):
    """When one version of a track's scorer last asked for work."""

    track = models.ForeignKey(Track, models.CASCADE, related_name="+")
    version = models.CharField(max_length=64)
    at = models.DateTimeField()
    # Why it was given none. Empty for the track's own version.
    refusal = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["track", "version"], name="one_contact_a_version")]

    def __str__(self) -> str:
        return self.version


class ScorerLog(models.Model):
    """What the scorer printed when it last ran on a submission. It may quote the gold."""

    submission = models.OneToOneField(Submission, models.CASCADE, primary_key=True, related_name="+")
    text = models.TextField(blank=True)

    def __str__(self) -> str:
        return str(self.submission)
