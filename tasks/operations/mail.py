"""All mail goes through the queue, so that no request waits for the server and a fault is tried again."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from smtplib import SMTPRecipientsRefused, SMTPResponseException

from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.core.mail.backends.smtp import EmailBackend as SmtpBackend
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.encoding import force_str

from tasks.jobs.leases import Lease
from tasks.jobs.queue import enqueue
from tasks.models import OutgoingMail
from tasks.models.jobs import Job

logger = logging.getLogger(__name__)
# A mail may hold a link that resets a password, and Django's links last this long.
KEEP_FAILED = timedelta(days=3)


class QueueBackend(BaseEmailBackend):
    """Takes plain text, within the caller's transaction."""

    @transaction.atomic
    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        for message in email_messages:
            mail = OutgoingMail.objects.create(
                subject=str(message.subject),
                body=str(message.body),
                recipients=message.recipients(),
                reply_to=list(message.reply_to),
            )
            # Owners take turns, so a password reset does not wait for a long list of announcements.
            enqueue("mail", mail.pk, owner=mail.subject[:200])
        return len(email_messages)


def send_mail(target: int, lease: Lease) -> None:
    """The job. A worker that dies just after the server has taken a mail sends it twice."""
    mail = OutgoingMail.objects.filter(pk=target).first()
    if mail is None:
        return
    message = EmailMessage(mail.subject, mail.body, to=mail.recipients, reply_to=mail.reply_to)
    try:
        SmtpBackend().send_messages([message])
    except OSError as error:
        cause = _cause(error)
        logger.error("Mail could not be sent", extra={"error": cause})
        # Only the operator reads this.
        lease.fail(f"The mail “{mail.subject}” to {', '.join(mail.recipients)} could not be sent: {cause}")
        return
    with lease.commit():
        mail.delete()


def _cause(error: OSError) -> str:
    """Python's own text for a server's refusal is a tuple with bytes in it."""
    if isinstance(error, SMTPResponseException):
        code, answer = error.smtp_code, error.smtp_error
    elif isinstance(error, SMTPRecipientsRefused):
        code, answer = next(iter(error.recipients.values()))
    else:
        return str(error)
    return f"the server answered {code} {force_str(answer, errors='replace')}"


def discard_failed_mail(job_id: int) -> bool:
    """Whether there was such a mail."""
    return _discard(_failed_jobs().filter(pk=job_id))


def expire_failed_mail() -> None:
    expired = _failed_jobs().filter(finished_at__lt=timezone.now() - KEEP_FAILED)
    # Looked for first, because on SQLite a transaction waits for the write lock.
    if expired.exists():
        _discard(expired)


def _failed_jobs() -> QuerySet[Job]:
    return Job.objects.filter(kind="mail", state=Job.State.FAILED)


@transaction.atomic
def _discard(jobs: QuerySet[Job]) -> bool:
    """A mail that the operator is just retrying is left alone."""
    locked = list(jobs.select_for_update(skip_locked=True))
    for job in locked:
        OutgoingMail.objects.filter(pk=job.target).delete()
        job.delete()
    return bool(locked)
