"""A user's comparison board: cards, reported scores and results from hosted tasks, side by side."""

from django.conf import settings
from django.db import models
from django.utils import timezone


class Board(models.Model):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="boards")
    title = models.CharField(max_length=200)
    # Blank for the metric of its first reported score, or else the one that ranks.
    metric = models.CharField(max_length=100, blank=True)
    same_population = models.BooleanField(default=False)
    # The secret in its link. Blank while it is private; sharing it again makes a new one.
    link_key = models.CharField(max_length=64, blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title


class BoardItem(models.Model):
    class Kind(models.TextChoices):
        CARD = "card"
        REPORTED = "reported"
        HOSTED = "hosted"

    board = models.ForeignKey(Board, models.CASCADE, related_name="items")
    kind = models.CharField(max_length=10, choices=Kind)
    # A card or a reported score, as JSON with its format version.
    document = models.TextField(blank=True)
    # The file that a card came from.
    source = models.CharField(max_length=200, blank=True)
    # Nothing of a hosted result is copied, so that each viewer gets what the task shows them now.
    submission = models.ForeignKey(
        "tasks.Submission", models.CASCADE, null=True, blank=True, related_name="+"
    )
    # Whether anyone could see the hosted result when it was added. Such a one outlasts its team's next.
    was_public = models.BooleanField(default=False)
    # The owner's word that this score's system, or its corpus, is that of another score.
    same_system = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    same_corpus = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.kind
