"""Who takes part in a task, and with whom."""

import secrets

from django.conf import settings
from django.db import models
from django.utils import timezone

from tasks.models.tasks import Phase, Task


def secret_salt() -> str:
    return secrets.token_hex(16)


class Participant(models.Model):
    """One person's registration for a task."""

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REJECTED = "rejected"

    task = models.ForeignKey(Task, models.CASCADE, related_name="participants")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    status = models.CharField(max_length=10, choices=Status)
    reason = models.CharField(max_length=500, blank=True)
    registered_at = models.DateTimeField(default=timezone.now)
    # None again once the terms have changed.
    terms_accepted_at = models.DateTimeField(null=True, blank=True)
    # Whether the team that they last left was anonymous, so that their next one starts that way.
    was_anonymous = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["task", "user"], name="one_registration_a_person")]

    def __str__(self) -> str:
        return str(self.user)


class Team(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="teams")
    name = models.CharField(max_length=160)
    # Until a phase's results are published, its leaderboards show an alias made from `salt`.
    anonymous = models.BooleanField(default=False)
    salt = models.CharField(max_length=32, default=secret_salt)
    # The organisers' reason. Empty for a team in good standing.
    disqualified_for = models.CharField(max_length=500, blank=True)
    # Names from the instance that an archive came from. They stand for no account here.
    imported_members = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["task", "name"], name="one_team_a_name")]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """Kept after its member leaves: what a team had spent of its quota goes with each of its people."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    joined_at = models.DateTimeField(default=timezone.now)
    left_at = models.DateTimeField(null=True, blank=True)
    # It ended because its member was declined, and resumes if they are approved.
    suspended = models.BooleanField(default=False)
    # The id of the invitation that it used up, which old tabs still name.
    invitation_number = models.PositiveBigIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["task", "user"], condition=models.Q(left_at=None), name="one_team_a_person"
            )
        ]

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"


class Invitation(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["team", "user"], name="one_invitation_a_person")]

    def __str__(self) -> str:
        return f"{self.user} to {self.team}"


class Extension(models.Model):
    """A later deadline for one team."""

    phase = models.ForeignKey(Phase, models.CASCADE, related_name="extensions")
    team = models.ForeignKey(Team, models.CASCADE, related_name="extensions")
    closes_at = models.DateTimeField()
    reason = models.CharField(max_length=500, blank=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["phase", "team"], name="one_extension_a_team")]

    def __str__(self) -> str:
        return f"{self.team} in {self.phase}"
