"""One track in one phase: its gold, and the reliability model fitted on it."""

from typing import Any

from django.db import models
from django.utils import timezone

from tasks.models.files import StoredFile
from tasks.models.tasks import Phase, ScoringRules, Track


class Leaderboard(models.Model):
    """One track in one phase. It exists once the track has a gold there."""

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="leaderboards")
    track = models.ForeignKey(Track, models.CASCADE, related_name="leaderboards")
    gold = models.ForeignKey("tasks.GoldVersion", models.RESTRICT, related_name="+")
    # A correction that takes over once every submission has been scored against it.
    next_gold = models.ForeignKey("tasks.GoldVersion", models.SET_NULL, null=True, related_name="+")
    fit = models.ForeignKey("tasks.Fit", models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["phase__position", "phase_id", "track__position", "track_id"]
        constraints = [models.UniqueConstraint(fields=["phase", "track"], name="one_leaderboard_a_pair")]

    def __str__(self) -> str:
        return f"{self.track}, {self.phase}"

    @property
    def latest_gold(self) -> "GoldVersion":
        """The correction that is about to take over, or else the gold in use."""
        return self.next_gold or self.gold

    @property
    def labels(self) -> list[str]:
        """The labels that participants are told of."""
        return self.track.declared_labels or self.gold.published_labels

    def gold_versions(self) -> "models.QuerySet[GoldVersion]":
        return GoldVersion.objects.filter(phase=self.phase_id, track=self.track_id)


class GoldVersion(ScoringRules):
    """A gold with its side files, under its track's rules as they then stood. Neither changes."""

    class Part(models.TextChoices):
        WHOLE = "whole"
        PUBLIC = "public"
        HIDDEN = "hidden"

    class Cutting(models.TextChoices):
        INFERRED = "inferred"
        BLOCKS = "blocks"

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="golds")
    track = models.ForeignKey(Track, models.CASCADE, related_name="golds")
    number = models.PositiveIntegerField()
    reason = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Of the files and the rules: it tells a gold that is sent again, and keys the cache of parsed golds.
    digest = models.CharField(max_length=64)
    # The task's other versions, in any phase or track, that have many of the same items.
    overlaps = models.ManyToManyField("self", blank=True)
    # Its phase's, when it was added.
    hidden_share = models.FloatField(default=0)
    # What its scores come from: with hidden sentences, the public part and, once published, the hidden one.
    part = models.CharField(max_length=10, choices=Part, default=Part.WHOLE)
    # How it falls into documents where it marks none. The default is the rule of release 0.1.0.
    cutting = models.CharField(max_length=10, choices=Cutting, default=Cutting.BLOCKS)
    # Whether its files are read as release 0.1.0 read them, which its stored counts rest on.
    first_reading = models.BooleanField(default=True)
    # Of the way that sentences fall into documents.
    layout = models.CharField(max_length=64)
    sentences = models.PositiveIntegerField()
    tokens = models.PositiveBigIntegerField()
    has_input = models.BooleanField()
    # Shown with the scores, to anyone.
    notes = models.JSONField(default=list, blank=True)
    signatures = models.JSONField(default=dict, blank=True)
    # The options that were left to the gold, such as its labels and BLEU's tokenizer.
    settled_options = models.JSONField(default=dict, blank=True)
    # The rest is for organisers.
    domains = models.JSONField(default=list, blank=True)
    profile = models.JSONField(default=dict, blank=True)
    # A bit for each sentence past the modelling gold. Empty where the phase hides none.
    hidden_sentences = models.BinaryField(default=bytes)
    # By part: where its passages start. They are found once, so that every worker has the same.
    passage_starts = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["phase", "track", "number"], name="one_gold_a_number")]

    def __str__(self) -> str:
        return f"version {self.number}"

    @property
    def options_in_force(self) -> dict[str, Any]:
        return self.options | self.settled_options

    @property
    def published_labels(self) -> list[str]:
        labels = self.settled_options.get("labels")
        return labels if isinstance(labels, list) else []

    def gold_file(self) -> StoredFile:
        return self.files.select_related("file").get(role="gold").file

    def file_digests(self) -> dict[str, list[str]]:
        """The digests of its files, by role. Only references come several to a role."""
        digests: dict[str, list[str]] = {}
        for role, digest in self.files.values_list("role", "file__sha256"):
            digests.setdefault(role, []).append(digest)
        return digests


class GoldFile(models.Model):
    class Role(models.TextChoices):
        GOLD = "gold"
        MODELLING_GOLD = "modelling_gold"
        DOCUMENTS = "documents"
        INPUT = "input"
        REFERENCE = "reference"

    gold = models.ForeignKey(GoldVersion, models.CASCADE, related_name="files")
    role = models.CharField(max_length=20, choices=Role)
    file = models.ForeignKey(StoredFile, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.role


class Fit(models.Model):
    """One version of a leaderboard's reliability models."""

    gold = models.ForeignKey(GoldVersion, models.CASCADE, related_name="fits")
    version = models.PositiveIntegerField()
    # A `fitting.model.Model` for each metric's key.
    by_metric = models.JSONField(blank=True)
    systems = models.PositiveIntegerField()
    # Of the system files that it was fitted on.
    digest = models.CharField(max_length=64)
    # By each file's hash, in hex: a bit for each file, in order of hash, that is clearly better or worse.
    told_apart = models.JSONField(default=dict, blank=True)
    # When they were read, and how long fitting took.
    created_at = models.DateTimeField(default=timezone.now)
    seconds = models.FloatField(default=0)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"model {self.version}"
