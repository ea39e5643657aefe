"""Reliability studies of a leaderboard, and the models that organisers publish from them."""

from django.db import models
from django.utils import timezone

MAX_STATEMENT = 2_000


class Study(models.Model):
    class Method(models.TextChoices):
        DEFAULT = "default"
        CLASSIC = "classic"

    class Status(models.TextChoices):
        # Whether a worker has taken it up is known to its job.
        QUEUED = "queued"
        DONE = "done"
        FAILED = "failed"

    leaderboard = models.ForeignKey("tasks.Leaderboard", models.CASCADE, related_name="studies")
    # The version that was studied.
    gold = models.ForeignKey("tasks.GoldVersion", models.CASCADE, related_name="studies")
    method = models.CharField(max_length=10, choices=Method, default=Method.DEFAULT)
    metric = models.CharField(max_length=100)
    purpose = models.TextField(blank=True, max_length=MAX_STATEMENT)
    evaluation_type = models.TextField(blank=True, max_length=MAX_STATEMENT)
    procedure = models.TextField(blank=True, max_length=MAX_STATEMENT)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    problem = models.TextField(blank=True)
    # The JSON of a `reliability.study.content.Study`. It has the scores of units, and lists defer it.
    content = models.BinaryField(default=bytes)
    # Its `Summary`: the only part that is not for organisers alone.
    summary = models.JSONField(null=True, blank=True)
    has_model = models.BooleanField(default=False)
    # The ids of the evaluations that were studied, in order. None where they were not recorded.
    evaluation_ids = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"{self.method} study of {self.metric}"


class LibraryModel(models.Model):
    study = models.OneToOneField(Study, models.CASCADE, related_name="library_model")
    name = models.CharField(max_length=200, unique=True)
    # A saved model's JSON, with its figures about the gold rounded.
    content = models.TextField()
    published_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name
