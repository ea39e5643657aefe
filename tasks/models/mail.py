"""Mail that waits in the queue."""

from django.db import models


class OutgoingMail(models.Model):
    """It is deleted once the mail server has taken it, or some days after it was given up."""

    subject = models.TextField()
    body = models.TextField()
    recipients = models.JSONField()
    reply_to = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.subject
