"""What is kept so that no change passes unseen."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from tasks.models.leaderboards import Leaderboard
from tasks.models.tasks import Task


class ChangeNote(models.Model):
    """Tells whoever can see a leaderboard that its organisers changed its results, when and why."""

    class Kind(models.TextChoices):
        CORRECTION = "correction", "The gold was corrected"
        SETTINGS = "settings", "The scoring settings were changed"
        RESULTS = "results", "The published results were changed"

    leaderboard = models.ForeignKey(Leaderboard, models.CASCADE, related_name="change_notes")
    kind = models.CharField(max_length=20, choices=Kind)
    reason = models.CharField(max_length=500, blank=True)
    at = models.DateTimeField(default=timezone.now)
    # Where the change rescored: the number of the gold version that was in use until then.
    earlier_version = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_kind_display()


class AppliedFile(models.Model):
    """The task file that was last applied to a task. The next one is compared with it."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    # Pairs of a setting's address and its value. A file is there by its digest.
    settings = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.task)


class Creation(models.Model):
    """The request that made a task on this instance, by which a repeat of it is known."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    organiser = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    request_digest = models.CharField(max_length=64)
    # Of the task's settings and files, as the request left them.
    task_digest = models.CharField(max_length=64)

    def __str__(self) -> str:
        return str(self.task)
