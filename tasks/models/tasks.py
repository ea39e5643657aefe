"""A task as its organisers describe it: tracks, phases, pages and downloads."""

import secrets
from datetime import datetime, tzinfo
from typing import Any

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from evalsite.scoring.labels.labelling import OF_GOLD, WITHHELD
from evalsite.scoring.metrics import Metric
from evalsite.scoring.scorers.description import TECHNOLOGY as OWN_SCORER
from evalsite.scoring.technologies.registry import load_technology
from evalsite.scoring.technology import Technology
from evalsite.task_file.dates import read_zone
from tasks.models.files import StoredFile

MAX_TEXT = 200_000
DAILY_QUOTA = 10
TOTAL_QUOTA = 100
MAX_RANKED_RUNS = 10
_COUNT = [MinValueValidator(1), MaxValueValidator(1_000_000)]


def secret_seed() -> int:
    return secrets.randbits(63)


class Task(models.Model):
    class Registration(models.TextChoices):
        OPEN = "open", "Anyone who is signed in may enter"
        APPROVED = "approved", "Organisers approve each participant"

    class MissingTrack(models.TextChoices):
        UNRANKED = "unranked", "The team is listed without an overall rank"
        WORST = "worst", "The track counts as the worst score"

    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    summary = models.TextField(blank=True, max_length=2_000)
    # Markdown. Where there are terms, each participant accepts them before getting the input.
    terms = models.TextField(blank=True, max_length=MAX_TEXT)
    time_zone = models.CharField(max_length=64, default="UTC")
    registration = models.CharField(max_length=10, choices=Registration, default=Registration.OPEN)
    max_team_size = models.PositiveIntegerField(null=True, blank=True, validators=_COUNT)
    overall_ranking = models.BooleanField(default=False)
    # By the track's slug. A track that is not named weighs 1.
    overall_weights = models.JSONField(default=dict, blank=True)
    # By each subset's name, the slugs of its tracks. Each has an overall ranking of its own.
    overall_subsets = models.JSONField(default=dict, blank=True)
    missing_track = models.CharField(max_length=10, choices=MissingTrack, default=MissingTrack.UNRANKED)
    # Says which track each file of an upload is for, as `pred_{track}.tsv` does.
    submission_pattern = models.CharField(max_length=200, blank=True)
    contact = models.EmailField(blank=True)
    draft = models.BooleanField(default=True)
    organisers = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="organised_tasks")
    created_at = models.DateTimeField(default=timezone.now)
    # Cuts the hidden units. One for the task, so a gold has the same units in every phase.
    seed = models.BigIntegerField(default=secret_seed)
    # Rises with every change that a leaderboard may show.
    version = models.PositiveBigIntegerField(default=0)
    # Until then, results are arriving too fast to draw a long leaderboard for each.
    rush_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        permissions = [("organise", "Can create tasks")]

    def __str__(self) -> str:
        return self.title

    @property
    def zone(self) -> tzinfo:
        return read_zone(self.time_zone)

    @property
    def uses_own_scorer(self) -> bool:
        return self.tracks.filter(technology=OWN_SCORER).exists()


class ScoringRules(models.Model):
    """Everything besides the files that a score and its interval depend on."""

    class Validation(models.TextChoices):
        ROTATE = "rotate", "Score on all units"
        HOLDOUT = "holdout", "Score on the validation units alone"

    technology = models.CharField(max_length=100)
    options = models.JSONField(default=dict, blank=True)
    # Keys, in the order of the leaderboard's columns.
    metrics = models.JSONField(default=list, blank=True)
    ranking_metric = models.CharField(max_length=100, blank=True)
    # For the ranking metric and the others of its kind. None leaves each metric its default.
    tolerance = models.FloatField(null=True, blank=True)
    validation = models.CharField(max_length=10, choices=Validation, default=Validation.ROTATE)
    independent = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @property
    def options_in_force(self) -> dict[str, Any]:
        return self.options

    @property
    def has_own_scorer(self) -> bool:
        return self.technology == OWN_SCORER

    def load_technology(self) -> Technology[Any]:
        return load_technology(self.technology, self.options)

    def load_ranking_metric(self) -> Metric:
        return self.load_technology().metric(self.ranking_metric)


class Track(ScoringRules):
    task = models.ForeignKey(Task, models.CASCADE, related_name="tracks")
    slug = models.SlugField()
    title = models.CharField(max_length=200)
    # The task's labels, or one of the words `gold` and `withheld`. None at all stands for `gold`.
    labels = models.JSONField(default=list, blank=True)
    language = models.CharField(max_length=50, blank=True)
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["task", "slug"], name="one_track_a_slug")]

    def __str__(self) -> str:
        return self.title

    @property
    def declared_labels(self) -> list[str]:
        is_word = len(self.labels) == 1 and self.labels[0].lower() in (OF_GOLD, WITHHELD)
        return [] if is_word else self.labels


class Phase(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="phases")
    slug = models.SlugField()
    title = models.CharField(max_length=200)
    # Both moments belong to the phase. None leaves that end open.
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    blind = models.BooleanField(default=False)
    # Of each gold's documents: they give no feedback, and the published results rank on them.
    hidden_share = models.FloatField(default=0)
    # For each team in each track. None is no limit.
    daily_quota = models.PositiveIntegerField(null=True, blank=True, default=DAILY_QUOTA, validators=_COUNT)
    total_quota = models.PositiveIntegerField(null=True, blank=True, default=TOTAL_QUOTA, validators=_COUNT)
    # How many rows a team may have in each ranking. A run is known by its system's name.
    ranked_runs = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(MAX_RANKED_RUNS)]
    )
    results_published_at = models.DateTimeField(null=True, blank=True)
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["task", "slug"], name="one_phase_a_slug")]

    def __str__(self) -> str:
        return self.title

    @property
    def is_still_blind(self) -> bool:
        return self.blind and not self.results_published_at

    def is_upcoming(self, at: datetime) -> bool:
        return self.opens_at is not None and at < self.opens_at

    def opens_after(self, other: "Phase") -> bool:
        return self.opens_at is not None and (other.opens_at is None or self.opens_at > other.opens_at)

    def has_team_submissions(self) -> bool:
        return self.leaderboards.filter(submissions__team__isnull=False).exists()


class Page(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="pages")
    slug = models.SlugField()
    title = models.CharField(max_length=200)
    # Markdown.
    text = models.TextField(blank=True, max_length=MAX_TEXT)
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["task", "slug"], name="one_page_a_slug")]

    def __str__(self) -> str:
        return self.title


class Announcement(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="announcements")
    title = models.CharField(max_length=200)
    # Markdown.
    text = models.TextField(blank=True, max_length=10_000)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-at", "-id"]

    def __str__(self) -> str:
        return self.title


class Download(models.Model):
    """A file that the organisers hand out, such as training data."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="downloads")
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")
    description = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.file.name
